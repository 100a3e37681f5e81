"""A person's `tracks` as a stick figure: markers for RViz, a picture, and the arms' angles."""

import math

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from behavior_pomdp.arl.channels import BLOB_PARTS, KEYPOINT_PARTS, PLACE_PARTS
from behavior_pomdp.arl.figure import (
    ARM_JOINTS,
    GROUND,
    Figure,
    Framing,
    arm_angles,
    draw_figure,
    figure_of,
)
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.avatar_base import (
    AvatarNode,
    Placement,
    TrackReader,
    state_message,
)
from behavior_pomdp.nodes.support.messages import image_message
from behavior_pomdp.nodes.support.plain import run_plain

_METRES = 1.8
"""In one picture height."""
_LAYOUTS = (KEYPOINT_PARTS, BLOB_PARTS, PLACE_PARTS)
_COLOURS = {"amber": (1.0, 0.75, 0.3), "blue": (0.35, 0.6, 1.0), "green": (0.35, 0.85, 0.4)}


def figure_markers(figure: Figure, offset: float) -> list[Marker]:
    """The figure stands on the ground and faces along x, so y is to its viewer's right."""

    def point(place: Floats) -> Point:
        return Point(y=float(offset + _METRES * place[0]), z=float(_METRES * (GROUND - place[1])))

    ends = [point(end) for end in figure.bones.reshape(-1, 2)]
    markers = [Marker(type=Marker.LINE_LIST, points=ends, scale=Vector3(x=0.03))]
    for centre, radii, angle in zip(figure.centres, figure.radii, figure.angles, strict=True):
        first, second = (2 * _METRES * radii).tolist()
        # The picture's y points down, so its angles turn the other way about x.
        turn = Quaternion(x=math.sin(-angle / 2), w=math.cos(angle / 2))
        pose = Pose(position=point(centre), orientation=turn)
        scale = Vector3(x=first, y=first, z=second)
        markers.append(Marker(type=Marker.SPHERE, pose=pose, scale=scale))
    return markers


class StickFigure(AvatarNode):
    """The figure fades a second after the person was last seen."""

    def __init__(self, placement: Placement | None = None) -> None:
        super().__init__("stick_figure", placement)
        if self.values["colour"] not in _COLOURS:
            raise InputError(f"colour is {self.values['colour']!r}: use {' or '.join(_COLOURS)}")
        red, green, blue = _COLOURS[self.values["colour"]]
        self._colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        self._publisher = self.create_publisher(MarkerArray, "figure", 1)
        self._arms = self.create_publisher(JointState, "joint_states", 10)
        self._view = self.create_publisher(Image, "figure_image", 1)
        self._readers = {parts: TrackReader(self, parts) for parts in _LAYOUTS}
        self._framing = Framing()
        self.create_subscription(JointState, "tracks", self._on_tracks, 1)

    def _on_tracks(self, message: JointState) -> None:
        names = set(map(str.lower, message.name))
        parts = next(filter(names.issuperset, _LAYOUTS), PLACE_PARTS)
        values = self._readers[parts].read(message)
        if values is None or not names:
            return
        figure = figure_of(self._framing.fit(values) if parts == KEYPOINT_PARTS else values)
        stamp = self.stamp_of(message) * 1e-9
        self._arms.publish(state_message(stamp, ARM_JOINTS, arm_angles(figure)))
        if self._publisher.get_subscription_count():
            self._mark(figure)
        if self._view.get_subscription_count():
            picture, own = np.full((300, 400, 3), 36, np.uint8), self._colour
            draw_figure(picture, figure, (255 * own.b, 255 * own.g, 255 * own.r))
            self._view.publish(image_message(picture, stamp))

    def _mark(self, figure: Figure) -> None:
        markers = figure_markers(figure, self.values["offset"])
        for number, marker in enumerate(markers):
            marker.header.frame_id = self.values["frame_id"]
            marker.ns, marker.id, marker.color = (
                self.get_fully_qualified_name(),
                number,
                self._colour,
            )
            marker.lifetime.sec = 1
        self._publisher.publish(MarkerArray(markers=markers))


def main() -> int:
    """Run this node."""
    return run_plain(StickFigure)


if __name__ == "__main__":
    raise SystemExit(main())
