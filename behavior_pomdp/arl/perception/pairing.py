"""The two people who interact in one video, picked out from passers-by and joined across losses."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from behavior_pomdp.arl.figure import HIP, to_pixels, torso_length
from behavior_pomdp.arl.perception.keypoints import PoseTracker
from behavior_pomdp.arl.series import Recording
from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.vision.sampling import to_grey

Tracklet = dict[float, Floats]
"""The (8, 2) poses of one identity, by time."""

_GOLDEN_RATIO = 0.618034
_LOOKS, _FIRST_LOOKS = 3, 12
"""Places beside a lone person at which to look for their partner, in a picture and in the first."""
_ROWS, _CHANGE, _MEAN_GAIN = 120, 12, 0.05
"""Of the thumbnail in which movement is sought, and the grey levels that count as a change."""
_ALIVE = 0.15
"""The picture changes at more than this share of a person's keypoints, even as they stand."""
# Standard deviations of what changes while somebody is lost, in torso lengths and seconds.
_SIDEWAYS, _WALKING, _UPWARDS, _LOG_SIZE = 0.4, 1.0, 0.3, 0.2
_SAME = 12.0
"""Squared Mahalanobis distance up to which two tracklets may be one person."""


def track_pair(pictures: Iterable[tuple[float, Picture]]) -> Recording:
    """(n,) times at which both are in view, and (n, 32) keypoints. The first starts on the left."""
    tracker, motion = PoseTracker(), _Motion()
    changes = defaultdict(list)
    tracklets: dict[int, Tracklet] = defaultdict(dict)
    # Steps of the golden ratio spread any number of looks evenly over the width.
    places = (count * _GOLDEN_RATIO % 1 for count in itertools.count(1))
    for time, picture in pictures:
        if tracker.due(time):
            # One look goes on when two are in view, since one of them may be a passer-by.
            looks = 1 if len(tracker.poses) > 1 else _LOOKS if tracklets else _FIRST_LOOKS
            tracker.step(picture, time, itertools.islice(places, looks))
            motion.step(picture)
            for identity, pose in tracker.poses.items():
                tracklets[identity][time] = pose
                changes[identity].append(motion.share(pose))
    # The landmark network also takes furniture for a person, and then keeps following it.
    return pair_up([each for key, each in tracklets.items() if np.mean(changes[key]) > _ALIVE])


class _Motion:
    """Where a picture differs from the running mean of those before it."""

    def __init__(self) -> None:
        self._mean = np.zeros(0)
        self._changed = np.zeros((1, 1), np.uint8)

    def step(self, picture: Picture) -> None:
        size = max(picture.shape[1] * _ROWS // len(picture), 1), _ROWS
        grey = cv2.resize(to_grey(picture), size, interpolation=cv2.INTER_AREA).astype(float)
        mean = self._mean if self._mean.shape == grey.shape else grey
        changed = (np.abs(grey - mean) > _CHANGE).astype(np.uint8)
        self._changed = np.asarray(cv2.dilate(changed, np.ones((5, 5))), np.uint8)
        self._mean = mean + _MEAN_GAIN * (grey - mean)

    def share(self, pose: Floats) -> float:
        """Of the keypoints, at which it has changed."""
        x, y = to_pixels(pose, self._changed).astype(int).T
        return float(
            self._changed[y.clip(0, _ROWS - 1), x.clip(0, self._changed.shape[1] - 1)].mean()
        )


def pair_up(tracklets: list[Tracklet]) -> Recording:
    """The two who are longest together, large and level, each with the tracklets that go on."""
    present = defaultdict(list)
    for number, tracklet in enumerate(tracklets):
        for time, pose in tracklet.items():
            present[time].append((number, pose))
    scores: Counter[tuple[int, int]] = Counter()
    for people in present.values():
        for (one, pose), (other, second) in itertools.combinations(people, 2):
            size = min(torso_length(pose), torso_length(second))
            scores[one, other] += size * np.exp(-abs(pose[HIP, 1] - second[HIP, 1]) / size)
    if not scores:
        return np.zeros(0), np.zeros((0, 0))
    [(chosen, _)] = scores.most_common(1)
    pair = [dict(tracklets[number]) for number in chosen]
    rest = [tracklet for number, tracklet in enumerate(tracklets) if number not in chosen]
    while rest:
        costs = np.array([[_mismatch(person, tracklet) for person in pair] for tracklet in rest])
        if costs.min() > _SAME:
            break
        number, person = divmod(int(costs.argmin()), 2)
        pair[person] = rest.pop(number) | pair[person]
    times = sorted(pair[0].keys() & pair[1].keys())
    pair.sort(key=lambda person: person[times[0]][HIP, 0])
    return np.array(times), np.array([np.ravel([each[time] for each in pair]) for time in times])


def _mismatch(person: Tracklet, tracklet: Tracklet) -> float:
    """Squared Mahalanobis distance in place and size, where the two are nearest in time."""
    if len(person.keys() & tracklet.keys()) > len(tracklet) / 4:
        return np.inf  # They are in view together, for longer than a tracker's double lasts.
    known, times = np.sort(list(person)), np.array(list(tracklet))
    nearest = known[np.interp(times, known, np.arange(len(known))).round().astype(int)]
    gaps = np.abs(times - nearest)
    before, after = person[nearest[gaps.argmin()]], tracklet[times[gaps.argmin()]]
    spreads = torso_length(before) * np.array([_SIDEWAYS + _WALKING * gaps.min(), _UPWARDS])
    growth = np.log(torso_length(after) / torso_length(before)) / _LOG_SIZE
    # The normaliser makes a short gap count for more than a long one, in which anything fits.
    doubt = 2 * np.log1p(_WALKING * min(gaps.min(), 3.0) / _SIDEWAYS)
    return float((((after - before)[HIP] / spreads) ** 2).sum() + growth**2 + doubt)
