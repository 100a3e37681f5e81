"""A mixture of full Gaussians and plain EM for it: skin colours, p(x), and CEM's rival."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Floats


def normalise_logs(log_weights: Floats) -> tuple[Floats, Floats]:
    """Turn (n, m) logarithms into shares that sum to 1 a row, and (n,) logarithms of the sums."""
    peak = log_weights.max(axis=1, keepdims=True)
    # Without the floor, denormal shares would slow every product that follows.
    shares = np.exp(np.maximum(log_weights - peak, -100.0))
    total = shares.sum(axis=1, keepdims=True)
    return shares / total, (peak + np.log(total))[:, 0]


@dataclass(frozen=True)
class GaussianMixture:
    """p(v) = Σ_m weights_m N(v; means_m, covariances_m), of shapes (m,), (m, d), (m, d, d)."""

    weights: Floats
    means: Floats
    covariances: Floats

    @cached_property
    def _whiteners(self) -> Floats:
        return np.linalg.inv(np.linalg.cholesky(self.covariances)).transpose(0, 2, 1)

    def log_joint(self, points: Floats) -> Floats:
        """(n, m) log p(v, m) for (n, d) points."""
        white = (points - self.means[:, None]) @ self._whiteners
        log_peaks = np.log(np.diagonal(self._whiteners, axis1=1, axis2=2) / np.sqrt(2 * np.pi))
        distances = np.einsum("mnd,mnd->nm", white, white)
        return np.log(self.weights) + log_peaks.sum(axis=1) - distances / 2

    def log_density(self, points: Floats) -> Floats:
        """(n,) log p(v)."""
        return normalise_logs(self.log_joint(points))[1]


def spread_seeds(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draw `count` of the points, with odds in proportion to the distance from those before."""
    seeds = [rng.integers(len(points))]
    squares, nearest = (points**2).sum(axis=1), np.full(len(points), np.inf)
    for level in rng.random(count - 1):
        seed = points[seeds[-1]]
        nearest = np.minimum(nearest, squares - points @ (2 * seed) + seed @ seed)
        odds = np.sqrt(np.maximum(nearest, 1e-24)).cumsum()
        seeds.append(odds.searchsorted(level * odds[-1]))
    return points[seeds]


def fit_gaussians(
    points: Floats, count: int, floor: float, iterations: int = 30, seed: int = 0
) -> GaussianMixture:
    """Maximise Σ log p(v) by EM. `floor` is a variance added to every covariance."""
    seeds = spread_seeds(points, count, np.random.default_rng(seed))
    nearest = np.argmin((seeds**2).sum(axis=1) - 2 * points @ seeds.T, axis=1)
    shares = np.eye(count)[nearest] + 1e-9
    for _ in range(iterations):
        counts = shares.sum(axis=0)
        means = shares.T @ points / counts[:, None]
        offsets = (points - means[:, None]) * np.sqrt(shares / counts).T[:, :, None]
        covariances = offsets.transpose(0, 2, 1) @ offsets + floor * np.eye(points.shape[1])
        mixture = GaussianMixture(counts / counts.sum(), means, covariances)
        shares = normalise_logs(mixture.log_joint(points))[0]
    return mixture
