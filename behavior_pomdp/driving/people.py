"""Where people are, from their place and size in the picture of a pinhole camera."""

import math
from dataclasses import dataclass

from behavior_pomdp.vision.features import Features, Scene

_TRUE_SIZE = 1.1
"""On the network's scale, adults stand about 1.55 m tall. They are taken to be 1.7 m."""
_HALF_BODY = 0.3
"""m from the middle of a person to the outside of a hanging arm."""
RAISED_PALM = 0.4
"""m above the shoulders that must be in view, or a raised palm would not be seen."""


@dataclass(frozen=True)
class Camera:
    """Every length is in widths of the picture."""

    focal: float
    centre_x: float
    centre_y: float
    height: float

    @classmethod
    def with_view(cls, field_of_view: float, height: float) -> "Camera":
        """A centred camera that sees `field_of_view` rad from side to side."""
        return cls(0.5 / math.tan(field_of_view / 2), 0.5, height / 2, height)


@dataclass(frozen=True)
class Person:
    """The middle of somebody's shoulders, in metres from the camera."""

    identity: int
    ahead: float
    left: float
    above: float
    spare_left: float
    """How far the camera can turn left before their body leaves the picture, rad."""
    spare_right: float
    headroom: float
    """Share of their distance by which the camera can near them and still see a raised palm."""

    @property
    def place(self) -> complex:
        """Metres ahead + i · metres to the left."""
        return complex(self.ahead, self.left)


@dataclass(frozen=True)
class People:
    """Everybody whose body is in the picture stamped `time`, s."""

    time: float
    changed: bool
    """The picture differs from the one before. A driver that hangs may repeat one."""
    subjects: tuple[Person, ...]

    def find(self, identity: int | None) -> Person | None:
        """The person with this identity, if they are in view."""
        return next((person for person in self.subjects if person.identity == identity), None)


def locate(
    scene: Scene, camera: Camera, shoulder_width: float, mirrored: bool, changed: bool
) -> People:
    """Depth is focal · true shoulder width / span. `mirrored` says that the keypoints are."""

    def place(features: Features) -> Person:
        x, y = map(float, features.keypoints[:2, :2].mean(axis=0))
        x, y = 1 - x if mirrored else x, y * camera.height
        scale = _TRUE_SIZE * shoulder_width / features.span
        half = _HALF_BODY / scale

        def bearing(column: float) -> float:
            return math.atan2(camera.centre_x - column, camera.focal)

        return Person(
            features.identity,
            ahead=scale * camera.focal,
            left=scale * (camera.centre_x - x),
            above=scale * (camera.centre_y - y),
            spare_left=bearing(x + half) - bearing(1),
            spare_right=bearing(0) - bearing(x - half),
            # A height over the optical axis grows in the picture as 1 / depth.
            headroom=(y - RAISED_PALM / scale) / camera.centre_y,
        )

    return People(scene.time, changed, tuple(place(own) for own in scene.subjects if own.span))
