"""Value iteration on the fully observed MDP, with the tables kept factored.

    Q(c, d, a) = E[ r + γ max_a' Q(c', d', a') | c, d, a ]

The expectation sums out one variable at a time. Q varies only with the task's remembered
variables, whose joint values are called situations: 108 for the card game's 20,736 contexts.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.decision.factors import ACTION, DISPLAY, Factor, after
from behavior_pomdp.decision.iohmm import Tables
from behavior_pomdp.decision.task import FEEDBACK, Task

_PRECISION = 1e-9
_TIE = 1e-6


def action_values(task: Task, tables: Tables) -> Floats:
    """(situations, displays, actions) Q with the task's whole horizon to go."""
    axes = (*task.remembered, DISPLAY, ACTION)
    dynamics = [*tables.dynamics(task), tables.following]
    rewards = np.zeros(task.sizes(axes, tables.display_count))
    for term in task.rewards:
        rewards += _expected(term, dynamics).aligned(axes)

    next_state = tuple(map(after, axes[:-1]))
    q = rewards
    for _ in itertools.count() if task.horizon is None else range(task.horizon - 1):
        future = _expected(Factor(next_state, q.max(axis=-1)), dynamics).aligned(axes)
        previous, q = q, rewards + task.discount * future
        if task.horizon is None and np.ptp(q - previous) <= _PRECISION * abs(rewards).max():
            # Once all values rise alike, the rest of the rise is a geometric series.
            q = q + (q - previous).mean() * task.discount / (1 - task.discount)
            break
    return q.reshape(-1, *q.shape[-2:])


def chances_of_right(task: Task, tables: Tables, context: int) -> Floats:
    """(displays, actions) P(feedback' = right | c, d, a), for a task that has feedback."""
    right = Factor((after(FEEDBACK),), (np.array(task.labels(FEEDBACK)) == "right").astype(float))
    chances = _expected(right, tables.dynamics(task))
    (row,) = chances.at(task.columns(np.array([context])), [DISPLAY, ACTION])
    return np.broadcast_to(row, (tables.display_count, len(task.actions)))


def optimal_actions(q: Floats) -> Flags:
    """Mark every action that ties for the best along the last axis."""
    return q >= q.max(axis=-1, keepdims=True) - _TIE * abs(q).max()


def _expected(factor: Factor, dynamics: Sequence[Factor]) -> Factor:
    for distribution in reversed(dynamics):
        factor = factor.averaged_over(distribution)
    return factor
