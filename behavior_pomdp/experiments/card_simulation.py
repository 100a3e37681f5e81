"""Section 5.3.1 and figure 8: learning the card game from simulated feature sequences."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision import structure
from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.decision.episodes import Episodes
from behavior_pomdp.decision.factors import normalised
from behavior_pomdp.decision.simulation import Watcher, play, random_player
from behavior_pomdp.decision.task import Task
from behavior_pomdp.displays.channels import Channel
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.displays.grouping import group_takes
from behavior_pomdp.displays.mixture import Mixture
from behavior_pomdp.displays.seeding import shared_parts, signatures
from behavior_pomdp.displays.ticks import Ticks
from behavior_pomdp.experiments import allies
from behavior_pomdp.experiments.random_displays import (
    BLOCKS,
    FRAMES,
    as_sequences,
    log_likelihoods,
    random_display,
    sampled_ticks,
)
from behavior_pomdp.experiments.results import Result, Run, Source
from behavior_pomdp.storage.tasks import load_task
from behavior_pomdp.vision.settings import FLOW

STEPS = 100
FIRST_DISPLAYS = 8
_MERGING = structure.Settings(agreement=0.6, distance=20.0, iterations=10, tolerance=0.002)
_NEIGHBOURS = 15
_CONSEQUENCE_WEIGHT = 0.5
"""Beside plain right and wrong, which are far less noisy."""
_TEST_GAMES = 200
_TEST_SEQUENCES = 400
"""Fresh sequences of each true display, from which the test games draw their video."""
_ALLIES = {3: allies.SIGNS, 5: allies.SIGNS_AND_HEAD}
_PUBLISHED_DISPLAYS = {(3, 100, 200): 4.0, (5, 100, 200): 6.1}
_PUBLISHED_ERRORS = {3: {100: 0.0, 20: 0.02, 10: 1.6}, 5: {100: 0.0, 20: 0.04, 10: 3.6}}
_SOURCE = Source("sampled features")


@dataclass(frozen=True)
class _Plan:
    sizes: tuple[int, ...] = (5, 20, 50, 100, 200)
    """Numbers of training games."""
    watched: int = 20
    """The coupled HMMs learn from at most so many games, and the tables from all."""
    repeats: int = 5
    spreads: tuple[int, ...] = (100, 20, 10)


@dataclass(frozen=True)
class _Outcome:
    rewards: list[float]
    """A step, for each size."""
    displays: list[int]
    optimum: float
    error: float


@dataclass(frozen=True, eq=False)
class _Pooled:
    """Displays that are each a pool of fixed coupled HMMs, so only their shares are learned."""

    columns: Floats
    """(takes, models) log-likelihoods."""
    shares: Floats
    """(displays, models), each row summing to 1."""
    log_prior = 0.0

    @property
    def log_likelihoods(self) -> Floats:
        return np.column_stack([self._pool(row) for row in self.shares])

    def updated(self, weights: Floats) -> "_Pooled":
        return self

    def without(self, display: int) -> "_Pooled":
        return replace(self, shares=np.delete(self.shares, display, axis=0))

    def merged(self, kept: int, dropped: int, weights: Floats) -> "_Pooled":
        shares, pair = self.shares.copy(), [kept, dropped]
        shares[kept] = normalised(weights[:, pair].sum(axis=0)) @ shares[pair]
        return replace(self, shares=shares).without(dropped)

    def _pool(self, shares: Floats) -> Floats:
        return logsumexp(self.columns[:, shares > 0], b=shares[shares > 0], axis=1)


def run_card_simulation(run: Run) -> list[Result]:
    """For 3 and 5 true displays and each overlap: reward against the number of training games."""
    plan = _Plan((3, 10), 3, 1, (100,)) if run.quick else _Plan()
    settings = list(itertools.product(_ALLIES, plan.spreads))
    cases = [(plan, *s, [run.seed, *s, repeat]) for s in settings for repeat in range(plan.repeats)]
    outcomes = iter(run.each("card games", _simulated, cases))
    return [
        result
        for count, spread in settings
        for result in _summary(plan, count, spread, list(itertools.islice(outcomes, plan.repeats)))
    ]


def _simulated(plan: _Plan, count: int, spread: int, seed: list[int]) -> _Outcome:
    rng = np.random.default_rng(seed)
    # An ally who signs suits is not symmetric in them.
    task = replace(load_task("cards"), symmetries=())
    truth = allies.true_behaviour(task, _ALLIES[count])
    true_models = [random_display(spread, rng) for _ in range(count)]
    games = play(task, truth.tables, random_player(task, rng), plan.sizes[-1], STEPS, rng)
    ticks = sampled_ticks(true_models, games.displays, rng)
    shown = np.repeat(np.arange(count), _TEST_SEQUENCES)
    test_ticks = sampled_ticks(true_models, shown, rng)

    rewards, displays = [], []
    for watched, group in itertools.groupby(plan.sizes, lambda size: min(size, plan.watched)):
        sizes = list(group)
        first = games.episodes.first(watched * STEPS)
        models, channels = _watched(task, first, ticks[: watched * STEPS * FRAMES], rng)
        columns = log_likelihoods(
            models, as_sequences(ticks[: sizes[-1] * STEPS * FRAMES], channels)
        )
        test_columns = log_likelihoods(models, as_sequences(test_ticks, channels))
        for size in sizes:
            pooled = _Pooled(columns[: size * STEPS], np.eye(len(models)))
            weights = np.eye(len(models))[pooled.columns.argmax(axis=1)]
            episodes = games.episodes.first(size * STEPS)
            learned = structure.learn(task, episodes, pooled, weights, _MERGING)
            seen = replace(learned.displays, columns=test_columns).log_likelihoods
            rewards.append(_reward(truth, learned.behaviour, seen, seed))
            displays.append(learned.behaviour.display_count)
    seen = log_likelihoods(true_models, as_sequences(test_ticks))
    error = float(np.mean(seen.argmax(axis=1) != shown))
    return _Outcome(rewards, displays, _reward(truth, truth, seen, seed), error)


def _watched(
    task: Task, episodes: Episodes, ticks: Ticks, rng: np.random.Generator
) -> tuple[list[CoupledHMM], tuple[Channel, ...]]:
    """Initialise from the bottom up, as training does, and run the joint EM."""
    channels, priors = shared_parts(ticks, FLOW, BLOCKS, (1.0, 1.0))
    takes = as_sequences(ticks, channels)
    looks = signatures(takes, rng)
    groups = group_takes(looks, _consequences(task, episodes, looks), FIRST_DISPLAYS)
    mixture = Mixture.seeded(takes, priors, groups, int(rng.integers(2**31)))
    weights = np.eye(groups.max() + 1)[groups]
    learned = structure.refit(task, episodes, mixture, weights, _MERGING)
    return [variant.model for variant in learned.displays.variants], channels


def _consequences(task: Task, episodes: Episodes, looks: Floats) -> Floats:
    """(takes, 5) what the ally played after the takes that look most like each.

    This stands where feedback does in the robot game. By looks alone, the ways of making one
    display differ as much as two displays do, and EM does not undo a group that mixes them.
    """
    outcomes, bids = task.columns(episodes.outcomes), task.columns(episodes.before)["bid"]
    played = outcomes["ally"] > 0
    suits = np.eye(4)[outcomes["ally"], 1:]
    facts = np.column_stack([suits, outcomes["ally"] == bids, outcomes["v2"] == 3])[played]
    nearest = np.argsort(-looks @ looks[played].T, axis=1)[:, :_NEIGHBOURS]
    return _CONSEQUENCE_WEIGHT * facts[nearest].mean(axis=1)


def _reward(truth: Behaviour, behaviour: Behaviour, seen: Floats, seed: list[int]) -> float:
    """The mean reward of a step. Every behaviour meets the same cards and the same video."""
    game_rng, video_rng = (np.random.default_rng([*seed, stream]) for stream in (1, 2))

    def see(displays: Integers) -> Floats:
        return seen[
            displays * _TEST_SEQUENCES + video_rng.integers(0, _TEST_SEQUENCES, _TEST_GAMES)
        ]

    games = play(truth.task, truth.tables, Watcher(behaviour, see), _TEST_GAMES, STEPS, game_rng)
    return float(games.rewards.mean())


def _summary(plan: _Plan, count: int, spread: int, outcomes: Sequence[_Outcome]) -> list[Result]:
    setting = f"{count} true, R_f {spread}"
    rewards = np.array([outcome.rewards for outcome in outcomes])
    optimum = float(np.mean([outcome.optimum for outcome in outcomes]))
    results = []
    for size, mean, deviation in zip(plan.sizes, rewards.mean(0), rewards.std(0), strict=True):
        details = {
            "true_displays": count,
            "spread": spread,
            "sequences": size,
            "deviation": float(deviation),
            "optimum": optimum,
        }
        ours = f"{mean:.2f} ± {deviation:.2f}, {mean / optimum:.0%} of {optimum:.2f}"
        published = "near the optimum" if spread == 100 and size >= 50 else ""
        measure = f"{setting}: reward from {size} sequences"
        results.append(Result(measure, float(mean), ours, _SOURCE, published, details=details))
    left = float(np.mean([outcome.displays[-1] for outcome in outcomes]))
    theirs = _PUBLISHED_DISPLAYS.get((count, spread, plan.sizes[-1]))
    measure = f"{setting}: displays left at {plan.sizes[-1]}"
    results.append(Result(measure, left, f"{left:.1f}", _SOURCE, str(theirs or ""), theirs))
    error, theirs = float(np.mean([o.error for o in outcomes])), _PUBLISHED_ERRORS[count][spread]
    measure = f"{setting}: errors of the true models"
    results.append(Result(measure, error, f"{error:.2%}", _SOURCE, f"{theirs}%", theirs / 100))
    return results
