"""Feature weights and the priors on Gaussian states (equations 12 and 13)."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.gaussians import Gaussians, Moments


@dataclass(frozen=True)
class StatePrior:
    """μ ~ N(μ*, diag τ²), τ_k² ~ inverse-gamma(a, b) and Σ ~ inverse-Wishart(α, αΣ*)."""

    centre: Floats
    """(d,) μ*."""
    spread: Floats
    """(d, d) Σ*, positive definite, which keeps every covariance so."""
    strength: float
    """α."""
    shape: float
    """a."""
    scale: float
    """b."""

    @property
    def mode(self) -> Floats:
        """(d, d) the most probable covariance, αΣ* / (α + d + 1)."""
        return self.spread * self.strength / (self.strength + len(self.centre) + 1)

    def log_density(self, states: Gaussians, weights: Floats) -> float:
        """Log prior of the states and their (d,) feature weights τ², up to a constant."""
        count, d = states.means.shape
        distances = ((states.means - self.centre) ** 2).sum(axis=0)
        means = -(self.scale + distances / 2) / weights
        means -= (self.shape + 1 + count / 2) * np.log(weights)
        covariances = (self.strength + d + 1) * states.log_determinants
        covariances += self.strength * np.einsum("ij,sij->s", self.spread, states.precisions)
        return float(means.sum() - covariances.sum() / 2)

    def updated(
        self, states: Gaussians, weights: Floats, seen: Moments
    ) -> tuple[Gaussians, Floats]:
        """Maximise the posterior in μ, then τ², then Σ, each given the others.

        μ    = (n Σ⁻¹ + T⁻¹)⁻¹ (Σ⁻¹ Σ_t ξ z̃ + T⁻¹ μ*)
        τ_k² = (2b + Σ_i (μ_ik − μ*_k)²) / (2a + N + 2)
        Σ    = (α Σ* + Σ_t ξ [Σ̃ + (z̃ − μ)(z̃ − μ)ᵀ]) / (n + α + d + 1)
        """
        count, d = states.means.shape
        n = seen.counts[:, None, None]
        pull = states.precisions @ seen.sums[..., None] + (self.centre / weights)[:, None]
        means = np.linalg.solve(n * states.precisions + np.diag(1 / weights), pull)
        distances = ((means[..., 0] - self.centre) ** 2).sum(axis=0)
        weights = (2 * self.scale + distances) / (2 * self.shape + count + 2)
        cross = means * seen.sums[:, None, :]
        scatter = seen.squares - cross - cross.transpose(0, 2, 1)
        scatter += n * means * means.transpose(0, 2, 1)
        covariances = (self.strength * self.spread + scatter) / (n + self.strength + d + 1)
        return Gaussians(means[..., 0], covariances), weights
