"""A generated operator: a drawn person who gestures at a noisy camera. Demos and tests use it."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.sim.drawn_moves import ACTIONS, REST, Movement, perform
from behavior_pomdp.sim.drawn_person import DrawnPerson
from behavior_pomdp.sim.drawn_room import draw_room

__all__ = ["ACTIONS", "Frames", "GeneratedOperator"]

Frames = Iterator[tuple[float, Picture]]
"""Seconds since the operator's first picture, and a BGR picture that the caller may keep."""

_FIELD_OF_VIEW = math.radians(60)
_SENSOR_NOISE = 2.0
"""Standard deviation, in grey levels."""
_PAUSE = 0.25
"""Seconds of rest at each end of a take."""
_CROSSING = 4.0
"""Seconds that a passer-by needs to cross the picture."""


class GeneratedOperator:
    """One unbroken, unmirrored video. Each method goes on from the last picture that was consumed.

    `person` chooses the looks, the height and the room. `seed` chooses where they stand and how
    they perform, so another seed is the same person on another day. `size` is (width, height).
    Every `pan` is the camera's turn to the left, in rad/s.
    """

    def __init__(
        self, seed: int = 0, size: tuple[int, int] = (320, 240), fps: float = 15.0, person: int = 0
    ) -> None:
        self.size, self.fps = size, fps
        self._count = 0
        self._heading = 0.0
        width, height = size
        looks = np.random.default_rng([0, person])
        self._random = np.random.default_rng([1, person, seed])
        self._room = draw_room(height, looks)
        self._scale = height / 1.8 * looks.uniform(0.9, 1.05) * self._random.uniform(0.96, 1.04)
        self._person = DrawnPerson(self._scale, looks)
        self._stranger = DrawnPerson(0.75 * self._scale, looks)
        self._hips = np.array([width * self._random.uniform(0.46, 0.54), height * 0.68])
        self._phases = self._random.uniform(0, math.tau, 4)
        # Each picture takes a random window of this, which costs far less than fresh noise.
        noise = self._random.standard_normal((height + 64, width + 64, 3), dtype=np.float32)
        self._noise = np.rint(_SENSOR_NOISE * noise).astype(np.int8)

    @property
    def time(self) -> float:
        """The time of the next picture, in seconds."""
        return self._count / self.fps

    def take(self, action: str, pan: float = 0.0, hold: float = 0.0) -> Frames:
        """Perform one of ACTIONS, "wave", "palm" or "beckon", or fidget for "none".

        A moment of rest comes before and after, and the pose halfway is held for `hold` seconds.
        """
        movement = perform(action, self._random, hold)
        return self._film(movement.seconds + 2 * _PAUSE, pan, movement)

    def idle(self, seconds: float, pan: float = 0.0) -> Frames:
        """Stand and sway."""
        return self._film(seconds, pan)

    def passer_by(self, pan: float = 0.0) -> Frames:
        """Stand while a stranger walks across the room behind."""
        return self._film(_CROSSING, pan, walk=int(self._random.choice([-1, 1])))

    def _film(
        self, seconds: float, pan: float, movement: Movement | None = None, walk: int = 0
    ) -> Frames:
        width, height = self.size
        for index in range(round(seconds * self.fps)):
            time, elapsed = self.time, index / self.fps
            self._count += 1
            self._heading += pan / self.fps
            shift = np.array([self._heading / _FIELD_OF_VIEW * width, 0.0])
            view = np.column_stack([np.eye(2), shift])
            room = cv2.warpAffine(self._room, view, self.size, borderMode=cv2.BORDER_WRAP)
            picture = np.asarray(room, dtype=np.uint8)
            if walk:
                step = math.sin(math.tau * elapsed)
                across = 0.5 + 1.3 * walk * (elapsed / seconds - 0.5)
                place = np.array([across * width, (0.6 + 0.005 * abs(step)) * height])
                swing = np.outer([step, -step], [8, 16, 0, 0])
                self._stranger.draw(picture, place, REST + swing, stride=12 * step)
            sway = np.sin(math.tau * time / np.array([4.7, 3.6, 23.0, 5.9]) + self._phases)
            lean = np.array([0.005 * sway[0] + 0.02 * sway[2], 0.002 * sway[1]])
            arms = movement.pose(elapsed - _PAUSE) if movement else REST
            arms = arms + np.outer(sway[[1, 3]], [0.5, 1, 0, 0])
            self._person.draw(picture, self._hips + shift + self._scale * lean, arms)
            top, left = self._random.integers(64, size=2)
            noise = self._noise[top : top + height, left : left + width]
            yield time, np.asarray(cv2.add(picture, noise, dtype=cv2.CV_8U), dtype=np.uint8)
