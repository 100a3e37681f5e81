"""Optical flow with its uncertainty, reduced to two statistics (equations 5 to 10)."""

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.sampling import gradients, halve, sample, smooth
from behavior_pomdp.vision.zernike import zernike_basis

PATCH = 32
"""Side of the square, in pixels, to which the region is resampled."""
GRID = PATCH // 2
"""Side of the flow field. Each vector comes from a window, so a finer one would add nothing."""

_SIGMA_1 = 0.08
"""σ1, pixels²: how far the flow departs from the brightness constraint."""
_SIGMA_2 = 2.0
"""σ2, grey levels²: noise of the temporal derivative."""
_LEVEL_PRECISION = 0.5
"""pixels⁻²: how firmly a level is held to the flow of the coarser one."""
PROJECTION_NOISE = 0.3
"""Λ_p, pixels²: flow that the basis cannot express."""


class FlowProjector:
    """Holds the products of basis functions, so that J is one matrix product a picture."""

    def __init__(self, order: int) -> None:
        self._basis = zernike_basis(order, GRID).astype(np.float32)
        self._count = self._basis.shape[1]
        pairs = self._basis[:, :, None] * self._basis[:, None, :]
        self._pairs = pairs.reshape(GRID * GRID, -1)

    def project(self, field: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """J = Mᵀ (Λ_p + Λ_v)⁻¹ M, (d, d), and h = Mᵀ (Λ_p + Λ_v)⁻¹ μ_v, (d,), in patch pixels.

        `field` is what `estimate_flow` returns, and `shares` (GRID, GRID) says how many
        independent measurements each of its vectors is worth.
        """
        weights = _weigh(field, shares)
        n = self._count
        xx, xy, yy = (weights[:3] @ self._pairs).reshape(3, n, n)
        precision = np.empty((2 * n, 2 * n))
        precision[:n, :n], precision[n:, n:] = xx, yy
        precision[:n, n:] = precision[n:, :n] = xy
        return precision, (weights[3:] @ self._basis).ravel().astype(np.float64)


def estimate_flow(old: Floats, new: Floats) -> tuple[Floats, float]:
    """Coarse-to-fine gradient flow, after Simoncelli, between two (PATCH, PATCH) patches.

    Returns the (5, GRID, GRID) field, and the share of the patches' squared difference that it
    leaves unexplained. The field holds μ_v (x, y) in patch pixels, then Λ_v⁻¹ (xx, xy, yy).
    Λ_v⁻¹ has no zero-motion prior in it, so a blank patch says nothing rather than "still".
    """
    old_half, new_half = halve(old), halve(new)
    old_quarter, new_quarter = smooth(halve(old_half)), smooth(halve(new_half))
    old_half, new_half = smooth(old_half), smooth(new_half)
    field = np.zeros((5, GRID // 2, GRID // 2), np.float32)
    _refine(old_quarter, new_quarter, field)
    _refine(old_quarter, new_quarter, field)
    field = _doubled(field)
    _refine(old_half, new_half, field)
    _refine(old_half, new_half, field)
    return field, _refine(smooth(old), smooth(new), field)


@kernel
def _doubled(field: Floats) -> Floats:
    """The flow on a grid twice as fine."""
    size = 2 * field.shape[1]
    out = np.zeros((5, size, size), np.float32)
    for k in range(2):
        for y in range(size):
            for x in range(size):
                out[k, y, x] = sample(field[k], x / 2 - 0.25, y / 2 - 0.25)
    return out


@kernel
def _refine(old: Floats, new: Floats, field: Floats) -> float:
    """Warp both pictures half way, and correct `field` by the constraints in each window.

    A constraint ∇f·v + ft = 0 has the weight 1 / (σ1·|∇f|² + σ2). The pictures are as fine as
    the field or twice as fine. Returns the share of their squared difference left by the warp.
    """
    size, grid = new.shape[0], field.shape[1]
    fine = int(size > grid)
    unit = size / PATCH
    before, after = np.empty((size, size), np.float32), np.empty((size, size), np.float32)
    for y in range(size):
        for x in range(size):
            u = 0.5 * unit * field[0, y >> fine, x >> fine]
            v = 0.5 * unit * field[1, y >> fine, x >> fine]
            before[y, x], after[y, x] = sample(old, x - u, y - v), sample(new, x + u, y + v)
    dx, dy = gradients(before, after)
    products = np.zeros((5, grid, grid), np.float32)
    left = whole = 1e-6
    for y in range(size):
        for x in range(size):
            row, column = y >> fine, x >> fine
            fx, fy, ft = dx[y, x], dy[y, x], after[y, x] - before[y, x]
            left += ft * ft
            whole += (new[y, x] - old[y, x]) ** 2
            weight = 1 / ((_SIGMA_1 * (fx * fx + fy * fy) + _SIGMA_2) * (1 + 3 * fine))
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
