"""A head and two hands on `tracks`, drawn for RViz as a stick figure on `figure`."""

import math

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import JointState
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from behavior_pomdp.arl.figure import GROUND, Figure, figure_of
from behavior_pomdp.arl.perception.blobs import BLOB_PARTS
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.avatar_base import AvatarNode
from behavior_pomdp.nodes.support.plain import run_plain

_METRES = 1.8
"""In one picture height."""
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

    def __init__(self) -> None:
        super().__init__("stick_figure")
        if self.values["colour"] not in _COLOURS:
            raise InputError(f"colour is {self.values['colour']!r}: use {' or '.join(_COLOURS)}")
        red, green, blue = _COLOURS[self.values["colour"]]
        self._colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        self._publisher = self.create_publisher(MarkerArray, "figure", 1)
        self.create_subscription(JointState, "tracks", self._draw, 1)

    def _draw(self, message: JointState) -> None:
        blobs = self.values_of(message, BLOB_PARTS)
        if blobs is None or not self._publisher.get_subscription_count():
            return
        markers = figure_markers(figure_of(blobs), self.values["offset"])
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
