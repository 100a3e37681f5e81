"""Growing the set of displays: split one wherever that raises the value of held-out episodes.

A split is learned on half of the episodes. The other half then judges it: tables counted from that
half alone give a Q under which the actions chosen before and after the split are compared. So a
split that only fits the noise in its own half gains nothing, whatever it does for the likelihood.
"""

from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers
from behavior_pomdp.decision.em import Growing
from behavior_pomdp.decision.episodes import Episodes
from behavior_pomdp.decision.factors import normalised
from behavior_pomdp.decision.iohmm import Posterior, estimate, infer
from behavior_pomdp.decision.structure import Learned, Settings, continuing, refit, simplify
from behavior_pomdp.decision.task import Task
from behavior_pomdp.decision.values import action_values

MOST_DISPLAYS = 32
_PATIENCE = 2
"""Rounds in a row without a gain before growth ends. Each draws new halves and new splits."""
_LEAST_GAIN = 0.01
"""As a share of the largest difference between two actions' values."""
_LEAST_TAKES = 2
_TRIAL_ITERATIONS = 4


@dataclass(frozen=True, eq=False)
class _Shown(Generic[Growing]):
    """Displays that learn from some takes only, and treat the video of the rest as missing."""

    displays: Growing
    shown: Flags
    """(takes, 1)"""

    @property
    def log_likelihoods(self) -> Floats:
        return np.where(self.shown, self.displays.log_likelihoods, 0.0)

    @property
    def log_prior(self) -> float:
        return self.displays.log_prior

    def updated(self, weights: Floats) -> "_Shown[Growing]":
        return _Shown(self.displays.updated(weights * self.shown), self.shown)


@dataclass(frozen=True, eq=False)
class _Split(Generic[Growing]):
    display: int
    gain: float
    displays: Growing
    weights: Floats


def grow(
    task: Task,
    episodes: Episodes,
    displays: Growing,
    weights: Floats,
    rng: np.random.Generator,
    settings: Settings | None = None,
) -> Learned[Growing]:
    """As `structure.learn`, but from too few displays: split while that pays, then merge."""
    settings = settings or Settings()
    learned = refit(task, episodes, displays, weights, settings)
    failures = 0
    while failures < _PATIENCE and learned.behaviour.display_count < MOST_DISPLAYS:
        split = _best_split(episodes, learned, settings, rng)
        stakes = np.ptp(learned.behaviour.situation_values, axis=2).max()
        if split is None or split.gain <= _LEAST_GAIN * stakes + 1e-9:
            failures += 1
            continue
        failures = 0
        later = refit(task, episodes, split.displays, split.weights, settings)
        entry = replace(
            later.behaviour.history[0], change="split", changed=(split.display,), gain=split.gain
        )
        learned = continuing(learned, later, entry)
    return simplify(episodes, learned, settings)


def _best_split(
    episodes: Episodes, learned: Learned[Growing], settings: Settings, rng: np.random.Generator
) -> _Split[Growing] | None:
    """The display whose split gains most over both halves, split as the better half had it."""
    groups = episodes.episode_of_take
    if groups[-1] == 0:
        groups = np.arange(len(groups))
    half = (rng.permutation(groups[-1] + 1) % 2 == 0)[groups]
    support = np.minimum(half @ learned.weights, ~half @ learned.weights)
    brief = replace(settings, iterations=_TRIAL_ITERATIONS)
    splits = []
    for display in np.flatnonzero(support >= _LEAST_TAKES).tolist():
        both = [_tried(episodes, learned, display, shown, brief, rng) for shown in (half, ~half)]
        better = max(both, key=lambda split: split.gain)
        splits.append(replace(better, gain=(both[0].gain + both[1].gain) / 2))
    return max(splits, key=lambda split: split.gain, default=None)


def _tried(
    episodes: Episodes,
    learned: Learned[Growing],
    display: int,
    shown: Flags,
    settings: Settings,
    rng: np.random.Generator,
) -> _Split[Growing]:
    task = learned.behaviour.task
    training = episodes.with_trials_of(shown)
    displays = learned.displays.split(display, learned.weights * shown[:, None], rng)
    weights = _shared_out(learned.weights, display, displays.log_likelihoods)
    candidate = refit(task, training, _Shown(displays, shown[:, None]), weights, settings)
    displays = candidate.displays.displays

    # The policy before the split must be as blind to the held-out trials as the one after it.
    tables = estimate(task, training, Posterior.guessed(learned.weights))
    blind = episodes.with_trials_of(np.zeros_like(shown))
    situations = learned.behaviour.situations[episodes.contexts]
    before = infer(task, blind, tables, learned.displays.log_likelihoods)
    after = infer(task, blind, candidate.behaviour.tables, displays.log_likelihoods)
    old = _chosen(before.weights, action_values(task, tables)[situations])
    new = _chosen(after.weights, candidate.behaviour.situation_values[situations])

    judge = action_values(task, estimate(task, episodes.with_trials_of(~shown), after))
    worth = np.einsum("nd,nda->na", after.weights, judge[situations])
    takes = np.flatnonzero(~shown)
    gain = float(np.mean(worth[takes, new[takes]] - worth[takes, old[takes]]))
    return _Split(display, gain, displays, after.weights)


def _chosen(beliefs: Floats, q: Floats) -> Integers:
    return np.einsum("nd,nda->na", beliefs, q).argmax(axis=1)


def _shared_out(weights: Floats, display: int, log_likelihoods: Floats) -> Floats:
    """Divide a display's weight between it and the new last display, by likelihood."""
    pair = log_likelihoods[:, [display, -1]]
    shares = normalised(np.exp(pair - pair.max(axis=1, keepdims=True)))
    grown = np.column_stack([weights, weights[:, display]])
    grown[:, [display, -1]] *= shares
    return grown
