"""The laser scanner as the driver's input: its topic, its mounting and the age of its scans."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from rclpy.exceptions import NameValidationException
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from behavior_pomdp.arrays import Floats
from behavior_pomdp.driving.health import Health
from behavior_pomdp.driving.obstacles import Scan
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.base import HostedNode
from behavior_pomdp.nodes.support.messages import seconds


class Scanner:
    """Tells `health` of each scan, and then calls `react`."""

    def __init__(self, node: HostedNode, health: Health, react: Callable[[], None]) -> None:
        self._node, self._health, self._react = node, health, react
        self._stamp = 0.0
        self._transforms: dict[str, Any] = {}
        """By child frame."""
        self._topic = ""
        if not (topic := health.settings.scan_topic):
            return
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        try:
            name = "scan" if topic == "auto" else topic
            node.create_subscription(LaserScan, name, self._on_scan, newest)
        except NameValidationException as error:
            raise InputError(f"scan_topic {topic!r} is not a valid topic name") from error
        self._topic = node.resolve_topic_name(name)
        with suppress(ImportError):  # The `ros` extra has no TF.
            from tf2_msgs.msg import TFMessage

            latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            # Robots in a namespace often keep their transforms there.
            for name in {node.resolve_topic_name(each) for each in ("/tf_static", "tf_static")}:
                node.create_subscription(TFMessage, name, self._on_transforms, latched)

    def poll(self) -> None:
        """Require scans once a scanner has appeared. One that then dies must stop the robot."""
        if self._topic and not self._health.has_scanner:
            publishers = self._node.get_publishers_info_by_topic(self._topic)
            self._health.has_scanner = any(p.topic_type.endswith("/LaserScan") for p in publishers)

    def _on_transforms(self, message: Any) -> None:
        self._transforms.update({each.child_frame_id: each for each in message.transforms})

    def _on_scan(self, message: LaserScan) -> None:
        stamp = seconds(message.header.stamp)
        if stamp and stamp == self._stamp:
            return
        self._stamp, health = stamp, self._health
        now = time.monotonic()
        health.scans.step(now, stamp or time.time(), self._node.clocks())
        pose = self._mounting(message.header.frame_id.lstrip("/"))
        ranges = np.asarray(message.ranges, np.float64)
        angles = message.angle_min + message.angle_increment * np.arange(ranges.size)
        # The whole rotation counts, because a scanner that hangs upside down turns the other way.
        x, y = pose[:2, :2] @ [np.cos(angles), np.sin(angles)]
        limits = message.range_min, message.range_max
        scan = Scan(complex(*pose[:2, 3]), np.arctan2(y, x), ranges, *limits)
        health.note_scan(now, scan)
        self._react()

    def _mounting(self, frame: str) -> Floats:
        """(4, 4) the pose of the scanner's frame in that of the base."""
        yaw, base = self._node.values["scan_yaw"], self._node.values["frame_id"]
        if yaw != "auto":
            return _pose((0.0, 0.0, np.sin(yaw / 2)), np.cos(yaw / 2), (0.0, 0.0, 0.0))
        above_scanner = self._poses_above(frame)
        for name, pose in above_scanner.items():
            if name.rpartition("/")[2] == base:  # The frames of a fleet have prefixes.
                return pose
        for name, pose in self._poses_above(base).items():
            if name in above_scanner:
                return np.asarray(np.linalg.solve(pose, above_scanner[name]))
        self._node.get_logger().warning(
            f"no static transform joins the scan's frame {frame!r} to {base!r}, so its zero "
            "bearing is taken for straight ahead: if it is not, set scan_yaw",
            once=True,
        )
        return np.eye(4)

    def _poses_above(self, frame: str) -> dict[str, Floats]:
        """The pose of `frame` in itself and in each of its ancestors."""
        poses: dict[str, Floats] = {frame: np.eye(4)}
        while (link := self._transforms.get(frame)) and link.header.frame_id not in poses:
            q, t = link.transform.rotation, link.transform.translation
            poses[link.header.frame_id] = (
                _pose((q.x, q.y, q.z), q.w, (t.x, t.y, t.z)) @ poses[frame]
            )
            frame = link.header.frame_id
        return poses


def _pose(vector: tuple[float, ...], scalar: float, translation: tuple[float, ...]) -> Floats:
    """(4, 4) from the parts of a unit quaternion: R = I + 2·w·[v]× + 2·[v]×²."""
    cross, pose = np.cross(np.eye(3), vector), np.eye(4)
    pose[:3, :3] += 2 * scalar * cross + 2 * cross @ cross
    pose[:3, 3] = translation
    return pose
