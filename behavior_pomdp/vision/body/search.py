"""Where and when the detector looks for people who are not tracked yet."""

from collections.abc import Iterable

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.vision.body.networks import Crop
from behavior_pomdp.vision.sampling import to_grey

_THUMBNAIL = 64, 48
_CHANGE = 20
"""Grey levels by which a pixel of the thumbnail must change to have moved."""
_TILES = [(0.5, 0.45), *((x, y) for y in (0.3, 0.65) for x in (0.25, 0.75, 0.5))]
"""Centres of the half-size windows, in which distant faces are large enough."""
_SWEEP_TIME = np.array([5.0, 15.0, *[60.0] * 6])
"""s after which the whole picture and each tile is due, where nothing moves."""
_MOVED_PIXELS = 12
"""Pixels of the thumbnail that make a window due."""
_GAP, _GAP_ALONE = 0.5, 0.15
"""s between looks, and the same at the start, with nobody in view, or with somebody missing."""


class Search:
    """Windows fall due with time, and sooner where something moves that no track explains."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        rows, columns = shape[:2]
        side = max(rows, columns)
        self._windows = [Crop(complex(columns, rows) / 2, -1j * side)]
        self._windows += [Crop(complex(x * columns, y * rows), -0.5j * side) for x, y in _TILES]
        y, x = (np.indices(_THUMBNAIL[::-1]).reshape(2, -1) + 0.5) / [[48], [64]]
        offsets = np.array([x * columns + 1j * y * rows - w.centre for w in self._windows])
        halves = np.array([[abs(window.up) / 2] for window in self._windows])
        self._covers = (np.maximum(abs(offsets.real), abs(offsets.imag)) < halves).astype(
            np.float32
        )
        self._due = 1 + 1 / _SWEEP_TIME
        self._old: Picture | None = None
        self._waited, self._looks = np.inf, 0

    def step(
        self, picture: Picture, interval: float, boxes: Iterable[Floats], eager: bool
    ) -> Crop | None:
        """The window to look in now, if any. `boxes` are those of the people in view."""
        new = to_grey(np.asarray(cv2.resize(picture, _THUMBNAIL)))
        if self._old is not None:
            moved = cv2.absdiff(self._old, new) > _CHANGE
            for box in boxes:
                left, _, right, _ = np.clip(box, 0, 1) * _THUMBNAIL[0]
                moved[:, int(left) : int(right) + 1] = False
            self._due += np.minimum(self._covers @ moved.ravel() / _MOVED_PIXELS, 1) * interval * 4
        self._due += interval / _SWEEP_TIME * (8 if eager else 1)
        self._old, self._waited = new, self._waited + interval
        hurried = eager or self._looks < len(self._windows)
        return self.next_window() if self._waited >= (_GAP_ALONE if hurried else _GAP) else None

    def next_window(self) -> Crop | None:
        """The window that is longest overdue."""
        best = int(self._due.argmax())
        if self._due[best] < 1:
            return None
        self._due[best] = self._waited = 0.0
        self._looks += 1
        return self._windows[best]
