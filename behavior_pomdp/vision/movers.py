"""Separate moving things in a movement map, and the region round one of them."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.compiled import kernel

MOVING = 0.02
"""Value of a coarse movement map from which a pixel belongs to a mover."""
ON_OPERATOR, ON_STRANGER, AT_SIDE, HEIGHT, DISTANCE = range(5)
"""Columns of the table that `find_movers` returns."""


@dataclass(frozen=True)
class Disc:
    """A place and a radius, in scene pixels from the centre of the picture."""

    centre: complex
    radius: float


def disc_of(activity: Floats) -> tuple[Disc, float]:
    """The centroid and the root mean square radius of a coarse map, and the map's sum."""
    mass, x, y, variance = _moments(activity)
    return Disc(2 * complex(x, y), 2 * sqrt(variance)), mass


@kernel
def _moments(activity: Floats) -> tuple[float, float, float, float]:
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
    return mass, sx / mass, sy / mass, max(squares / mass - (sx * sx + sy * sy) / mass**2, 0.0)


@kernel
def find_movers(
    moved: Floats, operator: Floats, strangers: Floats, home: complex
) -> tuple[Integers, Floats]:
    """Label the connected parts of a coarse movement map, bridging gaps of one pixel.

    Returns the labels (−1 where nothing moves) and a (movers, 5) table: each part's
    overlap with the two trails, whether it touches the left or right side, its height as a
    share of the picture, and its least distance from `home` in scene pixels.
    """
    rows, columns = moved.shape
    labels = np.full((rows, columns), -1, np.int32)
    table = np.zeros((rows * columns // 4 + rows + columns, 5))
    stack = np.empty(rows * columns, np.int32)
    count = 0
    for seed in range(rows * columns):
        y, x = divmod(seed, columns)
        if moved[y, x] < MOVING or labels[y, x] >= 0:
            continue
        labels[y, x], stack[0], depth = count, seed, 1
        top, bottom, nearest, row = y, y, 1e18, table[count]
        while depth:
            depth -= 1
            y, x = divmod(stack[depth], columns)
            row[AT_SIDE] = max(row[AT_SIDE], x <= 1 or x >= columns - 2)
            top, bottom = min(top, y), max(bottom, y)
            across, down = 2 * x - columns + 1 - home.real, 2 * y - rows + 1 - home.imag
            nearest = min(nearest, across * across + down * down)
            for j in range(max(y - 2, 0), min(y + 3, rows)):
                for i in range(max(x - 2, 0), min(x + 3, columns)):
                    row[ON_OPERATOR] = max(row[ON_OPERATOR], operator[j, i])
                    row[ON_STRANGER] = max(row[ON_STRANGER], strangers[j, i])
                    if moved[j, i] >= MOVING and labels[j, i] < 0:
                        labels[j, i], stack[depth] = count, j * columns + i
                        depth += 1
        row[HEIGHT], row[DISTANCE] = (bottom - top + 1) / rows, np.sqrt(nearest)
        count += 1
    return labels, table[:count]


@kernel
def part_of(moved: Floats, labels: Integers, chosen: Floats) -> Floats:
    """`moved`, at the coarse or the scene level, with each mover scaled by `chosen`."""
    fine = int(moved.shape[0] > labels.shape[0])
    out = np.zeros(moved.shape, np.float32)
    for y in range(moved.shape[0]):
        for x in range(moved.shape[1]):
            label = labels[y >> fine, x >> fine]
            if label >= 0:
                out[y, x] = moved[y, x] * chosen[label]
    return out
