"""Tracks from one video of two people, or from one video of each."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from behavior_pomdp.arl.channels import KEYPOINT_PARTS, PEOPLE
from behavior_pomdp.arl.files.tracks import NoPairError, Tracks
from behavior_pomdp.arl.perception.keypoints import KeypointTracker
from behavior_pomdp.arl.perception.pairing import track_pair
from behavior_pomdp.arl.series import Recording, merge_streams
from behavior_pomdp.arrays import Picture
from behavior_pomdp.storage.media.sources import read_pictures
from behavior_pomdp.storage.overwrite import pattern_kind

Pictures = Iterable[tuple[float, Picture]]

KEYPOINT_CHANNELS = tuple(f"{person}_{part}" for person in PEOPLE for part in KEYPOINT_PARTS)
_FEWEST_ROWS = 8
"""Half a second. For less, one person may be tracked twice."""
SPELLING = "{:+.5f}"
"""The sign tells the tracks of a video, which can be made again, from a user's own."""
TRACKED_KIND = pattern_kind(
    "a file from `arl track`",
    rf"time,{','.join(KEYPOINT_CHANNELS)}\n[^,]+(,[-+]\d+\.\d{{5}})+\n".encode(),
)


def track_videos(paths: Sequence[Path], read: Callable[[Path], Pictures] = read_pictures) -> Tracks:
    """Keypoints while both people are in view. Two videos must have begun at the same moment."""
    if len(paths) == 1:
        times, values = track_pair(read(paths[0]))
        fault = (
            f"{paths[0]} never shows two people at once: film both from head to hips, "
            "or give `arl track` one video of each"
        )
    else:
        times, values = merge_streams(*(_track_one(read(path), path) for path in paths))
        fault = f"{paths[0]} and {paths[1]} never show their people at the same time"
    if len(times) < _FEWEST_ROWS:
        raise NoPairError(fault)
    return Tracks(times.round(6), KEYPOINT_CHANNELS, values)


def _track_one(pictures: Pictures, path: Path) -> Recording:
    """Values are NaN while nobody is in view."""
    tracker, nobody = KeypointTracker(), np.full(len(KEYPOINT_PARTS), np.nan)
    found = {time: tracker.step(picture, time) for time, picture in pictures if tracker.due(time)}
    if all(values is None for values in found.values()):
        raise NoPairError(f"{path} shows nobody: film the person from head to hips")
    times = sorted(found)
    return np.array(times), np.array([nobody if found[t] is None else found[t] for t in times])
