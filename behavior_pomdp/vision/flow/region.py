"""What happens in the region: its flow and the shape of what moves, on the Zernike basis."""

from typing import NamedTuple

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.flow.camera import CameraChange
from behavior_pomdp.vision.optical_flow import GRID, PATCH, estimate_flow, project_flow
from behavior_pomdp.vision.sampling import Pyramid, gradients, halve, smooth, warp
from behavior_pomdp.vision.settings import ORIENTATIONS, VisionSettings
from behavior_pomdp.vision.zernike import zernike_basis

SPAN = 20
"""The unit of length, in scene pixels: a quarter of the width of a 4:3 picture."""
_FAINT = 0.3
"""Sum of the movement mask at which speed and pose count half. Below it they fade to 0."""
_STATIC_SHARE = 0.02
"""Weight of flow where nothing moved. It is enough to measure stillness, and too little for
the clutter behind a hand to dilute the hand's motion."""


class Region(NamedTuple):
    """A rectangle, in scene pixels from the centre of the picture."""

    centre: complex
    half_width: float
    half_height: float

    def box(self, rows: int, columns: int) -> Floats:
        """(4,) left, top, right and bottom, as fractions of the picture."""
        x, y = 0.5 + self.centre.real / columns, 0.5 + self.centre.imag / rows
        across, down = self.half_width / columns, self.half_height / rows
        return np.array((x - across, y - down, x + across, y + down))


class Motion(NamedTuple):
    """One region between two pictures. `Features` describes the first three fields."""

    precision: Floats
    information: Floats
    values: Floats
    step: float
    """Mean displacement of what moves, as a share of the region's half-width."""
    unexplained: float
    """Share of the pictures' squared difference that the flow does not account for."""


class RegionMeter:
    """Holds the bases, each (functions, GRID²)."""

    def __init__(self, settings: VisionSettings) -> None:
        self._with_edges = settings.edge_order is not None
        self._flow_basis, self._pose_basis, self._edge_basis = (
            np.ascontiguousarray(zernike_basis(order, GRID).T, np.float32)
            for order in (settings.flow_order, settings.pose_order, settings.edge_order or 0)
        )

    def measure(
        self,
        old: Pyramid,
        new: Pyramid,
        moved: Floats,
        region: Region,
        camera: CameraChange,
        interval: float,
    ) -> Motion:
        """Resample the region to PATCH × PATCH, without the camera's change, and measure it."""
        centre, across = region.centre, complex(2 * region.half_width / PATCH)
        down = 2j * region.half_height / PATCH
        level = 2.0 if across.real < 1 else 1.0
        before, after = (old.detail, new.detail) if level == 2 else (old.scene, new.scene)
        before, after, mask = _patches(before, after, moved, level, centre, across, down, *camera)
        field, unexplained = estimate_flow(before, after, mask)
        pixels = interval * SPAN / across.real  # moved in this interval, at a span a second
        precision, information, values, step = _motion(
            field, mask, self._flow_basis, self._pose_basis, pixels
        )
        if self._with_edges:
            values = np.concatenate([values, _edges(after, self._edge_basis)])
        return Motion(precision, information, values, step, unexplained)


@kernel
def _patches(
    old: Floats,
    new: Floats,
    moved: Floats,
    level: float,
    centre: complex,
    across: complex,
    down: complex,
    zoom: complex,
    shift: complex,
    gain: float,
    bias: float,
) -> tuple[Floats, Floats, Floats]:
    """The old patch as the camera would show it now, the new one, and the (GRID, GRID) mask.

    The pictures have `level` pixels to a scene pixel.
    """
    side, scale = np.int64(PATCH), level * zoom
    shape = side, side
    before = warp(old, scale * centre + level * shift, scale * across, scale * down, shape)
    for y in range(PATCH):
        for x in range(PATCH):
            before[y, x] = np.float32(gain) * before[y, x] + np.float32(bias)
    after = warp(new, level * centre, level * across, level * down, shape)
    return before, after, smooth(halve(warp(moved, centre, across, down, shape)))


@kernel
def _motion(
    field: Floats, mask: Floats, flow_basis: Floats, pose_basis: Floats, pixels: float
) -> tuple[Floats, Floats, Floats, float]:
    mass = travelled = np.float32(0)
    for y in range(GRID):
        for x in range(GRID):
            mass += mask[y, x]
            travelled += mask[y, x] * np.sqrt(field[0, y, x] ** 2 + field[1, y, x] ** 2)
    shares = np.empty((GRID, GRID), np.float32)
    for y in range(GRID):
        for x in range(GRID):
            shares[y, x] = (mask[y, x] + _STATIC_SHARE) / (mass + _STATIC_SHARE * GRID**2)
    precision, information = project_flow(field, shares, flow_basis)
    for i in range(len(information)):
        information[i] *= pixels
        for j in range(len(information)):
            precision[i, j] *= pixels**2
    pose = np.empty(len(pose_basis))
    for i in range(len(pose)):
        total = np.float32(0)
        for k in range(GRID * GRID):
            total += mask.flat[k] * pose_basis[i, k]
        pose[i] = total / (mass + _FAINT)
    step = float(travelled) / (float(mass) + _FAINT) / (PATCH / 2)
    return precision, information, pose, step


@kernel
def _edges(patch: Floats, basis: Floats) -> Floats:
    """(ORIENTATIONS · functions,) where the patch's edges of each direction lie."""
    dx, dy = gradients(patch, patch)
    maps = np.zeros((ORIENTATIONS, GRID * GRID), np.float32)
    for y in range(PATCH):
        for x in range(PATCH):
            a, b = dx[y, x], dy[y, x]
            squared = a * a + b * b
            strength = np.float32(1) / (squared + np.float32(50))
            cosine, sine = (a * a - b * b) * strength, 2 * a * b * strength
            cell = (y >> 1) * GRID + (x >> 1)
            maps[0 if cosine > 0 else 2, cell] += abs(cosine)
            maps[1 if sine > 0 else 3, cell] += abs(sine)
    out = np.zeros(ORIENTATIONS * len(basis))
    for i in range(len(out)):
        for k in range(GRID * GRID):
            out[i] += maps[i // len(basis), k] * basis[i % len(basis), k]
    return out * ORIENTATIONS / (out[:: len(basis)].sum() + 4)
