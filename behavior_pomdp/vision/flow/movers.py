"""Separate moving things in a movement map, and the region round one of them."""

from typing import NamedTuple

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.sampling import carry, halve

_MOVING = 0.02
"""Value of a coarse movement map from which a pixel belongs to a mover."""
_ON_TRAIL = 0.1
_PERSON_HEIGHT = 0.35
"""Share of the picture's height."""
_ON_OPERATOR, _ON_STRANGER, _AT_SIDE, _HEIGHT, _DISTANCE = range(5)
"""Columns of the table of movers."""


class Disc(NamedTuple):
    """A place and a radius, in scene pixels from the centre of the picture."""

    centre: complex
    radius: float


@kernel
def extent(activity: Floats) -> tuple[complex, float, float]:
    """The centroid and the root mean square radius of a coarse map, and the map's sum."""
    rows, columns = activity.shape
    mass, sx, sy, squares = 1e-12, 0.0, 0.0, 0.0
    for row in range(rows):
        y = row - (rows - 1) / 2
        for column in range(columns):
            x, value = column - (columns - 1) / 2, activity[row, column]
            mass += value
            sx += value * x
            sy += value * y
            squares += value * (x * x + y * y)
    variance = max(squares / mass - (sx * sx + sy * sy) / mass**2, 0.0)
    return complex(2 * sx / mass, 2 * sy / mass), 2 * np.sqrt(variance), mass


@kernel
def faded(trail: Floats, decay: float, zoom: complex, shift: complex) -> Floats:
    """A coarse map times `decay`, where the camera's motion takes it. `trail` is used up."""
    out = carry(trail, zoom, 0.5 * shift)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] *= np.float32(decay)
    return out


@kernel
def share_out(
    moved: Floats,
    operator: Floats,
    strangers: Floats,
    home: complex,
    near: float,
    reach: float,
    guarded: bool,
) -> tuple[Floats, Floats, float, bool]:
    """Add each mover of a scene-level map to the coarse trail of the operator or of strangers.

    A mover is a stranger's if it is on their trail, or is new, at a side, and not `near` to `home`.
    One that is new and further than `reach` from `home` is nobody's. Unless `guarded`, all are the
    operator's. Returns the operator's part at both levels, the sum of the strangers' part, and
    whether one of the operator's movers is at a side and as tall as a person.
    """
    coarse = halve(moved)
    labels, table = _find_movers(coarse, operator, strangers, home)
    own, own_coarse = np.zeros(moved.shape, np.float32), np.zeros(coarse.shape, np.float32)
    strange, leaving = 0.0, False
    for y in range(coarse.shape[0]):
        for x in range(coarse.shape[1]):
            mover = labels[y, x]
            if mover < 0:
                continue
            new, at_side = table[mover, _ON_OPERATOR] <= _ON_TRAIL, table[mover, _AT_SIDE] > 0
            entering = new and at_side and table[mover, _DISTANCE] >= near
            if guarded and (table[mover, _ON_STRANGER] > _ON_TRAIL or entering):
                strangers[y, x] += coarse[y, x]
                strange += coarse[y, x]
            elif not (guarded and new and table[mover, _DISTANCE] > reach):
                operator[y, x] += coarse[y, x]
                own_coarse[y, x] = coarse[y, x]
                leaving |= at_side and table[mover, _HEIGHT] > _PERSON_HEIGHT
                for j in range(2 * y, 2 * y + 2):
                    for i in range(2 * x, 2 * x + 2):
                        own[j, i] = moved[j, i]
    return own, own_coarse, strange, leaving


@kernel
def _find_movers(
    moved: Floats, operator: Floats, strangers: Floats, home: complex
) -> tuple[Integers, Floats]:
    """Label the connected parts of a coarse movement map, bridging gaps of one pixel.

    Returns the labels (−1 where nothing moves) and a (movers, 5) table: each part's
    overlap with the two trails, whether it touches the left or right side, its height as a
    share of the picture, and its least distance from `home` in scene pixels.
    """
    rows, columns = moved.shape
    labels = np.full((rows, columns), -1, np.int32)
    table = np.zeros(((rows // 3 + 1) * (columns // 3 + 1), 5))
    stack = np.empty(rows * columns, np.int32)
    count = 0
    for seed in range(rows * columns):
        if moved.flat[seed] < _MOVING or labels.flat[seed] >= 0:
            continue
        y, x = divmod(seed, columns)
        labels[y, x], stack[0], depth = count, seed, 1
        top, bottom, nearest, row = y, y, 1e18, table[count]
        while depth:
            depth -= 1
            y, x = divmod(stack[depth], columns)
            row[_AT_SIDE] = max(row[_AT_SIDE], x <= 1 or x >= columns - 2)
            top, bottom = min(top, y), max(bottom, y)
            across, down = 2 * x - columns + 1 - home.real, 2 * y - rows + 1 - home.imag
            nearest = min(nearest, across * across + down * down)
            for j in range(max(y - 2, 0), min(y + 3, rows)):
                for i in range(max(x - 2, 0), min(x + 3, columns)):
                    row[_ON_OPERATOR] = max(row[_ON_OPERATOR], operator[j, i])
                    row[_ON_STRANGER] = max(row[_ON_STRANGER], strangers[j, i])
                    if moved[j, i] >= _MOVING and labels[j, i] < 0:
                        labels[j, i], stack[depth] = count, j * columns + i
                        depth += 1
        row[_HEIGHT], row[_DISTANCE] = (bottom - top + 1) / rows, np.sqrt(nearest)
        count += 1
    return labels, table
