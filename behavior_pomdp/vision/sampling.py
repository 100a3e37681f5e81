"""Small float32 pictures: shrinking, warping and smoothing.

Places are in scene pixels, the pixels of a pyramid's `scene` level, measured from the centre of
the picture with y downwards. A place is a complex number x + iy, so a similarity is p ↦ a·p + b.
"""

from functools import lru_cache
from math import sqrt
from typing import Any, NamedTuple

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.compiled import kernel
from behavior_pomdp.errors import InputError
from behavior_pomdp.limits import check_picture_size

DETAIL_PIXELS = 160 * 120
_LONGEST_SIDE = 320


class Pyramid(NamedTuple):
    """One picture in grey levels from 0 to 255, each level half as wide as the one before."""

    detail: Floats
    """About `DETAIL_PIXELS`, whatever the camera gives, so that cost and features are the same."""
    scene: Floats
    coarse: Floats
    coarsest: Floats


def check_picture(picture: Picture) -> None:
    """Refuse what is no grey or BGR picture of a usable size."""
    if not isinstance(picture, np.ndarray):
        raise InputError(f"a picture must be a NumPy array, not {type(picture).__name__}")
    _detail_shape(picture.shape, picture.dtype)


def shrink(picture: Picture, flip: bool) -> Picture:
    """The picture in grey at the size of the `detail` level, left and right swapped if `flip`."""
    check_picture(picture)
    height, width = _detail_shape(picture.shape, picture.dtype)
    rows, columns = picture.shape[:2]
    if rows >= 4 * height and columns >= 4 * width:
        # Fetching a large picture from memory costs more than all else, so most rows are skipped.
        lines = np.ascontiguousarray(picture).reshape(rows, -1)
        lines.flags.writeable = False  # Or numba would compile again for a read-only picture.
        grey = to_grey(_thin_rows(lines, height).reshape(height, *picture.shape[1:]))
        while grey.shape[1] >= 2 * width:
            grey = _halve_columns(grey)
    else:
        # Halving is OpenCV's fast case, and averages every pixel, which keeps aliasing out.
        grey = np.asarray(cv2.resize(to_grey(picture), (2 * width, 2 * height)))
    small = cv2.resize(grey, (width, height))
    return np.asarray(cv2.flip(small, 1) if flip else small, np.uint8)


def to_grey(picture: Picture) -> Picture:
    """A grey or BGR picture as grey."""
    return picture if picture.ndim == 2 else np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


@kernel
def _thin_rows(lines: Picture, count: int) -> Picture:
    """`count` rows, each the mean of two that lie evenly spread in its band."""
    out = np.empty((count, lines.shape[1]), np.uint8)
    for y in range(count):
        upper = lines[(4 * y + 1) * len(lines) // (4 * count)]
        lower, mean = lines[(4 * y + 3) * len(lines) // (4 * count)], out[y]
        for x in range(len(mean)):
            mean[x] = (np.uint16(upper[x]) + np.uint16(lower[x]) + np.uint16(1)) >> np.uint16(1)
    return out


@kernel
def _halve_columns(grey: Picture) -> Picture:
    out = np.empty((len(grey), grey.shape[1] // 2), np.uint8)
    for y in range(len(grey)):
        line, mean = grey[y], out[y]
        for x in range(len(mean)):
            mean[x] = (np.uint16(line[2 * x]) + np.uint16(line[2 * x + 1])) >> np.uint16(1)
    return out


@lru_cache(maxsize=8)
def _detail_shape(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    # Floats from 0 to 1 would pass for a black picture, and give an answer all the same.
    if dtype != np.uint8 or len(shape) < 2 or shape[2:] not in ((), (3,), (4,)):
        found = f"a {dtype} array of shape {shape}"
        raise InputError(f"a picture must be grey or BGR in uint8, not {found}")
    rows, columns = shape[:2]
    check_picture_size(columns, rows)
    scale = sqrt(DETAIL_PIXELS / (rows * columns))
    sides = (8 * round(side * scale / 8) for side in (rows, columns))
    return tuple(min(max(side, 32), _LONGEST_SIDE) for side in sides)


def build_pyramid(small: Picture) -> Pyramid:
    """The levels of a picture that `shrink` returned."""
    return Pyramid(*_levels(small))


@kernel
def _levels(small: Picture) -> tuple[Floats, Floats, Floats, Floats]:
    detail = np.empty(small.shape, np.float32)
    for y in range(small.shape[0]):
        for x in range(small.shape[1]):
            detail[y, x] = small[y, x]
    scene = smooth(halve(detail))
    coarse = smooth(halve(scene))
    return detail, scene, coarse, halve(coarse)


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
def sample(image: Floats, xs: Floats, ys: Floats) -> Floats:
    """Bilinear values at the columns `xs` and rows `ys`; beyond the border, the nearest value."""
    out = np.empty(xs.shape, np.float32)
    right, bottom = np.float32(image.shape[1] - 1.001), np.float32(image.shape[0] - 1.001)
    # Unsigned indices spare numba's test for negative ones.
    zero, one = np.float32(0), np.uint32(1)
    for row in range(xs.shape[0]):
        for column in range(xs.shape[1]):
            x, y = min(max(xs[row, column], zero), right), min(max(ys[row, column], zero), bottom)
            left, top = np.uint32(x), np.uint32(y)
            across, down = x - np.float32(left), y - np.float32(top)
            upper, lower = image[top, left], image[top + one, left]
            upper += across * (image[top, left + one] - upper)
            lower += across * (image[top + one, left + one] - lower)
            out[row, column] = upper + down * (lower - upper)
    return out


@kernel
def warp(
    image: Floats, origin: complex, across: complex, down: complex, shape: tuple[Any, ...]
) -> Floats:
    """out(x, y) = image(origin + x·across + y·down), each measured from its own centre.

    numba compiles it again for a `shape` of constants, unless those are NumPy integers.
    """
    rows, columns = shape
    xs, ys = np.empty(shape, np.float32), np.empty(shape, np.float32)
    corner = origin - across * (columns - 1) * 0.5 - down * (rows - 1) * 0.5
    corner += complex(image.shape[1] - 1, image.shape[0] - 1) * 0.5
    for y in range(rows):
        start = corner + y * down
        for x in range(columns):
            xs[y, x] = np.float32(start.real) + np.float32(np.int32(x)) * np.float32(across.real)
            ys[y, x] = np.float32(start.imag) + np.float32(np.int32(x)) * np.float32(across.imag)
    return sample(image, xs, ys)


@kernel
def carry(image: Floats, zoom: complex, shift: complex) -> Floats:
    """out(p) = image(zoom · p + shift), in the image's own pixels. It may be the image itself."""
    if zoom == 1 and shift == 0:
        return image
    return warp(image, shift, zoom, zoom * 1j, image.shape)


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
