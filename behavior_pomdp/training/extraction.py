"""From the takes in training bags to their features."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import cv2
import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arrays import Picture
from behavior_pomdp.storage.bags.takes import Take, Trial
from behavior_pomdp.vision.features import Features, VisionSettings
from behavior_pomdp.vision.flow.tracker import Tracker
from behavior_pomdp.vision.sampling import shrink

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Wraps (items, label, total), to show how far their consumption has come."""
EXAMPLE_SHAPE = (6, 96, 128)
"""Frames, height and width of a variant's example."""


def no_progress(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    """Show nothing."""
    return items


@dataclass(frozen=True)
class Recording:
    """A take as the learner sees it: features and trials, and no gesture label."""

    features: tuple[Features, ...]
    trials: tuple[Trial, ...]
    take: Take | None = None
    """Where its pictures are, for names and example frames."""


@dataclass(frozen=True)
class Footage:
    """Recordings, and the settings under which their features were measured."""

    recordings: tuple[Recording, ...]
    vision: VisionSettings
    mirrored: bool = False

    def chosen(self, indices: Iterable[int]) -> "Footage":
        """Only these recordings."""
        return replace(self, recordings=tuple(self.recordings[i] for i in indices))


class _Measured(NamedTuple):
    recording: Recording
    in_room: bool
    strangers_share: float


def extract(
    takes: Sequence[Take], vision: VisionSettings | None = None, progress: Progress = no_progress
) -> Footage:
    """Measure every take, in parallel through joblib. Takes are flipped to match the first."""
    vision, mirrored = vision or VisionSettings(), takes[0].mirrored

    def measured(chosen: Sequence[int], vision: VisionSettings) -> Iterable[_Measured]:
        jobs = (delayed(_measure)(takes[i], vision, takes[i].mirrored != mirrored) for i in chosen)
        results = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
        return progress(results, "measuring", len(chosen))

    results = list(measured(range(len(takes)), vision))
    recordings = [result.recording for result in results]
    plain = np.mean([not result.in_room for result in results]) > 0.5
    if plain or np.mean([result.strangers_share > 0.4 for result in results]) > 0.3:
        # The gestures are those of a hand held close, so nothing may be set aside as a stranger.
        vision = replace(vision, close_up=True)
        again = [i for i, result in enumerate(results) if result.strangers_share > 0]
        for i, result in zip(again, measured(again, vision), strict=True):
            recordings[i] = result.recording
    return Footage(tuple(recordings), vision, mirrored)


def _measure(take: Take, vision: VisionSettings, flip: bool) -> _Measured:
    tracker = Tracker(vision, flip)
    features = (tracker.step(picture, time) for time, picture in take.pictures())
    recording = Recording(tuple(f for f in features if f.interval or f.cut), take.trials, take)
    return _Measured(recording, tracker.in_room, tracker.strangers_share)


def example_frames(take: Take, start: float, end: float, flip: bool) -> Picture:
    """EXAMPLE_SHAPE: frames spread evenly from `start` to `end`, seconds into the take."""
    count, height, width = EXAMPLE_SHAPE
    frames = np.zeros(EXAMPLE_SHAPE, np.uint8)
    due, done = np.linspace(start, end, count), 0
    for time, picture in take.pictures():
        if done < count and time >= due[done]:
            small = shrink(picture, flip)
            scale = min(height / small.shape[0], width / small.shape[1])
            small = np.asarray(cv2.resize(small, None, fx=scale, fy=scale), np.uint8)
            top, left = (height - small.shape[0]) // 2, (width - small.shape[1]) // 2
            frames[done:, top : top + small.shape[0], left : left + small.shape[1]] = small
            done = int(np.searchsorted(due, time, side="right"))
    return frames
