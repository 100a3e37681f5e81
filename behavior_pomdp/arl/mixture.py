"""The conditional density p(y | x): Gaussian gates that choose among linear experts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers
from behavior_pomdp.gaussians import GaussianMixture, normalise_logs

Reaction = Literal["mean", "likeliest", "sample"]

_NEGLIGIBLE_NATS = 25.0


def with_one(x: Floats) -> Floats:
    """Append a column of ones, which carries offsets through the matrix products."""
    return np.concatenate([x, np.ones((len(x), 1), x.dtype)], axis=1)


def gate_forms(means: Floats, covariances: Floats, masses: Floats) -> Floats:
    """(m, g+1, g+1) matrices Q with exp(−½ ũᵀQũ) = mass · N(u; mean, covariance), ũ = (u, 1)."""
    size = means.shape[1]
    shift = np.concatenate([np.tile(np.eye(size), (len(means), 1, 1)), -means[:, :, None]], axis=2)
    forms = shift.transpose(0, 2, 1) @ np.linalg.solve(covariances, shift)
    forms[:, -1, -1] += np.linalg.slogdet(2 * np.pi * covariances)[1] - 2 * np.log(masses)
    return forms


@dataclass(frozen=True)
class ConditionalMixture:
    """p(y | x) = Σ_m g_m(u) N(y; x̃ᵀ A_m, Ω_m) / Σ_m g_m(u), with x̃ = (x, 1).

    A gate g_m(u) = exp(−½ ũᵀ Q_m ũ) is an unnormalised Gaussian on u, some or all of x.
    """

    gate_inputs: Integers
    """(g,) the columns of x that make u."""
    gates: Floats
    """(m, g+1, g+1) Q."""
    experts: Floats
    """(m, d+1, k) A."""
    noise: Floats
    """(m, k, k) Ω."""

    @classmethod
    def conditioning(cls, joint: GaussianMixture, inputs: int) -> "ConditionalMixture":
        """The p(y | x) of a joint mixture whose first `inputs` dimensions are x."""
        xx, xy = joint.covariances[:, :inputs, :inputs], joint.covariances[:, :inputs, inputs:]
        slopes = np.linalg.solve(xx, xy)
        offsets = joint.means[:, None, inputs:] - joint.means[:, None, :inputs] @ slopes
        return cls(
            np.arange(inputs),
            gate_forms(joint.means[:, :inputs], xx, joint.weights),
            np.concatenate([slopes, offsets], axis=1),
            joint.covariances[:, inputs:, inputs:] - xy.transpose(0, 2, 1) @ slopes,
        )

    @cached_property
    def _noise_roots(self) -> Floats:
        return np.linalg.cholesky(self.noise)

    def log_gates(self, x: Floats) -> Floats:
        """(n, m) log g_m(u) for (n, d) inputs."""
        u = with_one(x[:, self.gate_inputs])
        halves = u @ self.gates.reshape(-1, u.shape[1]).T
        return -0.5 * (halves.reshape(len(u), -1, u.shape[1]) @ u[:, :, None])[:, :, 0]

    def log_joint(self, x: Floats, y: Floats, log_gates: Floats) -> Floats:
        """(n, m) log g_m(u) N(y; x̃ᵀ A_m, Ω_m), or −∞ where that is too small to count.

        Most gates are so far shut that their experts could not matter even with no error. Only
        the others are evaluated.
        """
        whiteners = np.linalg.inv(self._noise_roots).transpose(0, 2, 1)
        # One product a component takes (x̃, y) to its whitened residual.
        maps = np.concatenate([-self.experts @ whiteners, whiteners], axis=1)
        pairs = np.concatenate([with_one(x), y], axis=1)
        widths = np.sqrt(2 * np.pi) * np.diagonal(self._noise_roots, axis1=1, axis2=2)
        ceilings = log_gates.T - np.log(widths).sum(axis=1, keepdims=True)
        joint = np.full(ceilings.shape, -np.inf)

        def evaluate(wanted: Flags) -> None:
            for m, rows in enumerate(map(np.flatnonzero, wanted)):
                residuals = pairs.take(rows, axis=0) @ maps[m]
                joint[m, rows] = ceilings[m, rows] - np.einsum("nk,nk->n", residuals, residuals) / 2

        highest = ceilings == ceilings.max(axis=0)
        evaluate(highest)
        evaluate(~highest & (ceilings > joint.max(axis=0) - _NEGLIGIBLE_NATS))
        return joint.T

    def log_likelihood(self, x: Floats, y: Floats) -> Floats:
        """(n,) log p(y | x)."""
        log_gates = self.log_gates(x)
        return normalise_logs(self.log_joint(x, y, log_gates))[1] - normalise_logs(log_gates)[1]

    def mean(self, x: Floats) -> Floats:
        """(n, k) the expectation Σ_m p(m | x) x̃ᵀ A_m."""
        shares = normalise_logs(self.log_gates(x))[0]
        return np.einsum("nm,mnk->nk", shares, with_one(x) @ self.experts)

    def likeliest(self, x: Floats) -> Floats:
        """(n, k) the mean of the expert with the largest p(m | x)."""
        return self._answers(x, self.log_gates(x).argmax(axis=1))

    def sample(self, x: Floats, rng: np.random.Generator, spread: float = 1.0) -> Floats:
        """(n, k) a draw from p(y | x), with the expert's own noise scaled by `spread`."""
        log_gates = self.log_gates(x)
        chosen = (log_gates + rng.gumbel(size=log_gates.shape)).argmax(axis=1)
        white = rng.standard_normal((len(x), self.noise.shape[1], 1))
        return self._answers(x, chosen) + spread * (self._noise_roots[chosen] @ white)[:, :, 0]

    def _answers(self, x: Floats, chosen: Integers) -> Floats:
        return (with_one(x)[:, None] @ self.experts[chosen])[:, 0]
