"""POMDPs and MDPs in Cassandra's text format. Later entries override earlier ones."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from behavior_pomdp import limits
from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.factors import normalised
from behavior_pomdp.decision.solvers.pointbased import Pomdp
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.cassandra_syntax import TABLES, Statement, Token, read_statements
from behavior_pomdp.storage.text import suggestion

_ROUNDING = 0.002
"""How far from 1 a row may sum, so that 0.333 0.333 0.333 passes."""
_REWRITES = 20
"""How many times over the largest table wildcards may write, which bounds the time to read."""

Index = int | slice


@dataclass(frozen=True, eq=False)
class Problem:
    """A POMDP with its start belief and its names."""

    pomdp: Pomdp
    start: Floats
    states: tuple[str, ...]
    actions: tuple[str, ...]
    costs: bool
    """The file gives costs. They are negated in `pomdp`, which always maximises."""


class _Names:
    """The states, actions or observations: listed by name, or counted and known by number."""

    def __init__(self, statement: Statement) -> None:
        self._kind = statement.keyword.removesuffix("s")
        names, most = [token.text for token in statement.data], limits.POMDP_NAMES
        if statement.word.isdecimal():
            names = [str(i) for i in range(min(int(statement.word[:9]), most + 1))]
        if not 0 < len(names) <= most:
            raise statement.error(f"there must be from 1 to {most:,} {statement.keyword}")
        self.names = tuple(names)
        self._places = {name: place for place, name in enumerate(names)}
        if len(self._places) < len(names) or "*" in self._places:
            raise statement.error(f"the {statement.keyword} must all differ, and none may be *")

    def __len__(self) -> int:
        return len(self.names)

    def index(self, token: Token, statement: Statement) -> Index:
        if token.text == "*":
            return slice(None)
        if token.text in self._places:
            return self._places[token.text]
        if not token.text.isdecimal():
            advice = suggestion(token.text, self.names[:20])
        elif len(token.text) < 10 and int(token.text) < len(self):
            return int(token.text)
        else:
            advice = f"they are numbered from 0 to {len(self) - 1}"
        raise statement.error(f"there is no {self._kind} {token.text!r:.40}: {advice}", token)


def read_pomdp(path: Path) -> Problem:
    """Read and check a file. One with no `observations:` is a fully observed MDP."""
    headings: dict[str, Statement] = {}
    entries: dict[str, list[Statement]] = {table: [] for table in TABLES}
    for statement in read_statements(path):
        kind = statement.keyword.split()[0]
        if kind in entries:
            entries[kind].append(statement)
        elif headings.setdefault(kind, statement) is not statement:
            raise statement.error(f"{kind}: is also on line {headings[kind].line}")
    for required in ("discount", "states", "actions", *(["observations"] if entries["O"] else [])):
        if required not in headings:
            raise InputError(f"{path} has no `{required}:` line")

    (discount,) = headings["discount"].numbers(1)
    if not 0 <= discount <= 1:
        raise headings["discount"].error(f"the discount must be from 0 to 1, not {discount:g}")
    states, actions = _Names(headings["states"]), _Names(headings["actions"])
    seen = [_Names(headings["observations"])] if "observations" in headings else []
    cells = len(actions) * len(states) * max(map(len, [states, *seen]))
    limits.check_limit(cells, limits.POMDP_CELLS, path, "entries in one table")

    start = _start(headings.get("start"), states)
    transitions = _probabilities(path, "T", entries["T"], [actions, states, states], start)
    observations = (
        _probabilities(path, "O", entries["O"], [actions, states, *seen], start)
        if seen
        else np.ones((len(actions), len(states), 1))
    )
    axes = [actions, states, states, *seen]
    rewards = _rewards(path, entries["R"], axes, transitions, observations)
    costs = _gives_costs(headings)
    pomdp = Pomdp(
        transitions, tuple(observations) if seen else (), -rewards if costs else rewards, discount
    )
    return Problem(pomdp, start, states.names, actions.names, costs)


def _gives_costs(headings: Mapping[str, Statement]) -> bool:
    kind = headings["values"].word.removesuffix("s") if "values" in headings else "reward"
    if kind not in ("reward", "cost"):
        raise headings["values"].error("values: must be reward or cost")
    return kind == "cost"


def _start(statement: Statement | None, states: _Names) -> Floats:
    if statement is None or statement.word == "uniform":
        return normalised(np.ones(len(states)))
    names = [token.text for token in statement.data]
    listed = len(names) == 1 and (len(states) > 1 or names[0] in states.names)
    listed |= all(name in states.names and name[0].isalpha() for name in names)
    if statement.keyword == "start" and not listed:
        start = np.array(statement.numbers(len(states)))
        if start.min() < 0 or abs(start.sum() - 1) > _ROUNDING:
            raise statement.error(f"start: must be probabilities, but sums to {start.sum():g}")
        return normalised(start)
    start = np.zeros(len(states))
    for token in statement.data:
        start[states.index(token, statement)] = 1
    if statement.keyword == "start exclude":
        start = 1 - start
    if not start.any():
        raise statement.error("no state is left to start in")
    return normalised(start)


def _selection(entry: Statement, axes: Sequence[_Names]) -> tuple[list[Index], list[int]]:
    """What an entry's indices select, and the shape of the data that must follow them."""
    least = len(axes) - 2
    if not least <= len(entry.indices) <= len(axes):
        raise entry.error(
            f"{entry.keyword}: takes from {least} to {len(axes)} indices between colons, "
            f"not {len(entry.indices)}"
        )
    chosen = [axis.index(token, entry) for axis, token in zip(axes, entry.indices, strict=False)]
    return chosen, [len(axis) for axis in axes[len(chosen) :]]


def _probabilities(
    path: Path, kind: str, entries: Sequence[Statement], axes: Sequence[_Names], start: Floats
) -> Floats:
    table = np.zeros([len(axis) for axis in axes])
    lines = np.zeros(table.shape[:2], dtype=int)
    written = 0
    for entry in entries:
        chosen, shape = _selection(entry, axes)
        written += table[tuple(chosen)].size
        limits.check_limit(written, _REWRITES * limits.POMDP_CELLS, path, "entries written")
        table[tuple(chosen)] = _rows(entry, shape, start)
        lines[tuple(chosen[:2])] = entry.line
    sums = table.sum(axis=2)
    for action, state in np.argwhere(abs(sums - 1) > _ROUNDING)[:1]:
        row = f"{kind}: {axes[0].names[action]} : {axes[1].names[state]}"
        if not lines[action, state]:
            raise InputError(f"{path} gives no probabilities for {row}")
        raise InputError(
            f"{path}, line {lines[action, state]}: {row} sums to {sums[action, state]:g}, not 1"
        )
    table /= sums[:, :, None]
    return table


def _rows(entry: Statement, shape: Sequence[int], start: Floats) -> Floats:
    if entry.word == "uniform" and shape:
        return normalised(np.ones(shape[-1]))
    if entry.word == "identity" and len(shape) == 2 and shape[0] == shape[1]:
        return np.eye(shape[0])
    if entry.word == "reset" and shape and entry.keyword == "T":
        return start
    rows = np.reshape(entry.numbers(math.prod(shape)), shape)
    if rows.min() < 0 or rows.max() > 1 + _ROUNDING:
        raise entry.error("a probability must be from 0 to 1")
    return rows


def _rewards(
    path: Path,
    entries: Sequence[Statement],
    axes: Sequence[_Names],
    transitions: Floats,
    observations: Floats,
) -> Floats:
    """(actions, states) Σ T(s' | s, a) O(o | s', a) R(a, s, s', o).

    The full table of R is often too large to hold, so only possible moves get a row, and
    observations get columns only if some reward depends on them.
    """
    actions, states, _ = transitions.shape
    by_observation = len(axes) == 4 and any(
        len(entry.indices) < 4 or entry.indices[3].text != "*" for entry in entries
    )
    if not by_observation:
        observations = np.ones((actions, states, 1))
    cells = np.count_nonzero(transitions) * observations.shape[2]
    limits.check_limit(cells, limits.POMDP_CELLS, path, "possible rewards")
    action, state, reached = np.nonzero(transitions)
    ends = np.searchsorted(action * states + state, np.arange(actions * states + 1))
    paid = np.zeros((len(action), observations.shape[2]))
    written = 0
    for entry in entries:
        chosen, shape = _selection(entry, axes)
        values = np.reshape(entry.numbers(math.prod(shape)), shape + [1] * (4 - len(axes)))
        a, s, next_state, o = chosen + [slice(None)] * (4 - len(chosen))
        for block in range(actions)[a] if isinstance(a, slice) else [a]:
            first, last = (0, states) if isinstance(s, slice) else (s, s + 1)
            moves = np.arange(ends[block * states + first], ends[block * states + last])
            written += 100 + len(moves) * paid.shape[1]
            limits.check_limit(written, _REWRITES * limits.POMDP_CELLS, path, "rewards written")
            if not isinstance(next_state, slice):
                moves = moves[reached[moves] == next_state]
            # What the indices leave open is the start state, the next state, both or neither.
            paid[moves, o] = values[tuple(c[moves] for c in (state, reached)[len(chosen) - 1 :])]
    expected = np.einsum("mo,mo->m", paid, observations[action, reached])
    expected *= transitions[action, state, reached]
    return np.add.reduceat(expected, ends[:-1]).reshape(actions, states)
