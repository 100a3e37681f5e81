"""The input-output HMM over displays: inference, and the tables with their Dirichlet priors.

    P(O, C | A) = Σ_D Π_takes P(O | D) P(D | D before, C, A before) Π_trials P(C' | C, D, A)

Known dynamics do not involve D, so they are left out as a constant.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.episodes import START, Episodes
from behavior_pomdp.decision.factors import ACTION, DISPLAY, Factor, after, normalised
from behavior_pomdp.decision.symmetry import averaged
from behavior_pomdp.decision.task import FEEDBACK, Task, Variable

DISPLAY_PSEUDO_COUNT = 0.5
_PAIR = (DISPLAY, after(DISPLAY))


@dataclass(frozen=True, eq=False)
class Tables:
    """The learned part of the dynamics."""

    first: Factor
    """P(D | C) for a display with nothing before it."""
    following: Factor
    """P(D' | D, C', A), over the task's `display_axes`."""
    outcomes: tuple[Factor, ...]
    """P(C'_i | parents) for each of the task's learned variables."""

    @property
    def display_count(self) -> int:
        """How many displays there are."""
        return int(self.first.table.shape[-1])

    def dynamics(self, task: Task) -> list[Factor]:
        """P(C'_i | parents) for every variable in order, known or learned."""
        learned = iter(self.outcomes)
        return [
            next(learned) if variable.known is None else Factor(variable.axes, variable.known)
            for variable in task.variables
        ]

    def log_prior(self, task: Task) -> float:
        """Σ α log θ: the Dirichlet priors whose mode adds the pseudo-counts α, up to a constant."""
        displays = [self.first, self.following] if _is_chained(task) else [self.first]
        total = sum(DISPLAY_PSEUDO_COUNT * np.log(factor.table).sum() for factor in displays)
        for variable, factor in zip(task.learned, self.outcomes, strict=True):
            total += (_pseudo_counts(task, variable) * np.log(factor.table)).sum()
        return float(total)


@dataclass(frozen=True, eq=False)
class Posterior:
    """What the data say about the hidden displays."""

    weights: Floats
    """(takes, displays) P(D_t | everything)."""
    pairs: Floats
    """(takes, displays, displays) P(D_t-1, D_t | everything); unused where an episode starts."""
    log_likelihood: float

    @classmethod
    def guessed(cls, weights: Floats) -> "Posterior":
        """A starting point that treats the takes as independent."""
        return cls(weights, np.roll(weights, 1, axis=0)[:, :, None] * weights[:, None], -np.inf)


def infer(task: Task, episodes: Episodes, tables: Tables, log_likelihoods: Floats) -> Posterior:
    """The E-step: forward-backward on all episodes at once, from (takes, displays) log P(O | D)."""
    takes, count = log_likelihoods.shape
    evidence = np.array(log_likelihoods, dtype=float)
    trials = _trial_columns(task, episodes)
    for factor in tables.outcomes:
        np.add.at(evidence, episodes.trial_takes, np.log(factor.at(trials, [DISPLAY])))
    peaks = evidence.max(axis=1, keepdims=True)
    evidence = np.exp(evidence - peaks)

    columns = _take_columns(task, episodes)
    moves = np.broadcast_to(tables.following.at(columns, _PAIR), (takes, count, count))
    forward = evidence * tables.first.at(columns, [DISPLAY])
    later = _by_depth(episodes) if _is_chained(task) else []
    for now in later:
        reached = np.einsum("ni,nij->nj", normalised(forward[now - 1]), moves[now])
        forward[now] = evidence[now] * reached
    scales = forward.sum(axis=1, keepdims=True)
    forward /= scales

    backward = np.ones_like(forward)
    pairs = np.zeros((takes, count, count))
    for now in reversed(later):
        onward = moves[now] * (evidence[now] * backward[now] / scales[now])[:, None]
        backward[now - 1] = onward.sum(axis=2)
        pairs[now] = forward[now - 1][:, :, None] * onward
    return Posterior(forward * backward, pairs, float(np.sum(np.log(scales) + peaks)))


def estimate(task: Task, episodes: Episodes, posterior: Posterior) -> Tables:
    """The M-step: expected counts, averaged over the symmetries, plus the pseudo-counts."""
    trials = _trial_columns(task, episodes)
    scored = posterior.weights[episodes.trial_takes]
    counts = [tally(task, variable.axes, trials, scored) for variable in task.learned]
    outcomes = tuple(
        Factor(factor.axes, normalised(factor.table + _pseudo_counts(task, variable)))
        for variable, factor in zip(task.learned, averaged(task, counts), strict=True)
    )
    if not _is_chained(task):
        first = display_frequencies(task, episodes, posterior.weights)
        return Tables(first, Factor(task.display_axes, first.table), outcomes)
    starts = episodes.previous_actions == START
    pairs = posterior.pairs * ~starts[:, None, None]
    following = tally(task, task.display_axes, _take_columns(task, episodes), pairs)
    first = display_frequencies(task, episodes, posterior.weights * starts[:, None])
    return Tables(first, _display_table(task, following), outcomes)


def display_frequencies(task: Task, episodes: Episodes, weights: Floats) -> Factor:
    """P(D | C) over the weighted takes, whatever came before them."""
    axes = (*task.display_context, DISPLAY)
    return _display_table(task, tally(task, axes, task.columns(episodes.contexts), weights))


def tally(
    task: Task, axes: tuple[str, ...], columns: Mapping[str, Integers], weights: Floats
) -> Factor:
    """Sum (n, D) or (n, D, D') weights into a table, at the cells that the n cases name."""
    hidden = _PAIR[: weights.ndim - 1]
    present = tuple(axis for axis in hidden if axis in axes)
    given = tuple(axis for axis in axes if axis not in hidden)
    table = np.zeros(task.sizes(given + present, weights.shape[-1]))
    weights = weights.sum(axis=tuple(1 + i for i, axis in enumerate(hidden) if axis not in axes))
    if given:
        np.add.at(table, tuple(columns[axis] for axis in given), weights)
    else:
        table += weights.sum(axis=0)
    return Factor(axes, Factor(given + present, table).aligned(axes))


def _display_table(task: Task, counts: Factor) -> Factor:
    (pooled,) = averaged(task, [counts])
    return Factor(counts.axes, normalised(pooled.table + DISPLAY_PSEUDO_COUNT))


def _pseudo_counts(task: Task, variable: Variable) -> Floats:
    """One imagined trial in each row. A gesture asks for one action, so most others are wrong."""
    if variable.name == FEEDBACK:
        right = 1 / max(len(task.actions), 2)
        return np.array([right if value == "right" else 1 - right for value in variable.values])
    return np.full(len(variable.values), 1 / len(variable.values))


def _is_chained(task: Task) -> bool:
    return task.display_parents != task.display_context


def _by_depth(episodes: Episodes) -> list[Integers]:
    """The second takes of all episodes, then the third takes, and so on."""
    starts = np.flatnonzero(episodes.previous_actions == START)
    lengths = np.diff(starts, append=len(episodes.contexts))
    return [starts[lengths > depth] + depth for depth in range(1, lengths.max())]


def _take_columns(task: Task, episodes: Episodes) -> dict[str, Integers]:
    # A take's context is unprimed in the table of first displays, and primed in the other.
    columns = task.columns(episodes.contexts) | task.columns(episodes.contexts, primed=True)
    return columns | {ACTION: episodes.previous_actions}


def _trial_columns(task: Task, episodes: Episodes) -> dict[str, Integers]:
    columns = task.columns(episodes.before) | task.columns(episodes.outcomes, primed=True)
    return columns | {ACTION: episodes.actions}
