"""Solving over beliefs, which the paper leaves open, against its MDP approximation."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.decision.factors import normalised
from behavior_pomdp.decision.policy import Costs
from behavior_pomdp.decision.solvers.search import solve
from behavior_pomdp.decision.solvers.waiting import command_payoffs, plan_waiting
from behavior_pomdp.experiments.random_displays import (
    as_sequences,
    log_likelihoods,
    random_display,
    sampled_ticks,
)
from behavior_pomdp.experiments.results import Result, Run, Source
from behavior_pomdp.resources import share_path
from behavior_pomdp.storage.cassandra import read_pomdp

_STATES = 5
"""Four commands and the background."""
_REPEAT = 0.05
_WAITING = 0.3
"""What the fixed threshold takes waiting to be worth."""
_LAPSE = 0.05
_PLANNING_SAMPLES = 100
_TEST_SAMPLES = 1000
_MOST_REPEATS = 60
_SOURCE = Source("sampled features")


def run_beliefs(run: Run) -> list[Result]:
    """The tiger problem, then the robot game where asking for a repeat is allowed."""
    tiger = read_pomdp(share_path("config/problems/tiger.pomdp"))
    value = solve(tiger.pomdp, tiger.start).lower
    source = Source("textbook problem")
    results = [Result("tiger: value at discount 0.95", value, f"{value:.3f}", source)]
    for spread in (10,) if run.quick else (20, 10, 5):
        cases = [(spread, [run.seed, spread, repeat]) for repeat in range(1 if run.quick else 5)]
        repeats = run.each("overlapping displays", _earnings, cases)
        for name in repeats[0]:
            value = float(np.mean([earned[name] for earned in repeats]))
            measure = f"R_f {spread}: mean reward, {name}"
            results.append(Result(measure, value, f"{value:.3f}", _SOURCE))
    return results


def _earnings(spread: int, seed: list[int]) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    models = [random_display(spread, rng) for _ in range(_STATES)]
    shown = np.repeat(np.arange(_STATES), _PLANNING_SAMPLES + _TEST_SAMPLES)
    evidence = log_likelihoods(models, as_sequences(sampled_ticks(models, shown, rng)))
    planning, test = np.split(evidence.reshape(_STATES, -1, _STATES), [_PLANNING_SAMPLES], axis=1)
    payoffs = command_payoffs(np.full(_STATES - 1, Costs().wrong_move))
    policy = plan_waiting(payoffs, planning, _REPEAT, _LAPSE)

    def acting(beliefs: Floats) -> Floats:
        return (beliefs @ payoffs.T).max(axis=1)

    rules: dict[str, Callable[[Floats], Flags]] = {
        "MDP approximation": lambda beliefs: beliefs.argmax(axis=1) != _STATES - 1,
        "fixed threshold": lambda beliefs: acting(beliefs) > _WAITING,
        "belief policy": lambda beliefs: acting(beliefs) > policy.value_of_waiting(beliefs),
    }
    return {name: _earned(rule, payoffs, test, seed) for name, rule in rules.items()}


def _earned(
    acts: Callable[[Floats], Flags], payoffs: Floats, evidence: Floats, seed: list[int]
) -> float:
    """The mean reward of episodes that each begin with one display, the background among them."""
    rng = np.random.default_rng([*seed, 1])
    background = _STATES - 1
    states = np.repeat(np.arange(_STATES), 4 * _TEST_SAMPLES)
    beliefs = normalised(np.ones((len(states), _STATES)))
    going, total = np.ones(len(states), dtype=bool), 0.0
    for _ in range(_MOST_REPEATS):
        seen = evidence[states, rng.integers(_TEST_SAMPLES, size=len(states))]
        beliefs = normalised(beliefs * softmax(seen, axis=1))
        now = going & acts(beliefs)
        total += payoffs[(beliefs[now] @ payoffs.T).argmax(axis=1), states[now]].sum()
        going &= ~now
        total -= _REPEAT * np.sum(going & (states != background))
        states = np.where(rng.random(len(states)) < _LAPSE, background, states)
        beliefs = (1 - _LAPSE) * beliefs + _LAPSE * np.eye(_STATES)[background]
    return float(total / len(states))
