"""Small random tasks, and displays that are single Gaussians, for checks against brute force."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from behavior_pomdp.decision.factors import Factor, normalised
from behavior_pomdp.decision.iohmm import Tables
from behavior_pomdp.decision.task import Task, Variable


@dataclass(frozen=True)
class Blobs:
    """Each take is a point, and each display a unit Gaussian with a weak prior on its mean."""

    points: np.ndarray
    means: np.ndarray

    @classmethod
    def fitted(cls, points, weights):
        return cls(points, weights.T @ points / (weights.sum(axis=0)[:, None] + 0.01))

    @property
    def log_likelihoods(self):
        return -0.5 * ((self.points[:, None] - self.means) ** 2).sum(axis=2)

    @property
    def log_prior(self):
        return -0.005 * (self.means**2).sum()

    def updated(self, weights):
        return self.fitted(self.points, weights)

    def without(self, display):
        return replace(self, means=np.delete(self.means, display, axis=0))

    def merged(self, kept, dropped, weights):
        weights = weights.copy()
        weights[:, kept] += weights[:, dropped]
        return self.updated(weights).without(dropped)

    def split(self, display, weights, rng):
        side = (self.points - self.means[display]) @ rng.normal(size=self.points.shape[1]) > 0
        weights = np.column_stack([weights, weights[:, display] * side])
        weights[:, display] *= ~side
        return self.updated(weights)


def random_task(rng, display_parents=("display", "b", "action"), **planning):
    """Three variables: one known, two learned, one of those forgotten after its reward."""
    variables = (
        Variable("a", ("0", "1"), ("action", "a"), rng.dirichlet([1, 1], (2, 2))),
        Variable("b", ("0", "1", "2"), ("b", "display", "a'")),
        Variable("c", ("0", "1"), ("action", "b'", "display")),
    )
    rewards = (
        Factor(("c'", "a"), rng.normal(size=(2, 2))),
        Factor(("action",), rng.normal(size=2)),
    )
    return Task("toy", ("x", "y"), variables, rewards, display_parents, **planning)


def random_tables(task, displays, rng):
    def table(axes):
        return Factor(axes, normalised(rng.random(task.sizes(axes, displays)) + 0.05))

    first = table((*task.display_context, "display"))
    chained = task.display_parents != task.display_context
    following = table(task.display_axes) if chained else Factor(task.display_axes, first.table)
    return Tables(first, following, tuple(table(variable.axes) for variable in task.learned))


def case(task, context, display, action, outcome, next_display=0):
    """The value of every axis in one step."""
    hidden = {"display": display, "action": action, "display'": next_display}
    return task.columns(context) | task.columns(outcome, primed=True) | hidden


def entry(factor, values):
    return factor.table[tuple(values[axis] for axis in factor.axes)]


def flat_mdp(task, tables):
    """Dense (c, d, a, c', d') transitions and (c, d, a) rewards, one entry at a time."""
    contexts, displays = task.context_count, tables.display_count
    moves = np.zeros((contexts, displays, len(task.actions), contexts, displays))
    rewards = np.zeros(moves.shape[:3])
    factors = [*tables.dynamics(task), tables.following]
    for cell in itertools.product(*map(range, moves.shape)):
        values = case(task, *cell)
        moves[cell] = np.prod([entry(factor, values) for factor in factors])
        rewards[cell[:3]] += moves[cell] * sum(entry(term, values) for term in task.rewards)
    return moves, rewards
