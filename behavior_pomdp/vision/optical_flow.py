"""Optical flow with its uncertainty, reduced to two statistics (equations 5 to 10)."""

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.sampling import gradients, halve, sample, smooth, warp

PATCH = 32
"""Side of the square, in pixels, to which the region is resampled."""
GRID = PATCH // 2
"""Side of the flow field. Each vector comes from a window, so a finer one would add nothing."""

_SIGMA_1 = 0.08
"""σ1, pixels²: how far the flow departs from the brightness constraint."""
_SIGMA_2 = 2.0
"""σ2, grey levels²: noise of the temporal derivative."""
_STATIC_VOTE = 0.18
_MOVING_VOTE = 2.0
_LEVEL_PRECISION = 0.5
"""pixels⁻²: how firmly a level is held to the flow of the coarser one."""
PROJECTION_NOISE = 0.3
"""Λ_p, pixels²: flow that the basis cannot express."""


@kernel
def estimate_flow(old: Floats, new: Floats, mask: Floats) -> tuple[Floats, float]:
    """Coarse-to-fine gradient flow, after Simoncelli, between two (PATCH, PATCH) patches.

    Constraints count most where the (GRID, GRID) movement `mask` is greatest, or the clutter
    round a thin arm would hold its flow back.

    Returns the (5, GRID, GRID) field, and the share of the patches' squared difference that it
    leaves unexplained. The field holds μ_v (x, y) in patch pixels, then Λ_v⁻¹ (xx, xy, yy).
    Λ_v⁻¹ has no zero-motion prior in it, so a blank patch says nothing rather than "still".
    """
    old_half, new_half = halve(old), halve(new)
    old_quarter, new_quarter = smooth(halve(old_half)), smooth(halve(new_half))
    old_half, new_half = smooth(old_half), smooth(new_half)
    field = np.zeros((5, GRID // 2, GRID // 2), np.float32)
    votes = _votes(mask)
    coarse_votes = smooth(halve(votes))
    for _ in range(2):
        _refine(old_quarter, new_quarter, coarse_votes, field)
    field = _doubled(field)
    for _ in range(2):
        _refine(old_half, new_half, votes, field)
    return field, _refine(smooth(old), smooth(new), votes, field)


@kernel
def _votes(mask: Floats) -> Floats:
    top = np.float32(1e-6)
    for value in mask.flat:
        top = max(top, value)
    votes = np.empty((GRID, GRID), np.float32)
    for y in range(GRID):
        for x in range(GRID):
            votes[y, x] = _STATIC_VOTE + (_MOVING_VOTE - _STATIC_VOTE) * mask[y, x] / top
    return votes


@kernel
def _doubled(field: Floats) -> Floats:
    """The flow on a grid twice as fine."""
    out = np.zeros((5, GRID, GRID), np.float32)
    for k in range(2):
        fine = warp(field[k], 0j, 0.5 + 0j, 0.5j, out[k].shape)
        for y in range(GRID):
            for x in range(GRID):
                out[k, y, x] = fine[y, x]
    return out


@kernel
def _refine(old: Floats, new: Floats, votes: Floats, field: Floats) -> float:
    """Warp both pictures half way, and correct `field` by the constraints in each window.

    A constraint ∇f·v + ft = 0 has the weight vote / (σ1·|∇f|² + σ2). The pictures are as fine
    as the field and the votes, or twice as fine. Returns the share of their squared difference
    that the warp leaves.
    """
    size, grid = new.shape[0], field.shape[1]
    fine = int(size > grid)
    unit = size / PATCH
    places, half = np.empty((4, size, size), np.float32), np.float32(0.5 * unit)
    for y in range(size):
        for x in range(size):
            u, v = half * field[0, y >> fine, x >> fine], half * field[1, y >> fine, x >> fine]
            places[0, y, x], places[1, y, x] = np.float32(x) - u, np.float32(y) - v
            places[2, y, x], places[3, y, x] = np.float32(x) + u, np.float32(y) + v
    before, after = sample(old, places[0], places[1]), sample(new, places[2], places[3])
    dx, dy = gradients(before, after)
    products = np.zeros((5, grid, grid), np.float32)
    left = whole = 1e-6
    for y in range(size):
        for x in range(size):
            row, column = y >> fine, x >> fine
            fx, fy, ft = dx[y, x], dy[y, x], after[y, x] - before[y, x]
            left += ft * ft
            whole += (new[y, x] - old[y, x]) ** 2
            noise = _SIGMA_1 * (fx * fx + fy * fy) + _SIGMA_2
            weight = votes[row, column] / (noise * (1 + 3 * fine))
            # The constraint is on the whole flow, so that neighbours with other warps can add up.
            along = unit * (fx * field[0, row, column] + fy * field[1, row, column]) - ft
            products[0, row, column] += weight * fx * along
            products[1, row, column] += weight * fy * along
            products[2, row, column] += weight * fx * fx
            products[3, row, column] += weight * fx * fy
            products[4, row, column] += weight * fy * fy
    bx, by = smooth(products[0]), smooth(products[1])
    xx, xy, yy = smooth(products[2]), smooth(products[3]), smooth(products[4])
    for y in range(grid):
        for x in range(grid):
            a, b, c = xx[y, x] + _LEVEL_PRECISION, xy[y, x], yy[y, x] + _LEVEL_PRECISION
            p = bx[y, x] + _LEVEL_PRECISION * unit * field[0, y, x]
            q = by[y, x] + _LEVEL_PRECISION * unit * field[1, y, x]
            scale = 1 / ((a * c - b * b) * unit)
            field[0, y, x], field[1, y, x] = scale * (c * p - b * q), scale * (a * q - b * p)
            field[2, y, x], field[3, y, x], field[4, y, x] = xx[y, x], b, yy[y, x]
    return left / whole


@kernel
def project_flow(field: Floats, shares: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """J = Mᵀ (Λ_p + Λ_v)⁻¹ M, (d, d), and h = Mᵀ (Λ_p + Λ_v)⁻¹ μ_v, (d,), in patch pixels.

    `field` is what `estimate_flow` returns, `shares` (GRID, GRID) says how many independent
    measurements each of its vectors is worth, and `basis` is (d / 2, GRID²).
    """
    weights, n = _weigh(field, shares), len(basis)
    precision, information = np.empty((2 * n, 2 * n)), np.empty(2 * n)
    for i in range(2 * n):
        first, total = basis[i % n], np.float32(0)
        for k in range(GRID * GRID):
            total += weights[3 + i // n, k] * first[k]
        information[i] = total
        for j in range(i + 1):
            second, weight, total = basis[j % n], weights[i // n + j // n], np.float32(0)
            for k in range(GRID * GRID):
                total += weight[k] * first[k] * second[k]
            precision[i, j] = precision[j, i] = total
    return precision, information


@kernel
def _weigh(field: Floats, shares: Floats) -> Floats:
    """(5, GRID²): W = share · (Λ_p + Λ_v)⁻¹ as xx, xy, yy, then W μ_v as x, y.

    With G = Λ_v⁻¹, which may be singular, (Λ_p + Λ_v)⁻¹ = (I + Λ_p G)⁻¹ G.
    """
    out = np.empty((5, GRID * GRID), np.float32)
    for y in range(GRID):
        for x in range(GRID):
            a, b, c = field[2, y, x], field[3, y, x], field[4, y, x]
            both = PROJECTION_NOISE * max(a * c - b * b, 0.0)
            scale = shares[y, x] / (1 + PROJECTION_NOISE * (a + c + both))
            xx, xy, yy = scale * (a + both), scale * b, scale * (c + both)
            i = y * GRID + x
            out[0, i], out[1, i], out[2, i] = xx, xy, yy
            out[3, i] = xx * field[0, y, x] + xy * field[1, y, x]
            out[4, i] = xy * field[0, y, x] + yy * field[1, y, x]
    return out
