"""The keypoints that are kept of BlazePose's 33, and the body's own frame."""

from typing import NamedTuple

import numpy as np

from behavior_pomdp.arrays import Floats, Places
from behavior_pomdp.vision.body.networks import Landmarks
from behavior_pomdp.vision.settings import BodySettings

SHOULDERS, ELBOWS, WRISTS, KNUCKLES, HIPS = (slice(2 * n, 2 * n + 2) for n in range(5))
"""Each is the person's left, and then their right."""
NOSE = 10
ARMS = slice(0, 8)
BONES = ((0, 1), (0, 8), (1, 9), (8, 9), *((joint, joint + 2) for joint in range(6)))
_SOURCES = np.array([[11, 12, 13, 14, 15, 16, *hands, 23, 24, 0] for hands in ((17, 18), (19, 20))])
"""Each keypoint is the mean of two landmarks, which differ only for the knuckles."""
_TORSO = [0, 1, 8, 9]
_LEAST_SPAN = 8.0
"""Pixels."""


class Skeleton(NamedTuple):
    """One reading of the landmark network."""

    places: Places
    """(11,) pixels."""
    visibility: Floats
    """(11,) the probability that each is in the picture and not hidden."""
    depths: Floats
    """(11,) shoulder widths further from the camera than the middle of the shoulders."""
    span: float
    """Pixels that a shoulder width measures at this distance, however the person is turned."""
    turn: float
    """Degrees from facing the camera, up to 180."""

    @classmethod
    def of(cls, landmarks: Landmarks, shape: tuple[int, ...], settings: BodySettings) -> "Skeleton":
        """From the landmarks in a picture of this shape."""
        places, visibility, world = (
            part[_SOURCES].mean(axis=0)
            for part in (landmarks.places, landmarks.visibility, landmarks.world)
        )
        weights = visibility[_TORSO] + 0.05
        seen, real = (
            weights @ abs(points - weights @ points / weights.sum()) ** 2
            for points in (places[_TORSO], world[_TORSO, :2] @ [1, 1j])
        )
        span = settings.shoulder_width * float(np.sqrt(seen / (real + 1e-9)))
        # The network does not know where the picture ends, and guesses at what lies beyond.
        x, y = places.real, places.imag
        beyond = np.max([-x, x - shape[1], -y, y - shape[0]], axis=0) / (span + 1e-9)
        visibility = visibility * np.clip(1 - 4 * beyond, 0, 1)
        # It also folds back a forearm that leaves by a side, so an elbow there hides its hand.
        inside = np.minimum(x[ELBOWS], shape[1] - x[ELBOWS]) / (span + 1e-9)
        visibility[WRISTS.start : KNUCKLES.stop] *= np.tile(np.clip(5 * inside - 0.5, 0, 1), 2)
        depths = (world[:, 2] - world[SHOULDERS, 2].mean()) / settings.shoulder_width
        across = world[0] - world[1]
        turn = float(np.degrees(abs(np.arctan2(across[2], across[0]))))
        return cls(places, visibility, depths, span, turn)

    @property
    def neck(self) -> complex:
        """The middle of the shoulders."""
        return complex(self.places[SHOULDERS].mean())

    @property
    def plausible(self) -> bool:
        """Whether it is upright with both shoulders in view. The network also sees ghosts."""
        torso = (self.places[HIPS].mean() - self.neck).imag
        seen = self.visibility[SHOULDERS].min() > 0.5 and self.span > _LEAST_SPAN
        return bool(seen and torso > 0.6 * self.span)

    def covers(self, place: complex) -> bool:
        """Whether the place is on the head, an arm, or the torso and legs."""
        offset = (place - self.neck) / self.span
        on_trunk = abs(offset.real) < 0.7 and -1 < offset.imag < 4
        return bool(on_trunk or abs(self.places - place).min() < 0.5 * self.span)
