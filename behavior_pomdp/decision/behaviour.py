"""What was learned about a task: how displays act on it, and what each action is then worth."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.factors import ACTION, DISPLAY, Factor, after, is_distribution
from behavior_pomdp.decision.iohmm import Tables
from behavior_pomdp.decision.task import Task
from behavior_pomdp.decision.values import optimal_actions
from behavior_pomdp.errors import InputError

UNDECIDED = -1


@dataclass(frozen=True)
class Round:
    """One change to the set of displays, and the run of EM that followed it."""

    change: str
    """`start`, `drop` (no data), `delete` or `refit` (a merge), or `split`."""
    changed: tuple[int, ...]
    """The displays concerned, numbered as before the change; in a merge, kept then dropped."""
    display_count: int
    """How many there are afterwards."""
    curve: tuple[float, ...]
    """EM's objective at each iteration."""
    outcome: str
    """`converged`, `out of iterations` or `got worse`."""
    values: tuple[float, ...]
    """Each display's value afterwards, averaged over its takes."""
    distance: float | None = None
    """d of a merge: the largest difference between the two displays' values."""
    agreement: float | None = None
    """p of a merge: the share of contexts in which their policies agree."""
    gain: float | None = None
    """What a split added to the value of held-out takes."""


@dataclass(frozen=True, eq=False)
class Behaviour:
    """A task with its learned tables and their solution."""

    task: Task
    tables: Tables
    frequencies: Factor
    """P(D | C) over all training takes."""
    situation_values: Floats
    """(situations, displays, actions) Q, once for all contexts that agree in what is remembered."""
    history: tuple[Round, ...] = ()

    def __post_init__(self) -> None:
        task, tables, count = self.task, self.tables, self.display_count
        first = (*task.display_context, DISPLAY)
        factors = (self.frequencies, tables.first, tables.following, *tables.outcomes)
        expected = (first, first, task.display_axes, *(v.axes for v in task.learned))
        for factor, axes in zip(factors, expected, strict=True):
            if factor.table.shape != task.sizes(axes, count) or not is_distribution(factor.table):
                raise InputError(f"the table over {', '.join(axes)} does not hold probabilities")
        shape = (math.prod(task.sizes(task.remembered)), count, len(task.actions))
        if self.situation_values.shape != shape or not np.isfinite(self.situation_values).all():
            raise InputError("the action values do not fit the task")

    @property
    def display_count(self) -> int:
        """How many displays there are."""
        return self.tables.display_count

    @cached_property
    def situations(self) -> Integers:
        """(contexts,) each context's row in `situation_values`."""
        return self.task.projection(self.task.remembered)

    @cached_property
    def q_values(self) -> Floats:
        """(contexts, displays, actions). In the robot game, the chance that the action is right."""
        return self.situation_values[self.situations]

    @cached_property
    def display_priors(self) -> Floats:
        """(contexts, displays) P(D | C)."""
        rows = self.frequencies.table.reshape(-1, self.display_count)
        return rows[self.task.projection(self.task.display_context)]

    def context_index(self, text: str | None) -> int:
        """The context for text such as `moving=yes`. No text means context 0."""
        return self.task.context_index(text)

    def display_prior(self, context: int = 0) -> Floats:
        """(displays,) P(D | context)."""
        return self.display_priors[context]

    def following(self, context: int, action: int | None) -> Floats:
        """(displays + 1, displays) P(D′ | D, context, action). The last row follows no display."""
        count, first = self.display_count, self.display_prior(context)
        rows = np.tile(first, (count + 1, 1))
        if action is not None:
            cell = self.task.columns(np.array([context]), primed=True) | {
                ACTION: np.array([action])
            }
            rows[:-1] = self.tables.following.at(cell, [DISPLAY, after(DISPLAY)])[0]
        return rows

    def expected_values(self, belief: Floats, context: int = 0) -> Floats:
        """(…, actions) Σ_d belief(d) Q(context, d, a), for (…, displays) beliefs."""
        return belief @ self.situation_values[self.situations[context]]

    def best_actions(self, context: int = 0) -> Integers:
        """(displays,) the one best action for each display, or UNDECIDED where several tie."""
        optimal = optimal_actions(self.situation_values)[self.situations[context]]
        return np.where(optimal.sum(axis=1) == 1, optimal.argmax(axis=1), UNDECIDED)
