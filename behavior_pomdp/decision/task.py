"""What the user states about a task: observed variables, actions, rewards and known dynamics.

In context C the person makes a hidden display D, and the agent takes action A. The context then
moves by Π_i P(C'_i | parents), the reward is paid, and the next display follows P(D' | parents).
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.factors import (
    ACTION,
    DISPLAY,
    Factor,
    after,
    is_distribution,
    union,
    variable_of,
)
from behavior_pomdp.errors import InputError

FEEDBACK = "feedback"
FEEDBACK_VALUES = ("wrong", "right")

MOST_VARIABLES = 12
MOST_CELLS = 1_000_000
"""Limit on contexts × actions, and on any one table, for each display."""
MOST_STEPS = 1000
LARGEST_DISCOUNT = 0.999


@dataclass(frozen=True, eq=False)
class Variable:
    """One observed part of the context. It has its first value until told otherwise."""

    name: str
    values: tuple[str, ...]
    parents: tuple[str, ...] = ()
    """The axes on which its next value depends. Primed ones name variables listed earlier."""
    known: Floats | None = None
    """(*parents, values) P(next value | parents), or None if that is to be learned."""

    @property
    def axes(self) -> tuple[str, ...]:
        """The axes of its table."""
        return (*self.parents, after(self.name))


@dataclass(frozen=True, eq=False)
class Task:
    """A decision problem whose displays, and their effects, are still to be learned."""

    name: str
    actions: tuple[str, ...]
    variables: tuple[Variable, ...]
    rewards: tuple[Factor, ...] = ()
    """Terms that add up to the reward of a step."""
    display_parents: tuple[str, ...] = ()
    """Variables of the context in which a display is made, and the `action` or `display` before."""
    horizon: int | None = 1
    """Steps to plan for, or None for ever."""
    discount: float = 1.0
    symmetries: tuple[tuple[str, ...], ...] = ()
    """Groups of words, such as suits, that can change places in every name and change nothing."""

    def __post_init__(self) -> None:
        self._check_names()
        self._check_tables()
        self._check_planning()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The variables' names."""
        return tuple(variable.name for variable in self.variables)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """How many values each variable has. A context is a flat index into this shape."""
        return tuple(len(variable.values) for variable in self.variables)

    @property
    def context_count(self) -> int:
        """How many contexts there are."""
        return math.prod(self.shape)

    @cached_property
    def learned(self) -> tuple[Variable, ...]:
        """The variables whose dynamics come from data."""
        return tuple(variable for variable in self.variables if variable.known is None)

    @cached_property
    def remembered(self) -> tuple[str, ...]:
        """The variables that bear on the future. Values and policies depend on no others."""
        used = union([*(v.parents for v in self.variables), *(r.axes for r in self.rewards)])
        return tuple(name for name in self.names if name in used)

    @cached_property
    def display_context(self) -> tuple[str, ...]:
        """The variables on which the display depends."""
        return tuple(name for name in self.display_parents if name in self.names)

    @cached_property
    def display_axes(self) -> tuple[str, ...]:
        """The axes of P(D' | …)."""
        parents = (after(name) if name in self.names else name for name in self.display_parents)
        return (*parents, after(DISPLAY))

    def labels(self, axis: str) -> tuple[str, ...]:
        """The names along any axis but the display's."""
        if axis == ACTION:
            return self.actions
        return self.variables[self.names.index(variable_of(axis))].values

    def sizes(self, axes: Sequence[str], displays: int = 1) -> tuple[int, ...]:
        """The shape of a table."""
        return tuple(displays if variable_of(a) == DISPLAY else len(self.labels(a)) for a in axes)

    def columns(self, contexts: Integers, primed: bool = False) -> dict[str, Integers]:
        """Each variable's value in each of the (n,) contexts, by axis."""
        axes = [after(name) if primed else name for name in self.names]
        return dict(zip(axes, np.unravel_index(contexts, self.shape), strict=True))

    def projection(self, names: Sequence[str]) -> Integers:
        """(contexts,) the flat index of each context among the joint values of some variables."""
        sizes = self.sizes(names)
        cells = np.arange(math.prod(sizes), dtype=float).reshape(sizes)
        spread = np.broadcast_to(Factor(tuple(names), cells).aligned(self.names), self.shape)
        return spread.astype(np.intp).ravel()

    def action_index(self, name: str) -> int:
        """The index of an action, or an error that lists the actions."""
        return _index(name, self.actions, f"the task {self.name} has no action")

    def context_index(self, text: str | None) -> int:
        """The context for text such as `moving=yes, load=full`. The rest keep their first value."""
        chosen: dict[str, int] = {}
        for part in re.findall(r"[^\s,;]+", re.sub(r"\s*=\s*", "=", text or "")):
            name, equals, value = part.partition("=")
            if not equals:
                raise InputError(f"a context is written as name=value, not {part!r}")
            _index(name, self.names, f"the task {self.name} has no variable")
            place = _index(value, self.labels(name), f"{name} has no value")
            if chosen.setdefault(name, place) != place:
                raise InputError(f"the context {text!r} gives {name} two values")
        return int(np.ravel_multi_index([chosen.get(name, 0) for name in self.names], self.shape))

    def context_text(self, context: int, names: Sequence[str] | None = None) -> str:
        """The inverse of `context_index`, for all variables or for some."""
        places = dict(zip(self.names, np.unravel_index(context, self.shape), strict=True))
        shown = self.names if names is None else names
        return ", ".join(f"{name}={self.labels(name)[places[name]]}" for name in shown)

    def _check_names(self) -> None:
        _check_distinct(self.actions, "actions")
        _check_distinct(self.names, "variables")
        if len(self.variables) > MOST_VARIABLES:
            raise InputError(f"{len(self.variables)} variables are over the limit {MOST_VARIABLES}")
        for variable in self.variables:
            if variable.name in (ACTION, DISPLAY) or not re.fullmatch(r"\w+", variable.name):
                raise InputError(
                    f"{variable.name!r} cannot name a variable: use letters, digits and _, "
                    f"and neither {ACTION} nor {DISPLAY}"
                )
            _check_distinct(variable.values, f"values of {variable.name}")
            if unfit := [v for v in variable.values if not re.fullmatch(r"[^\s,;=]+", v)]:
                raise InputError(f"the value {unfit[0]!r} must have no space, comma, ; or =")
            if variable.name == FEEDBACK and set(variable.values) != set(FEEDBACK_VALUES):
                raise InputError(f"the values of {FEEDBACK} must be wrong and right")
        check_size(self.context_count * len(self.actions), "contexts × actions")

    def _check_tables(self) -> None:
        primed = [after(name) for name in self.names]
        for place, variable in enumerate(self.variables):
            hidden = [DISPLAY] if variable.known is None else []
            allowed = [ACTION, *hidden, *self.names, *primed[:place]]
            self._check_axes(variable.parents, allowed, variable.name)
            check_size(math.prod(self.sizes(variable.axes)), f"the table of {variable.name}")
            if variable.known is not None and not (
                variable.known.shape == self.sizes(variable.axes)
                and is_distribution(variable.known)
            ):
                raise InputError(f"the known dynamics of {variable.name} are not probabilities")
        self._check_axes(self.display_parents, [ACTION, DISPLAY, *self.names], "the display")
        for term in self.rewards:
            self._check_axes(term.axes, [ACTION, *self.names, *primed], "a reward")
            if term.table.shape != self.sizes(term.axes) or not np.all(abs(term.table) <= 1e9):
                raise InputError("a reward must be a number between -1e9 and 1e9 in every case")

    def _check_axes(self, axes: Sequence[str], allowed: Sequence[str], owner: str) -> None:
        for axis in axes:
            _index(axis, allowed, f"{owner} cannot depend on")
        if len(set(axes)) < len(axes):
            raise InputError(f"{owner} depends on the same thing twice")

    def _check_planning(self) -> None:
        if self.horizon is not None and not 1 <= self.horizon <= MOST_STEPS:
            raise InputError(f"the horizon must be from 1 to {MOST_STEPS}, not {self.horizon}")
        largest = LARGEST_DISCOUNT if self.horizon is None else 1
        if not 0 < self.discount <= largest:
            raise InputError(
                f"the discount must be above 0 and at most {largest} with this horizon, "
                f"not {self.discount}"
            )
        # Follow the order in which value iteration sums out the next context.
        future = (*map(after, self.remembered), *self.display_axes)
        for start in (future, *(term.axes for term in self.rewards)):
            axes = set(start)
            for variable in reversed(self.variables):
                if after(variable.name) in axes:
                    axes = (axes | set(variable.parents)) - {after(variable.name)}
                    check_size(math.prod(self.sizes(list(axes))), "a table needed for planning")


def check_size(cells: int, what: str) -> None:
    """Refuse a table before it is built."""
    if cells > MOST_CELLS:
        raise InputError(f"{what} would have {cells:,} entries; the limit is {MOST_CELLS:,}")


def _index(name: str, names: Sequence[str], complaint: str) -> int:
    if name not in names:
        raise InputError(f"{complaint} {name!r}; choose from {', '.join(names)}")
    return names.index(name)


def _check_distinct(names: Sequence[str], what: str) -> None:
    if not names or not all(names) or len(set(names)) < len(names):
        raise InputError(f"the {what} must be one or more names, all different")


def robot_game(actions: Sequence[str]) -> Task:
    """The paper's section 5.2: the operator says whether the action was right, which pays 1."""
    return Task(
        name="robot",
        actions=tuple(actions),
        variables=(Variable(FEEDBACK, FEEDBACK_VALUES, (DISPLAY, ACTION)),),
        rewards=(Factor((after(FEEDBACK),), np.array([0.0, 1.0])),),
    )
