"""One tracked person: keypoints from the network when they are due, and from flow in between."""

from dataclasses import replace
from math import log

import numpy as np

from behavior_pomdp.arrays import Floats, Picture, Places
from behavior_pomdp.vision.body.arms import Arms
from behavior_pomdp.vision.body.crop_flow import CropFlow
from behavior_pomdp.vision.body.networks import Crop, Landmarks
from behavior_pomdp.vision.body.skeleton import ARMS, HIPS, Skeleton
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.settings import VisionSettings

# Standard deviations of what changes between two sightings of one person.
_PLACE = 0.5
_WALKING = 2.0
"""Shoulder widths, and shoulder widths a second."""
_LOG_SIZE = 0.2
_LOG_COLOUR = 0.1
_LOG_BRIGHTNESS = 0.4
_RESTING = 0.25
"""Shoulder widths from where it hangs, within which a hand is at rest."""
_BEARINGS = np.linspace(-0.35, 0.35, 5) + 1j * np.linspace(0.1, 1.3, 7)[:, None]
"""Where on the torso the clothes are sampled."""


class Sighting:
    """Somebody whom the landmark network has just seen."""

    def __init__(self, picture: Picture, landmarks: Landmarks, settings: VisionSettings) -> None:
        self.skeleton = skeleton = Skeleton.of(landmarks, picture.shape, settings.body)
        self.crop = landmarks.crop
        down = skeleton.places[HIPS].mean() - skeleton.neck + 1e-6
        places = skeleton.neck - 1j * down / abs(down) * skeleton.span * _BEARINGS.ravel()
        rows = np.clip(places.imag, 0, picture.shape[0] - 1).astype(int)
        columns = np.clip(places.real, 0, picture.shape[1] - 1).astype(int)
        pixels = np.sort(picture[rows, columns].reshape(len(rows), -1)[:, :3], axis=0)
        self.clothes: Floats = np.log(pixels[len(rows) // 2] + 30.0) * np.ones(3)
        """(3,) the log of the torso's median colour."""


class Person:
    """A track. It outlives a short occlusion, during which it is `hidden`."""

    def __init__(self, identity: int, sighting: Sighting, time: float, settings: VisionSettings):
        self._settings, self._flow = settings, CropFlow(settings)
        self.features = replace(Features.blank(settings), identity=identity, time=time)
        self.skeleton, self.crop, self._clothes = sighting.skeleton, sighting.crop, sighting.clothes
        self.seen_at = self._still_at = time
        self.hidden, self._missed = True, False
        self._shifts: Places = np.zeros_like(self.skeleton.places)
        """How far flow has carried each keypoint since the last call."""
        self._seen_neck, self._velocity, self._surprise = sighting.skeleton.neck, 0j, 0.0

    def mismatch(self, sighting: Sighting, time: float) -> float:
        """Squared Mahalanobis distance of a sighting, in place, size and clothes."""
        elapsed, span = time - self.seen_at, self.skeleton.span
        expected = self.skeleton.neck + self.hidden * min(elapsed, 1.0) * self._velocity
        place = abs(sighting.skeleton.neck - expected) / span / (_PLACE + _WALKING * elapsed)
        size = log(sighting.skeleton.span / span) / _LOG_SIZE
        change = sighting.clothes - self._clothes
        colour, brightness = change.var() / _LOG_COLOUR**2, change.mean() / _LOG_BRIGHTNESS
        return float(place**2 + size**2 + 3 * colour + brightness**2)

    def urgency(self, time: float) -> float:
        """From 1 upwards, a call of the landmark network is due."""
        if self._missed:
            return np.inf
        body = self._settings.body
        period = body.moving_period if self._stirred else body.standing_period
        # Flow keeps up with a hand that waves on the spot, and falls behind one that travels.
        # Somebody who is turned away gives no command, and only has to be kept in sight.
        reach = abs(self._shifts - self._shifts[0]).max() / self.skeleton.span
        starting = self._stirred and time - self._still_at < body.onset_time
        if self.features.facing and (starting or max(reach, self._surprise) > body.reach):
            period = body.travelling_period
        return (time - self.seen_at + 0.4 * body.period) / period

    def carry(self, picture: Picture, time: float) -> None:
        """Move the keypoints with the flow."""
        self._interval = time - self.features.time
        self._movement = movement = self._flow.measure(
            picture, self.skeleton, self._interval, self.features.lift < _RESTING
        )
        self._stirred |= movement.stirring > self._settings.body.stirring
        if movement.stirring <= self._settings.body.stirring and self.features.lift < _RESTING:
            self._still_at = time
        self._shifts = self._shifts + movement.shifts
        self.skeleton = self.skeleton._replace(places=self.skeleton.places + movement.shifts)
        self.crop = Crop(self.crop.centre + complex(movement.shifts[0]), self.crop.up)

    def rescale(self, factor: float) -> None:
        """The camera has changed its resolution. They must be seen again."""
        places, span = factor * self.skeleton.places, factor * self.skeleton.span
        self.skeleton = self.skeleton._replace(places=places, span=span)
        self.crop, self.hidden = Crop(factor * self.crop.centre, factor * self.crop.up), True

    def miss(self, at_once: bool) -> None:
        """The network did not find them. It may try once more, unless it found somebody else."""
        self.hidden, self._missed = self.hidden or self._missed or at_once, True

    def correct(self, picture: Picture, sighting: Sighting, time: float) -> None:
        """Take the network's word for the keypoints."""
        new = sighting.skeleton
        if self.hidden or time == self.seen_at:
            self.arms, self._interval, self._stirred = Arms(self._settings.body), 0.0, True
        else:
            new = new._replace(span=(new.span + self.skeleton.span) / 2)
            errors = new.places - self.skeleton.places
            self._surprise = float(
                (abs(errors - errors[:2].mean()) * new.visibility)[ARMS].max() / new.span
            )
            self._velocity = (new.neck - self._seen_neck) / (time - self.seen_at)
            # One more call follows the end of a movement, as flow loses a hand that is blurred.
            self._stirred = self._movement.stirring > self._settings.body.stirring
        self._clothes = self._clothes + 0.2 * (sighting.clothes - self._clothes)
        self.skeleton, self.crop, self.hidden = new, sighting.crop, False
        self.seen_at, self._seen_neck, self._missed = time, new.neck, False
        self._shifts = np.zeros_like(new.places)
        self._flow.anchor(picture, new)

    def measure(self, shape: tuple[int, ...], time: float) -> Features:
        """The features in a picture of this shape, after `carry`, `correct` or both."""
        skeleton, size = self.skeleton, np.array([shape[1], shape[0]])
        flutter: Floats = np.zeros(2)
        flow = 0 * self.features.precision, 0 * self.features.information
        if self._interval:
            flutter, flow = self._movement.flutter, self._movement[3:]
        values, confidence = self.arms.step(skeleton, flutter, self._interval)
        places = skeleton.places.view(np.float64).reshape(-1, 2) / size
        margin = 0.5 * skeleton.span / size
        box = np.concatenate([places.min(axis=0) - margin, places.max(axis=0) + margin])
        self.features = Features(
            self.features.identity,
            time,
            self._interval,
            *flow,
            values,
            confidence,
            box,
            self.arms.speed,
            self.arms.lift,
            skeleton.turn < self._settings.body.widest_turn,
            np.column_stack([places, skeleton.visibility]),
            skeleton.span / shape[1],
        )
        return self.features
