"""Gaussian states, for exact and for uncertain observations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.compiled import kernel

_LANES = 32
"""Matrices that are factorised side by side, so that the loops vectorise."""
_NEGLIGIBLE = 1e-7
"""Responsibility under which a tick is left out of a state's statistics."""


@dataclass(frozen=True)
class Moments:
    """Responsibility-weighted sums of z̃ and of Σ̃ + z̃z̃ᵀ, for each state."""

    counts: Floats
    """(states,)."""
    sums: Floats
    """(states, d)."""
    squares: Floats
    """(states, d, d)."""


@dataclass(frozen=True)
class Gaussians:
    """N(z; μ_i, Σ_i) for each state i."""

    means: Floats
    """(states, d)."""
    covariances: Floats
    """(states, d, d)."""

    @classmethod
    def joined(cls, parts: Sequence["Gaussians"]) -> "Gaussians":
        """The states of all the parts, in order."""
        means = np.concatenate([part.means for part in parts])
        return cls(means, np.concatenate([part.covariances for part in parts]))

    @cached_property
    def _whiteners(self) -> Floats:
        """(states, d, d) L⁻¹, where Σ = L Lᵀ."""
        return np.linalg.inv(np.linalg.cholesky(self.covariances))

    @cached_property
    def precisions(self) -> Floats:
        """(states, d, d) Σ⁻¹."""
        return np.ascontiguousarray(self._whiteners.transpose(0, 2, 1) @ self._whiteners)

    @cached_property
    def log_determinants(self) -> Floats:
        """(states,) log|Σ|."""
        return np.asarray(-2 * np.log(np.einsum("sii->si", self._whiteners)).sum(axis=1))

    @cached_property
    def _pulls(self) -> Floats:
        """(states, d) Σ⁻¹μ."""
        return np.asarray(np.einsum("sij,sj->si", self.precisions, self.means))

    @cached_property
    def _offsets(self) -> Floats:
        """(states,) −½ log|Σ| − ½ μᵀΣ⁻¹μ."""
        return np.asarray(-0.5 * (self.log_determinants + (self._pulls * self.means).sum(axis=1)))

    @cached_property
    def _coefficients(self) -> Floats:
        """(states, terms): the log density is linear in `quadratic_terms`."""
        rows, columns = np.tril_indices(self.means.shape[1])
        squares = self.precisions[:, rows, columns] * np.where(rows == columns, -0.5, -1.0)
        return np.column_stack([self._offsets, self._pulls, squares])

    def log_density(self, terms: Floats) -> Floats:
        """(T, states) log N(z; μ, Σ) + d/2·log 2π, given `quadratic_terms` of exact z."""
        return terms @ self._coefficients.T

    def moments(self, terms: Floats, responsibilities: Floats) -> Moments:
        """The statistics of exact z, under (T, states) responsibilities."""
        states, d = self.means.shape
        totals = responsibilities.T @ terms
        rows, columns = np.tril_indices(d)
        squares = np.empty((states, d, d))
        squares[:, rows, columns] = squares[:, columns, rows] = totals[:, d + 1 :]
        return Moments(totals[:, 0], totals[:, 1 : d + 1], squares)

    def log_evidence(self, precision: Floats, information: Floats) -> Floats:
        """(T, states) log ∫ exp(hᵀz − ½ zᵀJz) N(z; μ, Σ) dz, for (T, d, d) J and (T, d) h.

        That is N(J⁻¹h; μ, Σ + J⁻¹) up to a factor that all states share, but J may be singular:
        −½ log|Σ| − ½ μᵀΣ⁻¹μ − ½ log|Σ⁻¹ + J| + ½ (Σ⁻¹μ + h)ᵀ (Σ⁻¹ + J)⁻¹ (Σ⁻¹μ + h).
        """
        return _evidence(precision, information, self.precisions, self._pulls) + self._offsets

    def posterior_moments(
        self, precision: Floats, information: Floats, responsibilities: Floats
    ) -> Moments:
        """The statistics of uncertain z, with Σ̃ = (Σ⁻¹ + J)⁻¹ and z̃ = Σ̃ (Σ⁻¹μ + h)."""
        states, d = self.means.shape
        totals = np.zeros((states, d + 1, d + 1))
        for state in range(states):
            weights = np.ascontiguousarray(responsibilities[:, state])
            used = np.flatnonzero(weights > _NEGLIGIBLE)
            own = self.precisions[state], self._pulls[state]
            _add_posteriors(precision, information, *own, used, weights, totals[state])
        return Moments(totals[:, d, d], totals[:, d, :d], totals[:, :d, :d])


@kernel
def quadratic_terms(points: Floats) -> Floats:
    """(T, 1 + d + d(d+1)/2): 1, z, and z_i·z_j for j ≤ i.

    They do not change during EM, so each E-step and each M-step is one matrix product.
    """
    count, d = points.shape
    terms = np.empty((count, 1 + d + d * (d + 1) // 2))
    for t in range(count):
        terms[t, 0], k = 1.0, d + 1
        for i in range(d):
            terms[t, i + 1] = points[t, i]
            for j in range(i + 1):
                terms[t, k + j] = points[t, i] * points[t, j]
            k += i + 1
    return terms


@kernel
def _load(
    work: Floats, lane: int, precision: Floats, information: Floats, own: Floats, pull: Floats
) -> None:
    """Put the lower triangle of [[A, b], [bᵀ, 0]] in one lane; A = Σ⁻¹ + J, b = Σ⁻¹μ + h."""
    d = len(pull)
    for i in range(d):
        for j in range(i + 1):
            work[i, j, lane] = own[i, j] + precision[i, j]
        work[d, i, lane] = pull[i] + information[i]
    work[d, d, lane] = 0.0


@kernel
def _sweep(work: Floats, lanes: int, invert: np.bool_) -> Floats:
    """Eliminate A in each lane and return |A|. The corner becomes −bᵀA⁻¹b.

    With `invert`, this is the full sweep operator: A becomes −A⁻¹, and b becomes A⁻¹b. It is a
    NumPy Boolean because numba would compile once for each Python literal.
    """
    d = work.shape[0] - 1
    determinants = np.ones(lanes)
    pivot, column = np.empty(_LANES), np.empty((d + 1, _LANES))
    for k in range(d):
        first = 0 if invert else k + 1
        for b in range(lanes):
            determinants[b] *= work[k, k, b]
            pivot[b] = 1 / work[k, k, b]
        for i in range(first, d + 1):
            source = work[max(i, k), min(i, k)]
            for b in range(lanes):
                column[i, b] = source[b]
        for i in range(first, d + 1):
            for j in range(first, i + 1):
                for b in range(_LANES):
                    work[i, j, b] -= column[i, b] * column[j, b] * pivot[b]
        if invert:
            for i in range(d + 1):
                target = work[max(i, k), min(i, k)]
                for b in range(lanes):
                    target[b] = -pivot[b] if i == k else column[i, b] * pivot[b]
    return determinants


@kernel
def _evidence(precision: Floats, information: Floats, owns: Floats, pulls: Floats) -> Floats:
    """(T, states) −½ log|A| + ½ bᵀA⁻¹b."""
    states, d = pulls.shape
    out = np.empty(len(precision) * states)
    work = np.zeros((d + 1, d + 1, _LANES))
    for start in range(0, len(out), _LANES):
        lanes = min(_LANES, len(out) - start)
        for b in range(lanes):
            t, s = divmod(start + b, states)
            _load(work, b, precision[t], information[t], owns[s], pulls[s])
        determinants = _sweep(work, lanes, np.bool_(False))
        for b in range(lanes):
            out[start + b] = -0.5 * (np.log(determinants[b]) + work[d, d, b])
    return out.reshape(len(precision), states)


@kernel
def _add_posteriors(
    precision: Floats,
    information: Floats,
    own: Floats,
    pull: Floats,
    used: Integers,
    weights: Floats,
    totals: Floats,
) -> None:
    """Add ξ·[[Σ̃ + z̃z̃ᵀ, ·], [z̃ᵀ, 1]] of each tick in `used` to `totals`."""
    d = len(pull)
    work = np.zeros((d + 1, d + 1, _LANES))
    shares = np.empty(_LANES)
    for start in range(0, len(used), _LANES):
        lanes = min(_LANES, len(used) - start)
        for b in range(lanes):
            t = used[start + b]
            shares[b] = weights[t]
            totals[d, d] += weights[t]
            _load(work, b, precision[t], information[t], own, pull)
        _sweep(work, lanes, np.bool_(True))
        for i in range(d):
            for b in range(lanes):
                totals[d, i] += shares[b] * work[d, i, b]
            for j in range(i + 1):
                total = 0.0
                for b in range(lanes):
                    total += shares[b] * (work[d, i, b] * work[d, j, b] - work[i, j, b])
                totals[i, j] += total
                totals[j, i] = totals[i, j]
