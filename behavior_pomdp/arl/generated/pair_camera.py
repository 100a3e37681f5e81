"""Generated 320×240 video of a person, rendered from the blobs of their head and hands."""

import cv2
import numpy as np

from behavior_pomdp.arl.figure import figure_of, to_pixels
from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.sim.drawn_room import mottle

SKIN_TONES = ((150, 178, 226), (118, 152, 204), (84, 118, 168), (58, 80, 120))

_SHAPE = (240, 320, 3)
_NOISE_ROWS = 64


class PairCamera:
    """One seeded room, shirt and skin tone. `gloves` is a colour for the hands."""

    def __init__(self, seed: int, gloves: tuple[int, int, int] | None = None) -> None:
        self._rng = rng = np.random.default_rng(seed)
        wall = rng.uniform(130, 190) * np.array([1.05, 1.0, 0.95])
        self._room = np.clip(wall * (1 + 0.1 * mottle(_SHAPE, 40, rng)), 0, 255).astype(np.uint8)
        self._shirt = np.array([rng.uniform(110, 170), rng.uniform(60, 120), 50])
        skin = SKIN_TONES[seed % len(SKIN_TONES)]
        self._colours = np.array([skin, gloves or skin, gloves or skin], float)
        noise = rng.normal(0, 3, (_SHAPE[0] + _NOISE_ROWS, *_SHAPE[1:]))
        self._noise = noise.round().astype(np.int8)

    def picture(self, blobs: Floats | None) -> Picture:
        """The view of (15,) blob parameters, or of the empty room, with sensor noise."""
        picture = self._room.copy()
        if blobs is not None:
            self._draw(picture, blobs)
        noise = self._noise[self._rng.integers(_NOISE_ROWS) :][: _SHAPE[0]]
        return np.asarray(cv2.add(picture, noise, dtype=cv2.CV_8U))

    def _draw(self, picture: Picture, blobs: Floats) -> None:
        figure = figure_of(blobs)
        bones = to_pixels(figure.bones, picture).round().astype(np.int32)
        cv2.polylines(picture, list(bones[6:]), False, (0.7 * self._shirt).tolist(), 20)
        neck, hip = (bones[5] + np.array([0, 18])).tolist()
        cv2.line(picture, neck, hip, self._shirt.tolist(), 48)
        cv2.polylines(picture, list(bones[:4]), False, (0.85 * self._shirt).tolist(), 13)
        centres, sizes = to_pixels(figure.centres, picture), 2 * figure.radii * len(picture)
        angles = np.degrees(figure.angles)
        for centre, size, angle, colour in zip(centres, sizes, angles, self._colours, strict=True):
            for scale, shade in ((1.0, 0.88), (0.7, 1.0)):
                box = (tuple(centre), tuple(scale * size), angle)
                cv2.ellipse(picture, box, (shade * colour).tolist(), -1)
        for side in (-6, 6):
            cv2.circle(picture, (centres[0] + (side, -3)).astype(int).tolist(), 2, (40, 35, 35), -1)
