"""A base in an empty room, whose camera sees a person's video warped to where they stand."""

import cmath
from collections.abc import Iterable, Iterator
from itertools import cycle, pairwise

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.driving.people import Camera
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import make_tracker
from behavior_pomdp.sim.controller import Controller

PERIOD = 0.1
"""s between pictures."""
_SIZE = 640, 480
_CAMERA = Camera.with_view(1.08, 0.75)
_SHOULDERS = 0.3
"""m above the camera."""


def at_ten_hertz(frames: Iterable[tuple[float, Picture]]) -> list[Picture]:
    times, pictures = zip(*frames, strict=True)
    return [pictures[n] for n in np.searchsorted(times, np.arange(times[0], times[-1], PERIOD))]


def route(start: complex, corners: Iterable[complex], speed: float) -> Iterator[complex]:
    """A walker's place in each picture."""
    for a, b in pairwise([start, *corners]):
        yield from np.linspace(a, b, round(abs(b - a) / speed / PERIOD))


class MockRoom:
    """The robot starts at 0, facing +x. Places are x + iy in metres."""

    def __init__(self, model: GestureModel, place: complex, words: Iterable[str] = ()) -> None:
        self.controller, self._tracker = Controller(model, list(words)), make_tracker(model)
        self.person, self.robot, self.heading, self.time = place, 0j, 0.0, 0.0
        self.distances: list[float] = []
        self.commands: list = []
        self._noise = np.random.default_rng(0)

    def show(self, pictures: list[Picture], depth: float, way: Iterable[complex] = ()) -> None:
        """Play a video that was taken from `depth` m: once, or to and fro all along a way."""
        self._tracker.reset()
        scenes = (self._tracker.step(p, PERIOD * n) for n, p in enumerate(pictures))
        seen = max(next(s for s in scenes if s.subjects).subjects, key=lambda f: f.span)
        neck = seen.keypoints[:2, :2].mean(axis=0) * pictures[0].shape[1::-1]
        places = list(way) or [self.person] * len(pictures)
        for self.person, picture in zip(places, cycle(pictures + pictures[::-1]), strict=False):
            self.step(self._view(picture, neck, depth))

    def step(self, view: Picture) -> None:
        """Show the controller one picture, with a camera's noise, and move as it says."""
        self.time += PERIOD
        noise = self._noise.integers(0, 3, view.shape[:2], dtype=np.uint8)
        command = self.controller.step(cv2.add(view, cv2.merge([noise] * 3)), self.time)
        self.heading += command.angular * PERIOD
        self.robot += cmath.rect(command.linear * PERIOD, self.heading)
        self.commands.append(command)
        self.distances.append(abs(self.person - self.robot))

    def _view(self, picture: Picture, neck: np.ndarray, depth: float) -> Picture:
        seen, (width, height) = (self.person - self.robot) * cmath.rect(1, -self.heading), _SIZE
        if seen.real < 0.3:
            return np.full((height, width, 3), 128, np.uint8)
        scale = depth / seen.real * width / picture.shape[1]
        offset = _CAMERA.focal * width * np.array([seen.imag, _SHOULDERS]) / seen.real
        warp = np.column_stack([scale * np.eye(2), np.array(_SIZE) / 2 - offset - scale * neck])
        return cv2.warpAffine(picture, warp, _SIZE, borderValue=(128, 128, 128))
