"""Small float32 pictures: shrinking, warping and smoothing.

Places are in scene pixels, the pixels of a pyramid's `scene` level, measured from the centre of
the picture with y downwards. A place is a complex number x + iy, so a similarity is p ↦ a·p + b.
"""

from dataclasses import dataclass
from math import sqrt

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.compiled import kernel

DETAIL_PIXELS = 160 * 120
_LONGEST_SIDE = 320


@dataclass(frozen=True)
class Pyramid:
    """One picture in grey levels from 0 to 255, each level half as wide as the one before."""

    detail: Floats
    """About `DETAIL_PIXELS`, whatever the camera gives, so that cost and features are the same."""
    scene: Floats
    coarse: Floats
    coarsest: Floats


def shrink(picture: Picture, flip: bool) -> Picture:
    """The picture in grey at the size of the `detail` level, left and right swapped if `flip`."""
    rows, columns = picture.shape[:2]
    scale = sqrt(DETAIL_PIXELS / (rows * columns))
    width, height = (
        min(max(8 * round(side * scale / 8), 32), _LONGEST_SIDE) for side in (columns, rows)
    )
    if rows > 5 * height:
        # Sixteen samples for each pixel kept are enough, so a large picture is not read whole.
        rows, columns = 2 * height, 2 * width
        picture = np.asarray(cv2.resize(picture, (columns, rows)), np.uint8)
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    # Halving is OpenCV's fast case, and averages every pixel, which keeps aliasing out.
    if (columns, rows) != (2 * width, 2 * height):
        grey = cv2.resize(grey, (2 * width, 2 * height))
    small = cv2.resize(grey, (width, height))
    return np.asarray(cv2.flip(small, 1) if flip else small, np.uint8)


def build_pyramid(small: Picture) -> Pyramid:
    """The levels of a picture that `shrink` returned."""
    detail = small.astype(np.float32)
    scene = smooth(halve(detail))
    coarse = smooth(halve(scene))
    return Pyramid(detail, scene, coarse, halve(coarse))


@kernel
def halve(image: Floats) -> Floats:
    """Means of 2×2 blocks."""
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    out = np.empty((rows, columns), np.float32)
    for y in range(rows):
        upper, lower = image[2 * y], image[2 * y + 1]
        for x in range(columns):
            total = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
            out[y, x] = np.float32(0.25) * total
    return out


@kernel
def smooth(image: Floats) -> Floats:
    """Convolution with (1, 2, 1) / 4 in both directions, repeating the border."""
    rows, columns = image.shape
    out = np.empty((rows, columns), np.float32)
    line = np.empty(columns + 2, np.float32)
    for y in range(rows):
        above, here, below = image[max(y - 1, 0)], image[y], image[min(y + 1, rows - 1)]
        for x in range(columns):
            line[x + 1] = above[x] + here[x] + here[x] + below[x]
        line[0], line[columns + 1] = line[1], line[columns]
        for x in range(columns):
            out[y, x] = np.float32(0.0625) * (line[x] + line[x + 1] + line[x + 1] + line[x + 2])
    return out


@kernel
def sample(image: Floats, x: float, y: float) -> float:
    """Bilinear value at column `x` and row `y`; beyond the border, the nearest value."""
    x = min(max(x, 0.0), image.shape[1] - 1.001)
    y = min(max(y, 0.0), image.shape[0] - 1.001)
    # Unsigned indices spare numba's test for negative ones.
    left, top, one = np.uint32(x), np.uint32(y), np.uint32(1)
    across, down = x - left, y - top
    upper = image[top, left] + across * (image[top, left + one] - image[top, left])
    lower = image[top + one, left] + across * (
        image[top + one, left + one] - image[top + one, left]
    )
    return upper + down * (lower - upper)


@kernel
def warp(
    image: Floats, origin: complex, across: complex, down: complex, rows: int, columns: int
) -> Floats:
    """out(x, y) = image(origin + x·across + y·down), each measured from its own centre."""
    out = np.empty((rows, columns), np.float32)
    corner = origin - across * (columns - 1) / 2 - down * (rows - 1) / 2
    corner += complex(image.shape[1] - 1, image.shape[0] - 1) / 2
    for y in range(rows):
        start = corner + y * down
        for x in range(columns):
            out[y, x] = sample(image, start.real + x * across.real, start.imag + x * across.imag)
    return out


@kernel
def gradients(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """∂/∂x and ∂/∂y of the mean of two pictures, grey levels a pixel; 0 on the border."""
    rows, columns = first.shape
    dx = np.zeros((rows, columns), np.float32)
    dy = np.zeros((rows, columns), np.float32)
    for y in range(rows - 2):
        for x in range(columns - 2):
            dx[y + 1, x + 1] = np.float32(0.25) * (
                first[y + 1, x + 2] - first[y + 1, x] + second[y + 1, x + 2] - second[y + 1, x]
            )
            dy[y + 1, x + 1] = np.float32(0.25) * (
                first[y + 2, x + 1] - first[y, x + 1] + second[y + 2, x + 1] - second[y, x + 1]
            )
    return dx, dy
