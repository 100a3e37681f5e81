"""Generated video of a face that makes expressions, nods and shakes, in a 160×120 picture.

The face is drawn once and then warped by a few pulls, as by muscles. No two takes are alike: the
pulls, the timing and the sway of the head all vary.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture

FACE_BOX = (0.25, 0.1, 0.75, 0.9)
"""Left, top, right and bottom of the head, as fractions of the picture."""
_WIDTH, _HEIGHT = 160, 120
_FPS = 15
_SECONDS = 2.4

# A pull is (x, y, reach, dx, dy), in pixels from the middle of the face. It acts on both sides.
_PULLS = {
    "smile": ((14, 23, 9, 5.0, -7.0), (20, 6, 10, 1.0, -3.0)),
    "surprise": ((14, -21, 10, 0.0, -7.0), (3, 34, 9, 0.0, 5.5)),
    "frown": ((10, -18, 9, -4.0, 5.5), (14, 24, 9, 0.0, 5.0)),
    "disgust": ((6, 12, 10, 0.0, -5.0), (10, -18, 9, -2.5, 3.5)),
}
_TURNS = {"nod": (0.0, 5.0), "shake": (6.0, 0.0), "nothing": (0.0, 0.0)}
EXPRESSIONS = tuple(_PULLS)


class GeneratedFace:
    """One person. `sloppiness` is how much of the other expressions creeps into each one."""

    def __init__(self, seed: int, sloppiness: float = 0.3) -> None:
        self._rng = np.random.default_rng(seed)
        self._sloppiness = sloppiness
        rows, columns = np.indices((_HEIGHT, _WIDTH), dtype=np.float32)
        self._grid = np.stack([columns, rows], axis=-1)
        self._x, self._y = columns - _WIDTH / 2, rows - _HEIGHT / 2
        self._radius = np.hypot(self._x / 36, self._y / 47)
        self._picture = self._drawn()
        self._fields = np.stack([self._field(name) for name in EXPRESSIONS])

    def take(self, name: str) -> Iterator[tuple[float, Picture]]:
        """(seconds, grey picture) of one of EXPRESSIONS, or of `nod`, `shake` or `nothing`."""
        rng = np.random.default_rng(self._rng.integers(2**32))
        start, length = rng.uniform(0.2, 0.5), rng.uniform(1.3, 1.8)
        strength, beats = rng.uniform(0.6, 1.3), rng.integers(2, 4)
        place, sway = rng.normal(0, 1.0, 2), rng.normal(0, 0.3, 2)
        pulled: Floats = np.zeros_like(self._grid)
        if name in _PULLS:
            mixture = abs(rng.normal(0, self._sloppiness, len(EXPRESSIONS)))
            mixture[EXPRESSIONS.index(name)] = strength
            pulled = np.tensordot(mixture, self._fields, axes=1)
        turn = np.zeros(2) if name in _PULLS else strength * np.array(_TURNS[name])
        head = np.clip((1.3 - self._radius) / 0.3, 0, 1)[..., None]
        # A turning head moves most at the nose.
        bulge = head * (1 - 0.4 * np.minimum(self._radius, 1)[..., None] ** 2)
        for time in np.arange(0, _SECONDS, 1 / _FPS):
            phase = np.clip((time - start) / length, 0, 1)
            held = np.sin(np.pi / 2 * min(1, 5 * phase, 5 * (1 - phase))) ** 2
            shift = held * (pulled + bulge * turn * np.sin(2 * np.pi * beats * phase))
            shift += head * (place + sway * np.sin(2 * time))
            source = (self._grid - shift).astype(np.float32)
            frame = cv2.remap(
                self._picture,
                source[..., 0],
                source[..., 1],
                cv2.INTER_LINEAR,
                borderMode=cv2.BORDER_REPLICATE,
            )
            noisy = frame + 1.5 * rng.standard_normal(frame.shape, dtype=np.float32)
            yield float(time), np.clip(noisy, 0, 255).astype(np.uint8)

    def _drawn(self) -> Floats:
        rng = self._rng
        skin = rng.uniform(130, 190) * (1 - 0.25 * self._radius**2)
        shelves = np.kron(rng.uniform(30, 220, (_HEIGHT // 10, _WIDTH // 10)), np.ones((10, 10)))
        # The head drags the picture beside it along, so the wall there is plain.
        room = np.where(self._radius < 1.3, 80.0, shelves)
        picture = np.where(self._radius < 1, skin, room).astype(np.float32)
        picture[(self._radius < 1.08) & (self._y < -31)] = rng.uniform(25, 60)
        eyes = int(rng.integers(12, 16))
        shapes = [(0, 9, 5, 2, 95), (0, 24, 13, 4, 100), (0, 24, 12, 1, 35)]
        for x in (-eyes, eyes):
            shapes += [(x, -19, 8, 1, 45), (x, -10, 6, 3, 225), (x, -10, 2, 2, 30)]
        for x, y, across, down, grey in shapes:
            centre = (_WIDTH // 2 + x, _HEIGHT // 2 + y)
            cv2.ellipse(picture, centre, (across, down), 0, 0, 360, (grey,), -1)
        picture += 70 * cv2.GaussianBlur(rng.standard_normal(picture.shape), (0, 0), 1.5)
        return np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.9), np.float32)

    def _field(self, expression: str) -> Floats:
        """(height, width, 2) how far the expression moves each pixel, in this person's manner."""
        field = np.zeros_like(self._grid)
        for x, y, reach, dx, dy in _PULLS[expression]:
            for side in (-1, 1):
                near = np.exp(-((self._x - side * x) ** 2 + (self._y - y) ** 2) / (2 * reach**2))
                field += near[..., None] * np.array([side * dx, dy]) * self._rng.uniform(0.7, 1.2)
        return field
