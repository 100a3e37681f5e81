"""Conditional EM: maximise Σ_i log p(y_i | x_i) + log prior, never stepping downhill.

With h_im = p(m | x_i, y_i) and r_i = 1 / Σ_m g_m(x_i) at the old parameters, Jensen's inequality
on the numerator and the tangent bound on −log of the denominator give a bound that touches:

    Q = Σ_i Σ_m [ h_im log g_m(x_i) N(y_i; x̃_iᵀ A_m, Ω_m) − r_i g_m(x_i) ] + log prior + constant

It falls apart into one term an expert and one a gate, and each is raised alone.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from behavior_pomdp.arl.mixture import ConditionalMixture, with_one
from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.gaussians import normalise_logs

_NEGLIGIBLE_SHARE = 1e-6
_STEP_SIZES = (1.0, 0.5, 0.2, 0.05, 0.01)


@dataclass(frozen=True)
class Prior:
    """A conjugate prior that peaks at `centre`, where a component without data therefore stays.

    expert: −½ ridge tr Ω⁻¹(A − A₀)ᵀ(A − A₀) − ½ noise_count (tr Ω⁻¹Ω₀ + log|Ω|)
    gate:   gate_count (E₀ log g − ∫g / ∫g₀), where E₀ averages over g₀ as a density
    """

    centre: ConditionalMixture
    ridge: float
    noise_count: float
    gate_count: float

    def log_density(self, mixture: ConditionalMixture) -> float:
        """The logarithm of the prior, up to a constant."""
        shift = mixture.experts - self.centre.experts
        scatter = self.ridge * shift.transpose(0, 2, 1) @ shift
        scatter += self.noise_count * self.centre.noise
        experts = np.trace(np.linalg.solve(mixture.noise, scatter), axis1=1, axis2=2)
        experts += self.noise_count * np.linalg.slogdet(mixture.noise)[1]
        moments, log_masses = _integrate(self.centre.gates)
        gates = (mixture.gates * moments).sum(axis=(1, 2)) / 2
        gates += np.exp(_integrate(mixture.gates)[1] - log_masses)
        return float(-experts.sum() / 2 - self.gate_count * gates.sum())


@dataclass(frozen=True)
class Fit:
    """Where CEM ended, and why."""

    mixture: ConditionalMixture
    objectives: tuple[float, ...]
    """Penalised conditional log-likelihood at the start and after each iteration."""
    outcome: Literal["converged", "held-out peak", "out of iterations", "got worse"]
    held_out: tuple[float, ...] = ()
    """Mean log p(y | x) of the held-out pairs at the same moments, if there were any."""


def fit_experts(prior: Prior, x: Floats, y: Floats, shares: Floats) -> ConditionalMixture:
    """The prior's gates, with experts by weighted least squares under (n, m) `shares`."""
    centre, x = prior.centre, with_one(x)
    experts, scatters = centre.experts.copy(), prior.noise_count * centre.noise
    for expert, scatter, share in zip(
        experts, scatters, np.ascontiguousarray(shares.T), strict=True
    ):
        (rows,) = (share > _NEGLIGIBLE_SHARE).nonzero()
        roots = np.sqrt(share[rows, None], dtype=x.dtype)
        inputs = x.take(rows, axis=0)
        inputs *= roots
        residuals = y.take(rows, axis=0) * roots - inputs @ expert.astype(x.dtype)
        shift = ridge(inputs, residuals, prior.ridge)
        expert += shift
        scatter += residuals.T @ (residuals - inputs @ shift)
    counts = shares.sum(axis=0)[:, None, None] + prior.noise_count
    noise = (scatters + scatters.transpose(0, 2, 1)) / (2 * counts)
    return replace(centre, experts=experts, noise=noise)


def ridge(x: Floats, y: Floats, strength: float) -> Floats:
    """(xᵀx + λI)⁻¹xᵀy, which is also xᵀ(xxᵀ + λI)⁻¹y: whichever has the smaller matrix."""
    wide = len(x) < x.shape[1]
    gram = x @ x.T if wide else x.T @ x
    gram.flat[:: len(gram) + 1] += strength
    return x.T @ np.linalg.solve(gram, y) if wide else np.linalg.solve(gram, x.T @ y)


def fit_conditional(
    x: Floats,
    y: Floats,
    start: ConditionalMixture,
    prior: Prior,
    iterations: int,
    tolerance: float = 1e-3,
    held_out: tuple[Floats, Floats] | None = None,
) -> Fit:
    """Run CEM on (n, d) inputs and (n, k) outputs until it gains under `tolerance` nats a pair.

    With `held_out` inputs and outputs, it stops where their likelihood is highest.
    """
    gate_bound = _GateBound(with_one(x[:, start.gate_inputs]), prior)
    mixture = best = start
    objectives: list[float] = []
    scores: list[float] = []
    log_gates = gate_bound.log_gates(mixture.gates)
    while True:
        posterior, log_joint = normalise_logs(mixture.log_joint(x, y, log_gates))
        expected, log_marginal = normalise_logs(log_gates)
        objectives.append(float((log_joint - log_marginal).sum()) + prior.log_density(mixture))
        gain = (objectives[-1] - objectives[-2]) / len(x) if len(objectives) > 1 else np.inf
        if held_out:
            scores.append(float(mixture.log_likelihood(*held_out).mean()))
        if not gain > -1e-6:
            return Fit(best, tuple(objectives), "got worse", tuple(scores))
        if len(scores) > 1 and scores[-1] < scores[-2] + tolerance:
            return Fit(best, tuple(objectives[:-1]), "held-out peak", tuple(scores[:-1]))
        if gain < tolerance:
            return Fit(mixture, tuple(objectives), "converged", tuple(scores))
        if len(objectives) > iterations:
            return Fit(mixture, tuple(objectives), "out of iterations", tuple(scores))
        best = mixture
        log_expected = log_gates - log_marginal[:, None]
        gates, rise = gate_bound.raise_gates(mixture.gates, posterior, expected, log_expected)
        log_gates += rise
        mixture = replace(fit_experts(prior, x, y, posterior), gates=gates)


def _integrate(gates: Floats) -> tuple[Floats, Floats]:
    """E[ũũᵀ] under each gate as a density, and log ∫g, which is infinite if it diverges."""
    factors, failures = zip(*(dpotrf(gate[:-1, :-1]) for gate in gates), strict=True)
    proper = np.equal(failures, 0)
    roots = np.where(proper[:, None, None], factors, np.eye(gates.shape[1] - 1))
    spreads = np.array([dtrtri(root)[0] for root in roots])
    covariances = spreads @ spreads.transpose(0, 2, 1)
    means = with_one(-(covariances @ gates[:, :-1, -1:])[:, :, 0])
    moments = means[:, :, None] * means[:, None]
    moments[:, :-1, :-1] += covariances
    least = (gates[:, -1] * means).sum(axis=1)
    widths = np.sqrt(2 * np.pi) * np.diagonal(spreads, axis1=1, axis2=2)
    return moments, np.where(proper, np.log(widths).sum(axis=1) - least / 2, np.inf)


class _GateBound:
    """The gates' part of Q, which is concave in their matrices."""

    def __init__(self, u: Floats, prior: Prior) -> None:
        self._size = u.shape[1]
        self._rows, self._columns = np.triu_indices(self._size)
        # With the pairwise products at hand, all gates and all moments are one product each.
        self._products = u.T[self._rows] * u.T[self._columns]
        self._count = prior.gate_count
        self._prior_moments, self._prior_log_masses = _integrate(prior.centre.gates)

    def log_gates(self, gates: Floats) -> Floats:
        factors = np.where(self._rows == self._columns, -0.5, -1.0)
        return ((gates[:, self._rows, self._columns] * factors) @ self._products).T

    def raise_gates(
        self, gates: Floats, posterior: Floats, expected: Floats, log_expected: Floats
    ) -> tuple[Floats, Floats]:
        """One step with backtracking, then the best scale. Gives the gates and log g's (n, m) rise.

        The gradient is the difference between the moments that a gate should cover (under h) and
        those it does (under r·g). The step is the difference between the two Gaussians with those
        moments: it points uphill, and is the Newton step where the data are Gaussian.
        """
        moments, log_masses = _integrate(gates)
        prior_shares = self._count * np.exp(log_masses - self._prior_log_masses)
        wanted, covered = np.split(self._moments(np.vstack([posterior.T, expected.T])), 2)
        wanted += self._count * self._prior_moments
        covered += prior_shares[:, None, None] * moments
        counts = wanted[:, -1, -1]
        step = np.linalg.inv(wanted / wanted[:, -1:, -1:])
        step -= np.linalg.inv(covered / covered[:, -1:, -1:])
        step = (step + step.transpose(0, 2, 1)) / 2

        def bound(trial: Floats, which: Integers, log_covers: Floats) -> Floats:
            return -(trial * wanted[which]).sum(axis=(1, 2)) / 2 - counts[which] * log_covers

        taken, log_covers = np.zeros(len(gates)), np.log(covered[:, -1, -1])
        pending = np.arange(len(gates))
        before = bound(gates, pending, log_covers)
        slopes = self.log_gates(step).T  # log g is linear in a gate's matrix.
        for size in _STEP_SIZES:
            trial = gates[pending] + size * step[pending]
            covers = np.logaddexp(
                normalise_logs(log_expected.T[pending] + size * slopes[pending])[1],
                np.log(self._count) + _integrate(trial)[1] - self._prior_log_masses[pending],
            )
            better = bound(trial, pending, covers) > before[pending]
            taken[pending[better]], log_covers[pending[better]] = size, covers[better]
            pending = pending[~better]
            if not len(pending):
                break
        raised, log_scales = gates + taken[:, None, None] * step, np.log(counts) - log_covers
        raised[:, -1, -1] -= 2 * log_scales
        return raised, taken * slopes.T + log_scales

    def _moments(self, shares: Floats) -> Floats:
        moments = np.empty((len(shares), self._size, self._size))
        packed = shares @ self._products.T
        moments[:, self._rows, self._columns] = moments[:, self._columns, self._rows] = packed
        return moments
