"""Closed-loop trials on generated video: camera, blob tracker and reactor in a chain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arl.channels import BLOB_PARTS, PEOPLE
from behavior_pomdp.arl.generated.pair import ANSWERS, Scene, name_gesture, play
from behavior_pomdp.arl.generated.pair_camera import PairCamera
from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
from behavior_pomdp.arl.perception.blobs import LABELLINGS
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.arl.series import Recording
from behavior_pomdp.arrays import Floats, Picture

CHANNELS = tuple(f"{person}_{part}" for person in PEOPLE for part in BLOB_PARTS)

_CLEAR_SWAP = 0.1
"""How much nearer the truth, in picture heights, another naming must be for a swap to count."""


@dataclass(frozen=True)
class Moment:
    """One frame of a trial."""

    picture: Picture
    tracked: Floats | None
    avatar: Floats | None


def film(
    times: Floats, blobs: Floats, seed: int, reactor: Reactor | None = None
) -> Iterator[Moment]:
    """Render (n, 15) blobs, track them, and let the reactor answer. NaN is an empty room."""
    camera, tracker, guide = PairCamera(seed), BlobTracker(), None
    for time, truth in zip(times, blobs, strict=True):
        picture = camera.picture(truth if np.isfinite(truth).all() else None)
        tracked = tracker.step(picture, time, guide)
        if reactor is None:
            yield Moment(picture, tracked, None)
        else:
            answer = reactor.step(tracked)
            guide = answer.expected
            yield Moment(picture, tracked, answer.avatar)


def record(actions: Sequence[str], seed: int) -> Recording:
    """Training mode: what two trackers make of two people who play these turns."""
    scene = play(actions, seed)
    tracks = [
        np.array([moment.tracked for moment in film(scene.times, blobs, seed + camera)])
        for camera, blobs in enumerate((scene.a, scene.b))
    ]
    return scene.times, np.hstack(tracks)


def judge(scene: Scene, avatar: Floats) -> list[bool]:
    """For each turn: the avatar gave the right answer, and had come back to rest by the end."""
    verdicts = []
    for turn in scene.turns:
        during = avatar[scene.during(turn)]
        right = name_gesture(during) == ANSWERS[turn.action]
        verdicts.append(right and name_gesture(during[-1:]) == "idle")
    return verdicts


def swapped(truth: Floats, tracked: Floats) -> Floats:
    """(n,) whether each frame's blobs are plainly misnamed."""
    places, true_places = (blobs.reshape(-1, 3, 5)[:, :, :2] for blobs in (tracked, truth))
    misses = np.linalg.norm(places[:, LABELLINGS] - true_places[:, None], axis=3).sum(axis=2)
    return misses[:, 0] - misses.min(axis=1) > _CLEAR_SWAP
