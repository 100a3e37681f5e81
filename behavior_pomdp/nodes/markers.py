"""`markers` for RViz: the belief, the command, the reason for a stop, the operator and the path.

All are in the odometry's frame, so they need no transform. The board of bars travels with the
robot, and reads upright from above with x up, as rviz/drive.rviz looks at it.
"""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped, Pose, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import ColorRGBA, String
from visualization_msgs.msg import Marker, MarkerArray

from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.msg import Belief, Status
from behavior_pomdp.nodes.support.base import open_model
from behavior_pomdp.nodes.support.messages import heading_of, seconds
from behavior_pomdp.nodes.support.plain import run_plain
from behavior_pomdp.nodes.support.stage import LATCHED

_PERIOD = 0.1
_STALE = 1.0
"""Seconds after which a belief or a status is no longer shown as the present one."""
_PATH_STEP, _PATH_POINTS = 0.02, 5000
_BOARD, _ROW, _BAR, _LETTERS = 0.55 - 1.1j, 0.17, 0.8, 0.13
"""Where the first bar begins, from the robot, and sizes, in metres."""
_FORESIGHT = 4.0
"""Seconds of travel that the command's curve shows."""
_WHITE, _GREY = (1.0, 1.0, 1.0), (0.35, 0.35, 0.35)
_GREEN, _AMBER, _RED, _BLUE = (0.3, 0.85, 0.35), (1.0, 0.7, 0.15), (1.0, 0.3, 0.3), (0.3, 0.6, 1.0)
_STATE_COLOURS = {
    Status.STANDING: _WHITE,
    Status.MOVING: _GREEN,
    Status.TURNING_BACK: _AMBER,
    Status.CALLING: _BLUE,
}

Colour = tuple[float, float, float]


def _point(place: complex, height: float = 0.0) -> Point:
    return Point(x=float(place.real), y=float(place.imag), z=height)


def _marker(group: str, kind: int, colour: Colour, **fields: Any) -> Marker:
    red, green, blue = colour
    return Marker(ns=group, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=1.0), **fields)


def _line(group: str, places: Sequence[complex], width: float, colour: Colour, z: float) -> Marker:
    points = [_point(place, z) for place in places]
    return _marker(group, Marker.LINE_STRIP, colour, points=points, scale=Vector3(x=width))


def _text(group: str, text: str, place: complex, colour: Colour = _WHITE) -> Marker:
    # RViz 2 takes the width of a space from x, and by default makes it far too wide.
    size, pose = Vector3(x=_LETTERS / 3, z=_LETTERS), Pose(position=_point(place, 0.05))
    return _marker(group, Marker.TEXT_VIEW_FACING, colour, text=text, pose=pose, scale=size)


def belief_bars(names: Sequence[str], chances: Sequence[float], robot: complex) -> list[Marker]:
    """One bar for each action, which sums the displays that ask for it."""
    totals = dict.fromkeys(names, 0.0)
    for name, chance in zip(names, chances, strict=True):
        totals[name] += chance
    markers = []
    for row, (name, chance) in enumerate(totals.items()):
        start = robot + _BOARD - row * _ROW - 0.45j
        end = start - 1j * _BAR * max(chance, 0.01)
        markers.append(_text("belief", name, start + 0.42j))
        markers.append(_line("belief", [start, start - 1j * _BAR], 0.1, _GREY, 0.0))
        markers.append(_line("belief", [start, end], 0.1, _GREEN, 0.02))
    return markers


def command_markers(status: Status | None, robot: complex, heading: float) -> list[Marker]:
    """The state in words and, while the robot moves, where the command leads."""
    place = robot + _BOARD + 2.4 * _ROW - 0.65j
    if status is None:
        return [_text("command", "no word from the executor", place, _RED)]
    detail = status.reason
    if status.state == Status.MOVING:
        detail = f"{status.action}, {status.linear:+.2f} m/s, {status.angular:+.2f} rad/s"
        detail += f"\n{status.reason}"
    elif status.state == Status.CALLING:
        detail = status.action
    words = f"{status.state}\n{detail}".strip()
    markers = [_text("command", words, place, _STATE_COLOURS.get(status.state, _RED))]
    if status.linear or status.angular:
        times = np.linspace(0, _FORESIGHT, 20)
        facing = np.exp(1j * (heading + status.angular * times))
        # The curve is that of the robot's nose, so that a turn on the spot shows too.
        nose = robot + np.cumsum(status.linear * facing * times[1]) + 0.4 * facing
        tip = [_point(nose[-2], 0.06), _point(nose[-1] + 0.15 * _unit(nose[-1] - nose[-2]), 0.06)]
        size = Vector3(x=0.04, y=0.13, z=0.15)
        markers.append(_line("command", list(nose), 0.04, _AMBER, 0.06))
        markers.append(_marker("command", Marker.ARROW, _AMBER, points=tip, scale=size))
    return markers


def _unit(step: complex) -> complex:
    return complex(np.exp(1j * np.angle(step)))


def robot_markers(path: Sequence[complex], robot: complex, heading: float) -> list[Marker]:
    """A triangle that points ahead, and the way that it has come."""
    corners = robot + np.exp(1j * heading) * np.array([0.25, -0.15 + 0.15j, -0.15 - 0.15j, 0.25])
    markers = [_line("robot", list(corners), 0.03, _WHITE, 0.04)]
    return [*markers, _line("path", [*path, robot], 0.03, _BLUE, 0.01)] if path else markers


def operator_markers(point: Any, robot: complex, heading: float) -> list[Marker]:
    """A post where the operator stands. The camera is taken to look ahead from the origin."""
    seen = complex(point.z, -point.x)
    place = robot + seen * np.exp(1j * heading)
    pose, size = Pose(position=_point(place, 0.85)), Vector3(x=0.35, y=0.35, z=1.7)
    post = _marker("operator", Marker.CYLINDER, _GREEN, pose=pose, scale=size)
    return [post, _text("operator", f"operator, {abs(seen):.1f} m", place + 0.4)]


class Markers(Node):
    """Draws only while somebody looks. Without `odom`, the robot stays at the origin."""

    def __init__(self) -> None:
        super().__init__("markers")
        self._model_path = self.declare_parameter("model", "").value
        self._model = open_model(self._model_path)
        self._odometry = Odometry()
        self._odometry.header.frame_id = "odom"
        self._path: deque[complex] = deque(maxlen=_PATH_POINTS)
        self._latest: dict[type, tuple[float, Any]] = {}
        self._drawn: set[tuple[str, int]] = set()
        self._publisher = self.create_publisher(MarkerArray, "markers", 1)
        self._beliefs: Any = None
        self.create_subscription(Status, "status", self._keep, 1)
        self.create_subscription(PointStamped, "operator", self._keep, 1)
        self.create_subscription(Odometry, "odom", self._on_odometry, qos_profile_sensor_data)
        self.create_subscription(String, "model", self._swap, LATCHED)
        self.create_timer(_PERIOD, self._draw)

    def _keep(self, message: Any) -> None:
        self._latest[type(message)] = time.monotonic(), message

    def _fresh(self, kind: type) -> Any:
        received, message = self._latest.get(kind, (-np.inf, None))
        return message if time.monotonic() - received < _STALE else None

    def _swap(self, message: String) -> None:
        try:
            self._model = open_model(message.data or self._model_path)
        except BehaviorError as error:
            self.get_logger().warning(f"the bars lose their names: {error}")

    def _place(self) -> complex:
        position = self._odometry.pose.pose.position
        return complex(position.x, position.y)

    def _on_odometry(self, odometry: Odometry) -> None:
        if seconds(odometry.header.stamp) < seconds(self._odometry.header.stamp):
            self._path.clear()
        self._odometry = odometry
        if not self._path or abs(self._place() - self._path[-1]) > _PATH_STEP:
            self._path.append(self._place())

    def _draw(self) -> None:
        status = self._fresh(Status)
        if not self._publisher.get_subscription_count():
            return
        if status and self._beliefs is None:
            # Any earlier, this subscription would start the stages before the executor is ready.
            self._beliefs = self.create_subscription(Belief, "belief", self._keep, 1)
        robot, heading = self._place(), heading_of(self._odometry.pose.pose)
        markers = robot_markers(self._path, robot, heading) + command_markers(
            status, robot, heading
        )
        if operator := self._fresh(PointStamped):
            markers += operator_markers(operator.point, robot, heading)
        if (belief := self._fresh(Belief)) and belief.probabilities:
            names = [f"display {n}" for n in range(1, len(belief.probabilities))]
            if belief.model == self._model.fingerprint:
                names = list(self._model.display_actions)
            markers += belief_bars([*names, "background"], belief.probabilities, robot)
        for number, marker in enumerate(markers):
            marker.id = sum(earlier.ns == marker.ns for earlier in markers[:number])
        before, self._drawn = self._drawn, {(marker.ns, marker.id) for marker in markers}
        markers += [Marker(ns=ns, id=n, action=Marker.DELETE) for ns, n in before - self._drawn]
        for marker in markers:
            marker.header.frame_id = self._odometry.header.frame_id
        self._publisher.publish(MarkerArray(markers=markers))


def main() -> int:
    """Run this node."""
    return run_plain(Markers)


if __name__ == "__main__":
    raise SystemExit(main())
