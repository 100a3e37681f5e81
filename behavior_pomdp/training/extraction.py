"""From the takes in training bags to their features."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import cv2
import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.displays.ticks import Pace
from behavior_pomdp.errors import SetupError
from behavior_pomdp.storage.bags.takes import Take, Trial
from behavior_pomdp.vision.body.tracker import BodyTracker
from behavior_pomdp.vision.features import Features, main_subject
from behavior_pomdp.vision.flow.tracker import FlowTracker
from behavior_pomdp.vision.sampling import shrink
from behavior_pomdp.vision.settings import AUTO, BODY, FLOW, VisionSettings

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Wraps (items, label, total), to show how far their consumption has come."""
EXAMPLE_SHAPE = (6, 96, 128)
"""Frames, height and width of a variant's example."""
_SAMPLED_TAKES, _SAMPLED_PICTURES = 12, 8
_EDGE_ORDER = 2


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
    in_room: bool = True
    strangers_share: float = 0.0


def extract(
    takes: Sequence[Take], vision: VisionSettings | None = None, progress: Progress = no_progress
) -> Footage:
    """Measure every take, in parallel through joblib. Takes are flipped to match the first."""
    vision, mirrored = vision or VisionSettings(), takes[0].mirrored
    asked = vision
    if vision.front_end != BODY:
        spread = takes[:: max(len(takes) // _SAMPLED_TAKES, 1)]
        vision = chosen_front_end(vision, [take.pictures(grey=False) for take in spread])

    def measured(chosen: Sequence[int], vision: VisionSettings) -> Iterable[_Measured]:
        jobs = (delayed(_measure)(takes[i], vision, takes[i].mirrored != mirrored) for i in chosen)
        results = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
        return progress(results, "measuring", len(chosen))

    results = list(measured(range(len(takes)), vision))
    recordings = [result.recording for result in results]
    if asked.front_end == AUTO and vision.front_end == BODY and not _with_arms(recordings):
        return extract(takes, replace(asked, front_end=FLOW), progress)
    plain = np.mean([not result.in_room for result in results]) > 0.5
    if plain or np.mean([result.strangers_share > 0.4 for result in results]) > 0.3:
        # The gestures are those of a hand held close, so nothing may be set aside as a stranger.
        vision = replace(vision, close_up=True)
        again = [i for i, result in enumerate(results) if result.strangers_share > 0]
        for i, result in zip(again, measured(again, vision), strict=True):
            recordings[i] = result.recording
    return Footage(tuple(recordings), vision, mirrored)


def chosen_front_end(
    vision: VisionSettings, clips: Iterable[Iterable[tuple[float, Picture]]]
) -> VisionSettings:
    """The body front end if most clips begin with a person who faces the camera, else the flow."""
    open_choice = vision.front_end == AUTO and vision.region == "track"
    body = replace(vision, front_end=BODY) if open_choice else None
    try:
        if body and np.mean([_shows_person(body, clip) for clip in clips]) > 0.6:
            return body
    except SetupError as error:
        logging.getLogger(__name__).warning("Taking the flow front end, as %s.", error)
    order = _EDGE_ORDER if vision.edge_order is None else vision.edge_order
    return replace(vision, front_end=FLOW, edge_order=order)


def _with_arms(recordings: Sequence[Recording]) -> bool:
    """Whether most gestures lift a hand. A nod is for the flow front end, whoever is in view."""
    lifts = [
        max((features.lift for features in recording.features), default=0)
        for recording in recordings
        if not any(trial.right and trial.action == NO_COMMAND for trial in recording.trials)
    ]
    return not lifts or bool(np.median(lifts) > Pace.lifted)


def _shows_person(vision: VisionSettings, clip: Iterable[tuple[float, Picture]]) -> bool:
    tracker = _body_tracker(vision, False)
    scenes = (tracker.step(picture, time) for time, picture in islice(clip, _SAMPLED_PICTURES))
    # The networks can take a hand for a person, but seldom find a face and arms on it.
    return any(f.facing and f.keypoints[[2, 3], 2].max() > 0.5 for s in scenes for f in s.subjects)


_kept = threading.local()


def _body_tracker(vision: VisionSettings, flip: bool) -> BodyTracker:
    """A fresh one. Each thread keeps its last, as loading the networks takes as long as a take."""
    if getattr(_kept, "key", None) != (vision, flip):
        _kept.tracker, _kept.key = BodyTracker(vision, flip), (vision, flip)
    tracker: BodyTracker = _kept.tracker
    tracker.reset()
    return tracker


def measure_clip(
    clip: Iterable[tuple[float, Picture]], vision: VisionSettings, flip: bool
) -> tuple[Features, ...]:
    """The features of the clip's main subject."""
    return _tracked(clip, vision, flip)[0]


def _tracked(
    clip: Iterable[tuple[float, Picture]], vision: VisionSettings, flip: bool
) -> tuple[tuple[Features, ...], BodyTracker | FlowTracker]:
    tracker = _body_tracker(vision, flip) if vision.front_end == BODY else FlowTracker(vision, flip)
    return main_subject(tracker.step(picture, time) for time, picture in clip), tracker


def _measure(take: Take, vision: VisionSettings, flip: bool) -> _Measured:
    features, tracker = _tracked(take.pictures(vision.grey), vision, flip)
    recording = Recording(features, take.trials, take)
    if isinstance(tracker, BodyTracker):
        return _Measured(recording)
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
