"""Fitting one predictor: momentum, a linear fit, and conditional mixtures that start from it."""

from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arl.cem import Fit, Prior, fit_conditional, fit_experts
from behavior_pomdp.arl.examples import Examples, Question
from behavior_pomdp.arl.mixture import ConditionalMixture, gate_forms, with_one
from behavior_pomdp.arl.predictor import Predictor
from behavior_pomdp.arrays import Floats
from behavior_pomdp.gaussians import normalise, spread_seeds

NOISE_COUNT = 30.0
GATE_COUNT = 30.0
"""Examples' worth of weight that the prior gives an expert's noise, and a gate."""

_NOISE_FLOOR = 0.1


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
    iterations: int = 2
    """Of CEM. Stopping early is a regularisation too."""


def fit_predictor(
    examples: Examples, question: Question, sizes: Sizes, members: int
) -> tuple[Predictor, list[Fit]]:
    """Train `members` mixtures, each on its own gate inputs, and return how each fit went."""
    momentum = examples.momentum.reshape(-1, examples.momentum.shape[2])
    if question.fed_back:
        # A fit to several steps can ring without end when it is fed back. One to the newest decays.
        momentum = momentum * (np.arange(momentum.shape[1]) == 0)
    carry = _ridge(momentum, examples.change.ravel(), 1e-3 * examples.memory.speed**2)
    x, y = examples.x, examples.change - examples.momentum @ carry
    shared = _ridge(with_one(x), y, sizes.shared_ridge)
    residuals = y - with_one(x) @ shared
    noise = residuals.T @ residuals / len(x)
    noise += (_NOISE_FLOOR * np.trace(noise) / len(noise) + 1e-8) * np.eye(len(noise))
    fits = Parallel(n_jobs=-1 if members > 1 else 1, prefer="threads")(
        delayed(_fit_member)(x, y, shared, noise, sizes, seed) for seed in range(members)
    )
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


def _ridge(x: Floats, y: Floats, strength: float) -> Floats:
    return np.linalg.solve(x.T @ x + strength * np.eye(x.shape[1]), x.T @ y)


def _fit_member(
    x: Floats, y: Floats, shared: Floats, noise: Floats, sizes: Sizes, seed: int
) -> Fit:
    rng = np.random.default_rng(seed)
    spread = x.std(axis=0) + 1e-6
    relevance = spread * (np.linalg.norm(shared[:-1], axis=1) + 1e-9)
    size = min(sizes.gate_inputs, x.shape[1])
    inputs = np.sort(rng.choice(x.shape[1], size, replace=False, p=relevance / relevance.sum()))
    if len(x) > sizes.member_examples and sizes.components > 1:
        chosen = rng.permutation(len(x))[: sizes.member_examples]
        x, y = x[chosen], y[chosen]
    u, spread, count = x[:, inputs], spread[inputs], sizes.components
    widths = np.tile(np.diag(spread**2 * size / sizes.sharpness), (count, 1, 1))

    def around(means: Floats) -> tuple[ConditionalMixture, Floats]:
        mixture = ConditionalMixture(
            inputs,
            gate_forms(means, widths, np.ones(count)),
            np.tile(shared, (count, 1, 1)),
            np.tile(noise, (count, 1, 1)),
        )
        return mixture, normalise(mixture.log_gates(x))[0]

    shares = around(spread * spread_seeds(u / spread, count, rng))[1]
    centre, shares = around(shares.T @ u / shares.sum(axis=0)[:, None])
    prior = Prior(centre, sizes.expert_ridge, NOISE_COUNT, GATE_COUNT)
    shares = np.where(shares > 0.02, shares, 0.0)
    if not sizes.iterations:
        # A held-out trial uses the experts' means alone, and single precision serves for those.
        rough = fit_experts(prior, x.astype(np.float32), y.astype(np.float32), shares)
        return Fit(rough, (), "out of iterations")
    return fit_conditional(x, y, fit_experts(prior, x, y, shares), prior, sizes.iterations)
