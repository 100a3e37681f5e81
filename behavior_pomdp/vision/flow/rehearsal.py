"""A few generated pictures that take the tracker down each of its paths, to compile them all."""

from collections.abc import Iterator

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture


def rehearsal() -> Iterator[tuple[float, Picture]]:
    """A square moves before a textured wall; the camera stands, and then pans. One is large."""
    tiles = np.random.default_rng(0).integers(0, 200, (15, 24), np.uint8)
    wall = cv2.resize(tiles, (192, 120), interpolation=cv2.INTER_CUBIC)
    for step, pan in enumerate((0, 0, 0, 2, 4)):
        picture = np.array(wall[:, pan : pan + 160], np.uint8)
        picture[50:70, 60 + 2 * step : 80 + 2 * step] = 255
        yield 0.1 * step, picture if step else np.kron(picture, np.ones((4, 4), np.uint8))
