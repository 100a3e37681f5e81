"""From pictures to the keypoints of one person, through the body front end."""

from collections.abc import Iterable

import numpy as np

from behavior_pomdp.arl.figure import draw_bones, torso_length
from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.vision.body import skeleton
from behavior_pomdp.vision.body.tracker import BodyTracker
from behavior_pomdp.vision.settings import BODY, BodySettings, VisionSettings

_PERIOD = 1 / 15
"""s. The landmark network sees every measured picture, as flow alone loses a quick hand."""
_HIDDEN_GAIN = 0.3
"""Of the way to the network's guess that a keypoint moves in a step while it is out of sight."""


class PoseTracker:
    """The poses of everybody in view. `mirrored` says that the camera mirrors.

    A pose is (8, 2), in the order of KEYPOINT_PARTS, in picture heights from the picture's middle.
    """

    def __init__(self, mirrored: bool = False) -> None:
        rates = BodySettings(period=_PERIOD, moving_period=_PERIOD / 2, standing_period=_PERIOD)
        self._tracker = BodyTracker(VisionSettings(front_end=BODY, body=rates), mirrored)
        self.poses: dict[int, Floats] = {}
        """By identity."""

    def due(self, time: float) -> bool:
        """Whether a picture with this stamp is to be measured. About 15 a second are."""
        return self._tracker.skip(time) is None

    def step(self, picture: Picture, time: float, beside: Iterable[float] = ()) -> None:
        """Update `poses` from a picture that is due. For `beside`, see `BodyTracker.step`."""
        before, self.poses = self.poses, {}
        for subject in self._tracker.step(picture, time, beside).subjects:
            points = subject.keypoints
            arms = (points[part] for part in (skeleton.WRISTS, skeleton.ELBOWS, skeleton.SHOULDERS))
            joints = np.vstack([points[skeleton.NOSE], *arms, points[skeleton.HIPS].mean(axis=0)])
            pose = (joints[:, :2] - 0.5) * (picture.shape[1] / picture.shape[0], 1.0)
            lag = (1 - _HIDDEN_GAIN) * (1 - joints[:, 2:])
            self.poses[subject.identity] = pose + lag * (before.get(subject.identity, pose) - pose)


class KeypointTracker:
    """Follows the largest person in view, for as long as they stay."""

    def __init__(self, mirrored: bool = False) -> None:
        self._tracker, self._mirrored, self._followed = PoseTracker(mirrored), mirrored, 0
        self.due = self._tracker.due

    def step(self, picture: Picture, time: float) -> Floats | None:
        """(16,) values in the order of KEYPOINT_PARTS, or None if nobody is in view."""
        self._tracker.step(picture, time)
        poses = self._tracker.poses
        if not poses:
            return None
        if self._followed not in poses:
            self._followed = max(poses, key=lambda identity: torso_length(poses[identity]))
        return poses[self._followed].ravel()

    def annotate(self, picture: Picture, values: Floats | None) -> Picture:
        """A copy of the picture with the person's bones on it."""
        shown = picture.copy()
        if values is not None:
            pose = values.reshape(-1, 2) * (-1 if self._mirrored else 1, 1)
            draw_bones(shown, pose, (80, 220, 80))
        return shown
