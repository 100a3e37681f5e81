"""Value-directed structure learning: merge the displays that the task need not tell apart.

1. Fit the model by EM, and drop any display that has almost no data.
2. Solve the MDP.
3. For each pair, d is the largest difference in value and p the share of agreeing policies.
4. Merge the best pair with p > ω_p and d < ω_d and go to 1, or stop if there is none.
"""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Generic, Literal

import numpy as np

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.decision.behaviour import Behaviour, Round
from behavior_pomdp.decision.em import Fitted, Models, fit
from behavior_pomdp.decision.episodes import Episodes
from behavior_pomdp.decision.factors import DISPLAY, union
from behavior_pomdp.decision.iohmm import display_frequencies, tally
from behavior_pomdp.decision.symmetry import averaged
from behavior_pomdp.decision.task import Task
from behavior_pomdp.decision.values import action_values, optimal_actions

_LEAST_TRIALS = 0.5


@dataclass(frozen=True)
class Settings:
    """How far EM runs and how readily displays merge."""

    agreement: float = 0.9
    """ω_p. At 1, nothing merges."""
    distance: float = math.inf
    """ω_d."""
    merge_by: Literal["refit", "delete"] = "refit"
    iterations: int = 20
    """Most M-steps after each change."""
    tolerance: float = 0.01
    """EM has converged once a step gains less than this, in nats a take."""
    least_takes: float = 0.5
    """A display with less posterior weight than this is dropped."""
    least_share: float = 0.002
    """So is one with less than this share of all takes."""


@dataclass(frozen=True, eq=False)
class Learned(Generic[Fitted]):
    """The displays, the (takes, displays) posterior over them, and what they mean."""

    displays: Fitted
    weights: Floats
    behaviour: Behaviour


@dataclass(frozen=True)
class Comparison:
    """The paper's d and p for two displays, over the contexts where both have data."""

    pair: tuple[int, int]
    distance: float
    agreement: float


def learn(
    task: Task,
    episodes: Episodes,
    displays: Models,
    weights: Floats,
    settings: Settings | None = None,
) -> Learned[Models]:
    """Fit and merge, from `displays` that were initialised on the (takes, displays) `weights`."""
    settings = settings or Settings()
    return simplify(episodes, refit(task, episodes, displays, weights, settings), settings)


def refit(
    task: Task,
    episodes: Episodes,
    displays: Fitted,
    weights: Floats,
    settings: Settings,
) -> Learned[Fitted]:
    """Run EM and solve the MDP, with the number of displays fixed."""
    fitted = fit(task, episodes, displays, weights, settings.iterations, settings.tolerance)
    q = action_values(task, fitted.tables)
    values = q.max(axis=2)[task.projection(task.remembered)[episodes.contexts]]
    means = np.average(values, axis=0, weights=fitted.weights + 1e-12)
    entry = Round("start", (), len(means), fitted.curve, fitted.outcome.value, (*means.tolist(),))
    frequencies = display_frequencies(task, episodes, fitted.weights)
    behaviour = Behaviour(task, fitted.tables, frequencies, q, (entry,))
    return Learned(fitted.displays, fitted.weights, behaviour)


def continuing(earlier: Learned[Models], later: Learned[Models], entry: Round) -> Learned[Models]:
    """`later`, with the history of `earlier` and then `entry`."""
    history = (*earlier.behaviour.history, entry)
    return replace(later, behaviour=replace(later.behaviour, history=history))


def simplify(episodes: Episodes, learned: Learned[Models], settings: Settings) -> Learned[Models]:
    """Drop and merge displays until none qualifies."""
    while learned.behaviour.display_count > 1:
        support = learned.weights.sum(axis=0)
        least = max(settings.least_takes, settings.least_share * len(learned.weights))
        empty = np.flatnonzero(support < min(least, support.max())).tolist()
        if empty:
            learned = _dropped(episodes, learned, empty, settings)
            continue
        alike = [
            comparison
            for comparison in compare(learned.behaviour, episodes, learned.weights)
            if comparison.agreement > settings.agreement and comparison.distance < settings.distance
        ]
        if not alike:
            break
        best = min(alike, key=lambda comparison: (-comparison.agreement, comparison.distance))
        learned = _merged(episodes, learned, best, settings)
    return learned


def compare(behaviour: Behaviour, episodes: Episodes, weights: Floats) -> list[Comparison]:
    """Every pair of displays that has data in a common context.

    Two displays that tie between the same actions may both just be untried there, so that context
    counts neither way. Any other difference between the sets of optimal actions counts against.
    """
    values = behaviour.situation_values.max(axis=2)
    optimal = optimal_actions(behaviour.situation_values)
    informed = _informed(behaviour, episodes, weights)
    comparisons = []
    for i, j in itertools.combinations(range(behaviour.display_count), 2):
        shared = informed[:, i] & informed[:, j]
        same = (optimal[:, i] == optimal[:, j]).all(axis=1)
        telling = shared & ~(same & (optimal[:, i].sum(axis=1) > 1))
        if telling.any():
            distance = abs(values[shared, i] - values[shared, j]).max()
            comparisons.append(Comparison((i, j), float(distance), float(same[telling].mean())))
    return comparisons


def _informed(behaviour: Behaviour, episodes: Episodes, weights: Floats) -> Flags:
    """(situations, displays) where the situation occurred and the display's tables have data."""
    task = behaviour.task
    parents = union(variable.parents for variable in task.learned)
    axes = (*(name for name in task.remembered if name in parents), DISPLAY)
    counts = tally(task, axes, task.columns(episodes.before), weights[episodes.trial_takes])
    (counts,) = averaged(task, [counts])
    whole = (*task.remembered, DISPLAY)
    spread = np.broadcast_to(counts.aligned(whole), task.sizes(whole, weights.shape[1]))
    occurred = np.zeros(len(behaviour.situation_values), dtype=bool)
    occurred[behaviour.situations[episodes.before]] = True
    return (spread.reshape(len(occurred), -1) >= _LEAST_TRIALS) & occurred[:, None]


def _dropped(
    episodes: Episodes, learned: Learned[Models], empty: list[int], settings: Settings
) -> Learned[Models]:
    displays = learned.displays
    for display in reversed(empty):
        displays = displays.without(display)
    weights = np.delete(learned.weights, empty, axis=1)
    later = refit(learned.behaviour.task, episodes, displays, weights, settings)
    entry = replace(later.behaviour.history[0], change="drop", changed=tuple(empty))
    return continuing(learned, later, entry)


def _merged(
    episodes: Episodes, learned: Learned[Models], comparison: Comparison, settings: Settings
) -> Learned[Models]:
    weights = learned.weights.copy()
    kept, dropped = sorted(comparison.pair, key=lambda display: -weights[:, display].sum())
    if settings.merge_by == "delete":
        displays = learned.displays.without(dropped)
    else:
        displays = learned.displays.merged(kept, dropped, learned.weights)
    weights[:, kept] += weights[:, dropped]
    weights = np.delete(weights, dropped, axis=1)
    later = refit(learned.behaviour.task, episodes, displays, weights, settings)
    entry = replace(
        later.behaviour.history[0],
        change=settings.merge_by,
        changed=(kept, dropped),
        distance=comparison.distance,
        agreement=comparison.agreement,
    )
    return continuing(learned, later, entry)
