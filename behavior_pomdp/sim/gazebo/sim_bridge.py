"""A stand-in for ros_gz_bridge's parameter_bridge: sim_bridge --ros-args -p config_file:=FILE"""

import array
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.node import Node

from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.plain import run_plain
from behavior_pomdp.sim.gazebo.installation import gazebo_module
from behavior_pomdp.sim.gazebo.routes import CARRIED, TO_ROS, Route, read_routes

_ENCODINGS = {1: "mono8", 3: "rgb8", 4: "rgba8", 8: "bgr8"}
"""By the numbers of gz.msgs.PixelFormatType."""
_DEPTH = 30


def _copy(source: Any, target: Any, fields: str) -> None:
    for field in fields:
        setattr(target, field, getattr(source, field))


def _header_keys(source: Any, message: Any) -> dict[str, str]:
    """Fill in the ROS header, and return the keys of Gazebo's."""
    keys = {pair.key: pair.value[0] for pair in source.header.data if pair.value}
    stamp = message.header.stamp
    stamp.sec, stamp.nanosec = source.header.stamp.sec, source.header.stamp.nsec
    message.header.frame_id = keys.get("frame_id", "").replace("::", "/")
    return keys


def _clock(source: Any, message: Any) -> None:
    message.clock.sec, message.clock.nanosec = source.sim.sec, source.sim.nsec


def _odometry(source: Any, message: Any) -> None:
    message.child_frame_id = _header_keys(source, message).get("child_frame_id", "")
    _copy(source.pose.position, message.pose.pose.position, "xyz")
    _copy(source.pose.orientation, message.pose.pose.orientation, "xyzw")
    _twist(source.twist, message.twist.twist)


def _image(source: Any, message: Any) -> None:
    _header_keys(source, message)
    message.width, message.height, message.step = source.width, source.height, source.step
    # Whoever receives an encoding that it does not know names it in its complaint.
    kind = source.pixel_format_type
    message.encoding = _ENCODINGS.get(kind, f"gazebo_pixel_format_{kind}")
    message.data = array.array("B", source.data)


def _scan(source: Any, message: Any) -> None:
    _header_keys(source, message)
    message.angle_min, message.angle_max = source.angle_min, source.angle_max
    message.range_min, message.range_max = source.range_min, source.range_max
    message.angle_increment = source.angle_step
    middle_row = source.vertical_count // 2 * source.count
    message.ranges = array.array("f", source.ranges[middle_row : middle_row + source.count])


def _twist(source: Any, message: Any) -> None:
    twist = getattr(source, "twist", source)
    _copy(twist.linear, message.linear, "xyz")
    _copy(twist.angular, message.angular, "xyz")


def _trajectory(source: Any, message: Any) -> None:
    message.joint_names.extend(source.joint_names)
    for point in source.points:
        due = point.time_from_start
        message.points.add(
            positions=point.positions,
            velocities=point.velocities,
            effort=point.effort,
            time_from_start={"sec": due.sec, "nsec": due.nanosec},
        )


CONVERSIONS: dict[str, tuple[str, Callable[[Any, Any], None]]] = {
    "gz.msgs.Clock": ("clock", _clock),
    "gz.msgs.Odometry": ("odometry", _odometry),
    "gz.msgs.Image": ("image", _image),
    "gz.msgs.LaserScan": ("laserscan", _scan),
    "gz.msgs.Twist": ("twist", _twist),
    "gz.msgs.JointTrajectory": ("joint_trajectory", _trajectory),
}
"""For each Gazebo type, its module and what fills a new message from a received one."""


class SimBridge(Node):
    """Carries the topics that the parameter `config_file` lists."""

    def __init__(self) -> None:
        super().__init__("sim_bridge")
        if not (path := self.declare_parameter("config_file", "").value):
            raise InputError("no topics are given: add --ros-args -p config_file:=FILE")
        routes = read_routes(Path(path))
        self._gazebo = gazebo_module("transport").Node()
        self._inbound: dict[Route, tuple[Any, Any, Callable[[Any], None]]] = {}
        self._taken: set[Route] = set()
        for route in routes:
            self._add(route)
        self.create_timer(0.1, self._follow_subscribers)

    def destroy_node(self) -> None:
        for route in self._taken:
            self._gazebo.unsubscribe(route.gazebo_topic)
        super().destroy_node()

    def _add(self, route: Route) -> None:
        package, _, name = route.ros_type.split("/")
        ros_type = getattr(importlib.import_module(f"{package}.msg"), name)
        gazebo_name, direction = CARRIED[route.ros_type]
        module, fill = CONVERSIONS[gazebo_name]
        gazebo_type = getattr(gazebo_module("msgs", f"{module}_pb2"), gazebo_name.split(".")[-1])

        def forward(source: Any) -> None:
            message = ros_type() if direction == TO_ROS else gazebo_type()
            fill(source, message)
            publisher.publish(message)

        if direction == TO_ROS:
            publisher = self.create_publisher(ros_type, route.ros_topic, _DEPTH)
            self._inbound[route] = publisher, gazebo_type, forward
        else:
            publisher = self._gazebo.advertise(route.gazebo_topic, gazebo_type)
            self.create_subscription(ros_type, route.ros_topic, forward, _DEPTH)

    def _follow_subscribers(self) -> None:
        for route, (publisher, gazebo_type, forward) in self._inbound.items():
            wanted = not route.lazy or publisher.get_subscription_count() > 0
            if wanted and route not in self._taken:
                self._gazebo.subscribe(gazebo_type, route.gazebo_topic, forward)
                self._taken.add(route)
            elif route in self._taken and not wanted:
                self._gazebo.unsubscribe(route.gazebo_topic)
                self._taken.remove(route)


def main() -> int:
    """Run the bridge."""
    return run_plain(SimBridge)


if __name__ == "__main__":
    raise SystemExit(main())
