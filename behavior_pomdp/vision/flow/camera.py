"""The camera's own part in the change between two pictures: its motion and its exposure."""

from typing import NamedTuple

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.sampling import Pyramid, carry, gradients, halve

CELLS = 7
"""The picture is judged in CELLS × CELLS parts, each of which has one vote."""
_TEXTURE = 2.0
"""Mean squared gradient, (grey levels a pixel)², from which a cell can show motion."""
_STILL = 0.04
"""Displacement, scene pixels, under which a cell stands still."""


class CameraChange(NamedTuple):
    """new(p) ≈ gain · old(zoom · p + shift) + bias, on the background."""

    zoom: complex = 1 + 0j
    """Scale and rotation."""
    shift: complex = 0j
    """Scene pixels."""
    gain: float = 1.0
    bias: float = 0.0

    @property
    def moved(self) -> bool:
        """False for a camera that stands."""
        return self.zoom != 1 or self.shift != 0


def measure_camera(old: Pyramid, new: Pyramid) -> tuple[CameraChange, bool]:
    """Fit the change, and say whether the new picture has a textured background.

    Only texture spread over the picture counts as background. A lone hand on a plain ground
    would otherwise pass for the camera, and its gesture would be taken out.
    """
    zoom, shift, gain, bias, textured = _measure(*old[1:], *new[1:])
    return CameraChange(zoom, shift, gain, bias), textured


@kernel
def _measure(
    old: Floats,
    old_coarse: Floats,
    old_coarsest: Floats,
    new: Floats,
    new_coarse: Floats,
    new_coarsest: Floats,
) -> tuple[complex, complex, float, float, bool]:
    gain, bias = _fit_exposure(old_coarsest, new_coarsest)
    textured, still = _judge_cells(_cell_sums(old, new, gain, bias))
    textured_cells, in_room = _spread(textured)
    still_cells, stands = _spread(still)
    standing = 1 + 0j, 0j, gain, bias, in_room
    if not in_room or (stands and 2 * still_cells > textured_cells):
        return standing

    zoom, shift = 1 + 0j, 0j
    for attempt in range(3):
        level = 0.5 if attempt else 0.25
        before = carry(old_coarse if attempt else old_coarsest, zoom, shift * level)
        after = new_coarse if attempt else new_coarsest
        if attempt == 2:
            # Pictures that are out of line look as if contrast had fallen, so fit it again.
            gain, bias = _fit_exposure(halve(before), new_coarsest)
        cells = _cell_sums(before, after, gain, bias)
        growth, step, agreeing = _fit_similarity(cells, len(after), after.shape[1], attempt > 0)
        zoom, shift = zoom * (1 + growth), shift + zoom * step * (1 / level)
    agreeing_cells, convincing = _spread(agreeing)
    # A fit with little support must at least be in a picture that is textured nearly all over.
    if convincing or (textured_cells > 0.65 * CELLS**2 and agreeing_cells > still_cells):
        return zoom, shift, gain, bias, in_room
    return standing


@kernel
def _fit_exposure(old: Floats, new: Floats) -> tuple[float, float]:
    """Robust line new = gain · old + bias, by reweighting with a narrowing Cauchy loss."""
    gain, bias, unchanged = 1.0, 0.0, 0
    for y in range(old.shape[0]):
        for x in range(old.shape[1]):
            unchanged += abs(new[y, x] - old[y, x]) < 0.5
    # A bright hand on a plain ground would tilt the line, though the ground shows no change.
    if 2 * unchanged > old.size:
        return gain, bias
    for scale in (64.0, 16.0, 8.0, 4.0, 2.0, 1.0, 1.0):
        n = sx = sy = sxx = sxy = 0.0
        for y in range(old.shape[0]):
            for x in range(old.shape[1]):
                before, after = old[y, x], new[y, x]
                weight = 1 / (1 + ((after - gain * before - bias) / scale) ** 2)
                n += weight
                sx += weight * before
                sy += weight * after
                sxx += weight * before * before
                sxy += weight * before * after
        # The ridge holds the gain at 1 in a picture of one grey.
        ridge = 4.0 * n
        gain = (sxy - sx * sy / n + ridge) / (sxx - sx * sx / n + ridge)
        gain = min(max(gain, 0.4), 2.5)
        bias = (sy - gain * sx) / n
    return gain, bias


@kernel
def _cell_sums(old: Floats, new: Floats, gain: float, bias: float) -> Floats:
    """(CELLS, CELLS, 6) means of fx², fx·fy, fy², fx·ft, fy·ft and ft² in each cell."""
    rows, columns = new.shape
    dx, dy = gradients(old, new)
    cells = np.zeros((CELLS, CELLS, 6))
    products = np.empty((6, columns), np.float32)
    for row in range(CELLS):
        top, bottom = row * rows // CELLS, (row + 1) * rows // CELLS
        products.fill(0)
        for y in range(top, bottom):
            for x in range(columns):
                fx, fy = dx[y, x], dy[y, x]
                ft = new[y, x] - np.float32(gain) * old[y, x] - np.float32(bias)
                products[0, x] += fx * fx
                products[1, x] += fx * fy
                products[2, x] += fy * fy
                products[3, x] += fx * ft
                products[4, x] += fy * ft
                products[5, x] += ft * ft
        for column in range(CELLS):
            left, right = column * columns // CELLS, (column + 1) * columns // CELLS
            share = 1 / max((bottom - top) * (right - left), 1)
            for k in range(6):
                for x in range(left, right):
                    cells[row, column, k] += share * products[k, x]
    return cells


@kernel
def _judge_cells(cells: Floats) -> tuple[Floats, Floats]:
    """Two (CELLS, CELLS) maps of 0 and 1: cells with texture, and those of them that stand."""
    textured, still = np.zeros((CELLS, CELLS)), np.zeros((CELLS, CELLS))
    for row in range(CELLS):
        for column in range(CELLS):
            c = cells[row, column]
            texture = c[0] + c[2]
            if texture > _TEXTURE:
                textured[row, column] = 1
                still[row, column] = c[3] ** 2 + c[4] ** 2 < (_STILL * texture) ** 2
    return textured, still


@kernel
def _spread(chosen: Floats) -> tuple[float, bool]:
    """How many cells are chosen, and whether they lie on both sides, as only a background does."""
    count = left = right = 0.0
    for row in range(CELLS):
        for column in range(CELLS):
            count += chosen[row, column]
        # Hands and bodies reach in from below, so the bottom row does not count.
        if row < CELLS - 1:
            left += chosen[row, 0] + chosen[row, 1]
            right += chosen[row, CELLS - 1] + chosen[row, CELLS - 2]
    return count, min(left, right) >= 4 and left + right >= 13


@kernel
def _fit_similarity(
    cells: Floats, rows: int, columns: int, may_zoom: bool
) -> tuple[complex, complex, Floats]:
    """The displacement u(p) = zoom·p + shift that most cells agree with, and which do.

    A cell's error is the mean of (ft − ∇f·u)² over its texture, in pixels². The loss narrows
    from round to round, and each round is a few Gauss-Seidel sweeps on four unknowns.
    """
    theta = np.zeros(4)
    agreeing = np.zeros((CELLS, CELLS))
    normal, target = np.empty((4, 4)), np.empty(4)
    along_x, along_y = np.zeros(4), np.zeros(4)
    along_x[0] = along_y[1] = 1.0
    for scale in (0.8, 0.25, 0.1, 0.05):
        normal.fill(0)
        target.fill(0)
        for row in range(CELLS):
            y = ((row + 0.5) / CELLS - 0.5) * rows
            for column in range(CELLS):
                x = ((column + 0.5) / CELLS - 0.5) * columns
                xx, xy, yy, xt, yt, tt = cells[row, column]
                u = theta[0] + theta[2] * x - theta[3] * y
                v = theta[1] + theta[2] * y + theta[3] * x
                texture = xx + yy + 2 * _TEXTURE
                error = tt - 2 * (xt * u + yt * v) + xx * u * u + 2 * xy * u * v + yy * v * v
                error /= texture
                agreeing[row, column] = xx + yy > _TEXTURE and error < 0.04
                weight = 1 / (texture * (1 + error / scale**2) ** 2)
                along_x[2], along_x[3], along_y[2], along_y[3] = x, -y, y, x
                for i in range(4):
                    target[i] += weight * (along_x[i] * xt + along_y[i] * yt)
                    pull_x = weight * (along_x[i] * xx + along_y[i] * xy)
                    pull_y = weight * (along_x[i] * xy + along_y[i] * yy)
                    for j in range(4):
                        normal[i, j] += pull_x * along_x[j] + pull_y * along_y[j]
        for _ in range(12):
            for i in range(4 if may_zoom else 2):
                rest = target[i]
                for j in range(4):
                    rest -= normal[i, j] * theta[j]
                theta[i] += rest / (normal[i, i] + 1e-6)
    return complex(theta[2], theta[3]), complex(theta[0], theta[1]), agreeing
