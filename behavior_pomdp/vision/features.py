"""What the tracker makes of one picture, whichever front end ran."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.vision.settings import VisionSettings


@dataclass(frozen=True)
class Features:
    """One subject's latest measurement. A subject is a person, or the flow front end's region.

    Lengths are in spans: shoulder widths, or quarters of the width of a 4:3 picture.
    """

    identity: int
    time: float
    """Stamp of the picture in which it was made, s."""
    interval: float
    """Time over which the flow was measured, s. It is 0 where the subject was not seen before."""
    precision: Floats
    """(d, d) J = Mᵀ (Λ_p + Λ_v)⁻¹ M, for flow in spans a second."""
    information: Floats
    """(d,) h = Mᵀ (Λ_p + Λ_v)⁻¹ μ_v."""
    values: Floats
    """`VisionSettings.blocks`, laid end to end."""
    confidence: Floats
    """(blocks,) from 0, unknown, to 1."""
    box: Floats
    """(4,) left, top, right and bottom, as fractions of the picture."""
    speed: float = 0.0
    """Of what moves, spans a second."""
    lift: float = 0.0
    """How far a hand is from where it would hang, spans."""
    facing: bool = True
    """Whether they face the camera, and so can command."""
    keypoints: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """(joints, 3) x and y as fractions of the picture, and visibility. See `body.skeleton`."""
    span: float = 0.0
    """What a shoulder width measures at their distance, however they are turned, as a fraction of
    the picture's width. It is 0 for the flow front end."""

    @classmethod
    def blank(cls, settings: VisionSettings) -> "Features":
        """Features that say nothing."""
        d, sizes = settings.flow_size, [block.size for block in settings.blocks]
        unknown = np.zeros((d, d)), np.zeros(d), np.zeros(sum(sizes)), np.zeros(len(sizes))
        return cls(0, 0.0, 0.0, *unknown, np.array([0.0, 0.0, 1.0, 1.0]))


@dataclass(frozen=True)
class Scene:
    """Everybody in view. Not every picture is measured, so features may be a little older."""

    time: float
    """Stamp of the picture, s."""
    subjects: tuple[Features, ...]


class Tracker(Protocol):
    """The first stage."""

    def reset(self) -> None:
        """Forget every picture so far."""

    def skip(self, time: float) -> Scene | None:
        """The scene, if a picture with this stamp would not be looked at. That spares decoding."""

    def step(self, picture: Picture, time: float) -> Scene:
        """Take in one picture, grey or BGR, whose stamp is `time` in seconds."""


def main_subject(scenes: Iterable[Scene]) -> tuple[Features, ...]:
    """Each measurement, once, of whoever in a clip gestures most, largest and facing the camera."""
    tracks: dict[int, dict[float, Features]] = {}
    for scene in scenes:
        for features in scene.subjects:
            tracks.setdefault(features.identity, {})[features.time] = features

    def prominence(track: dict[float, Features]) -> float:
        return sum(
            (f.facing + 0.1) * (f.lift + 0.2) * (f.box[3] - f.box[1]) for f in track.values()
        )

    return tuple(max(tracks.values(), key=prominence, default={}).values())
