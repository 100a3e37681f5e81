"""Which pixels moved, once the camera's part is taken out."""

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.sampling import carry, gradients

_NOISE = 2.5
"""Change of a scene pixel, grey levels, that sensor noise and compression can cause."""
_SLIP = 0.1
"""Displacement, scene pixels, that is no movement even before a camera that stands."""
_PARALLAX = 0.15
"""Share of the camera's displacement by which near and far things may differ."""
_FIXED = 5.0
"""How many times smaller a change must be without the camera's motion, for it to count instead."""
_CONTRAST = 5.0
"""Change, grey levels, that counts half on a surface without texture."""


@kernel
def movement_map(
    old: Floats, new: Floats, zoom: complex, shift: complex, gain: float, bias: float
) -> tuple[Floats, float]:
    """How surely each scene pixel moved, from 0 to 1, and the share of them that clearly did.

    The last four arguments are a `CameraChange`. m = (e / (e + contrast + |∇f|))², where e is the
    change beyond noise and slip, so that strong and faint edges count alike.
    """
    rows, columns = new.shape
    carried = carry(old, zoom, shift)
    dx, dy = gradients(carried, new)
    moved = np.zeros((rows, columns), np.float32)
    reach = abs(shift) + abs(zoom - 1) * columns / 2
    # What has just come into the picture has nothing to be compared with.
    margin = 1 + int(min(reach + 0.9, min(rows, columns) / 4))
    slip = np.float32(_SLIP + _PARALLAX * reach)
    noise = np.float32(_NOISE + 40 * abs(gain - 1) + 0.2 * abs(bias))
    scale, offset, zero = np.float32(gain), np.float32(bias), np.float32(0)
    clear = 0
    for y in range(margin, rows - margin):
        for x in range(margin, columns - margin):
            column = np.uint32(x)
            here = new[y, column] - offset
            change = abs(here - scale * carried[y, column])
            # Black bars and parts of the robot keep their place when the camera moves. The test is
            # strict, because an arm that moves against a turn almost keeps its place too.
            change = min(change, np.float32(_FIXED) * abs(here - scale * old[y, column]))
            slope = abs(dx[y, column]) + abs(dy[y, column])
            excess = max(change - noise - slip * slope, zero)
            sure = excess / (excess + np.float32(_CONTRAST) + slope)
            moved[y, column] = sure * sure
            clear += sure * sure > np.float32(0.1)
    return moved, clear / moved.size
