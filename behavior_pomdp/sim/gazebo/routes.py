"""The bridge configuration of ros_gz_bridge, as far as our stand-in for it goes."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.text import read_text, suggestion

TO_ROS, TO_GAZEBO = "GZ_TO_ROS", "ROS_TO_GZ"
CARRIED = {
    "rosgraph_msgs/msg/Clock": ("gz.msgs.Clock", TO_ROS),
    "nav_msgs/msg/Odometry": ("gz.msgs.Odometry", TO_ROS),
    "sensor_msgs/msg/Image": ("gz.msgs.Image", TO_ROS),
    "sensor_msgs/msg/LaserScan": ("gz.msgs.LaserScan", TO_ROS),
    "geometry_msgs/msg/Twist": ("gz.msgs.Twist", TO_GAZEBO),
    "geometry_msgs/msg/TwistStamped": ("gz.msgs.Twist", TO_GAZEBO),
    "trajectory_msgs/msg/JointTrajectory": ("gz.msgs.JointTrajectory", TO_GAZEBO),
}
"""For each ROS type, its Gazebo type and the one direction in which it is carried."""
_NAMES = ("topic_name", "ros_topic_name", "gz_topic_name")
_KEYS = (*_NAMES, "ros_type_name", "gz_type_name", "direction", "lazy")


@dataclass(frozen=True)
class Route:
    """One bridged topic. A lazy one is taken from Gazebo only while ROS has a subscriber."""

    ros_topic: str
    gazebo_topic: str
    ros_type: str
    lazy: bool


def read_routes(path: Path) -> list[Route]:
    """The entries of a bridge configuration."""
    try:
        entries = yaml.safe_load(read_text(path, limits.YAML_BYTES))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    if not (entries and isinstance(entries, list) and all(isinstance(e, dict) for e in entries)):
        raise InputError(f"{path} must be a list of topics, as config/gazebo_bridge.yaml is")
    return [_route(entry, f"{path}, entry {n}") for n, entry in enumerate(entries, 1)]


def _route(entry: dict[str, object], where: str) -> Route:
    for key in entry:
        if key not in _KEYS:
            raise InputError(f"{where}: sim_bridge has no {key!r}: {suggestion(str(key), _KEYS)}")
    both, ros, gazebo = (entry.get(key) for key in _NAMES)
    if bool(both) == bool(ros or gazebo):
        raise InputError(f"{where}: give topic_name, or else ros_topic_name and gz_topic_name")
    ros_type = str(entry.get("ros_type_name"))
    if ros_type not in CARRIED:
        raise InputError(f"{where}: sim_bridge carries {', '.join(CARRIED)}, and not {ros_type}")
    for key, wanted in zip(("gz_type_name", "direction"), CARRIED[ros_type], strict=True):
        if entry.get(key) != wanted:
            raise InputError(f"{where}: with {ros_type}, sim_bridge needs `{key}: {wanted}`")
    lazy = entry.get("lazy") is True
    return Route(str(both or ros or gazebo), str(both or gazebo or ros), ros_type, lazy)
