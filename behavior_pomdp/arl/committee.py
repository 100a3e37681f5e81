"""Fitting one predictor: momentum, a linear fit, and conditional mixtures that start from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arl.cem import Fit, Prior, fit_conditional, fit_experts, ridge
from behavior_pomdp.arl.examples import Examples, Question
from behavior_pomdp.arl.mixture import ConditionalMixture, gate_forms, with_one
from behavior_pomdp.arl.predictor import Predictor
from behavior_pomdp.arl.series import folds_of
from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.gaussians import normalise_logs, spread_seeds

Answer = TypeVar("Answer")

NOISE_COUNT = 30.0
GATE_COUNT = 30.0
"""Examples' worth of weight that the prior gives an expert's noise, and a gate."""

_NOISE_FLOOR = 0.1
"""As a share of the mean variance that the linear fit leaves."""
_FOLDS = 8
"""Each member holds out one of these, to know when to stop."""
_LEAST_GAIN = 0.002
"""Nats a predicted value. A likelihood that gains less in an iteration has stopped rising."""
_SEED_POINTS = 1000
_LEAST_SHARE = 0.02
_EXAMPLES_FOR_THREADS = 6000
"""With fewer, threads mostly wait for the interpreter, and each still holds its own memory."""


@dataclass(frozen=True)
class Sizes:
    """The sizes and regularisation that held-out data choose."""

    components: int = 25
    shared_ridge: float = 30.0
    """Pulls the linear fit that all experts share towards momentum alone."""
    expert_ridge: float = 0.4
    """Pulls each expert towards that fit."""
    gate_inputs: int = 12
    sharpness: float = 20.0
    """Precision of a gate at the start, summed over its standardised inputs."""
    member_examples: int = 6000
    """The most that one member is trained on."""
    iterations: int = 50
    """The most of CEM. It stops sooner, once held-out likelihood no longer rises."""


def fit_predictor(
    examples: Examples, question: Question, sizes: Sizes, members: int
) -> tuple[Predictor, list[Fit]]:
    """Train `members` mixtures, each on its own gate inputs, and return how each fit went."""
    momentum = examples.momentum.reshape(-1, examples.momentum.shape[2])
    if question.fed_back:
        # A fit to several steps can ring without end when it is fed back. One to the newest decays.
        momentum = momentum * (np.arange(momentum.shape[1]) == 0)
    carry = ridge(momentum, examples.change.ravel(), 1e-3 * examples.memory.speed**2)
    x, y = examples.x, examples.change - examples.momentum @ carry
    shared = ridge(with_one(x), y, sizes.shared_ridge)
    residuals = y - with_one(x) @ shared
    noise = residuals.T @ residuals / len(x)
    noise += (_NOISE_FLOOR * np.trace(noise) / len(noise) + 1e-8) * np.eye(len(noise))
    fit_member = partial(_fit_member, x, y, folds_of(examples.rows, _FOLDS), shared, noise, sizes)
    fits = in_threads(fit_member, range(members), len(x))
    predictor = Predictor(
        examples.memory,
        question.lead,
        question.outputs,
        question.symmetries,
        carry,
        np.array([x.min(axis=0), x.max(axis=0)]),
        tuple(fit.mixture for fit in fits),
    )
    return predictor, fits


def in_threads(work: Callable[[Any], Answer], cases: Sequence[Any], examples: int) -> list[Answer]:
    """`work(case)` for each case, on all cores if that pays for so many examples."""
    jobs = -1 if len(cases) > 1 and examples > _EXAMPLES_FOR_THREADS else 1
    return list(Parallel(jobs, prefer="threads")(map(delayed(work), cases)))


def _fit_member(
    x: Floats, y: Floats, folds: Integers, shared: Floats, noise: Floats, sizes: Sizes, seed: int
) -> Fit:
    rng = np.random.default_rng(seed)
    spread = x.std(axis=0) + 1e-6
    relevance = spread * (np.linalg.norm(shared[:-1], axis=1) + 1e-9)
    size = min(sizes.gate_inputs, x.shape[1])
    inputs = np.sort(rng.choice(x.shape[1], size, replace=False, p=relevance / relevance.sum()))
    if len(x) > sizes.member_examples:
        chosen = rng.permutation(len(x))[: sizes.member_examples]
        x, y, folds = x[chosen], y[chosen], folds[chosen]
    # Gates start round, in units in which each has a variance of 1 along every input.
    units = spread[inputs] * np.sqrt(size / sizes.sharpness)
    means, shares = _clusters(x[:, inputs] / units, sizes.components, rng)
    stack = (sizes.components, 1, 1)
    gates = gate_forms(means * units, np.tile(np.diag(units**2), stack), np.ones(len(means)))
    centre = ConditionalMixture(inputs, gates, np.tile(shared, stack), np.tile(noise, stack))
    prior = Prior(centre, sizes.expert_ridge, NOISE_COUNT, GATE_COUNT)
    if not sizes.iterations:
        # A held-out trial uses the experts' means alone, and single precision serves for those.
        rough = fit_experts(prior, x.astype(np.float32), y.astype(np.float32), shares)
        return Fit(rough, (), "out of iterations")
    present = np.unique(folds)
    held = folds == present[seed % len(present)]
    seen = x[~held], y[~held]
    start = fit_experts(prior, *seen, shares[~held])
    fit = fit_conditional(
        *seen, start, prior, sizes.iterations, _LEAST_GAIN * y.shape[1], (x[held], y[held])
    )
    # One more iteration takes in the pairs that were held out.
    return replace(fit, mixture=fit_conditional(x, y, fit.mixture, prior, 1).mixture)


def _clusters(points: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The (m, g) means of unit Gaussians after one step of soft k-means, and (n, m) shares."""

    def shares_of(means: Floats) -> Floats:
        return normalise_logs((means @ points.T).T - (means**2).sum(axis=1) / 2)[0]

    sample = points[rng.permutation(len(points))[:_SEED_POINTS]]
    shares = shares_of(spread_seeds(sample, count, rng))
    means = shares.T @ points / shares.sum(axis=0)[:, None]
    shares = shares_of(means)
    return means, shares * (shares > _LEAST_SHARE)
