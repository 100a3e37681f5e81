"""What the avatar's nodes share: checked parameters, and channels as messages."""

import array
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rcl_interfaces.msg import ParameterDescriptor
from sensor_msgs.msg import JointState

from behavior_pomdp.arl.files.dropouts import CodeDetector
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.parameters import Unfiled
from behavior_pomdp.nodes.support.spinning import PolledNode
from behavior_pomdp.resources import share_path
from behavior_pomdp.storage.typed import check_keys, read_yaml


class Placement(NamedTuple):
    """For a node that shares its process with others."""

    values: Mapping[str, Any]
    """Parameters that count for more than the command line's, unless they are empty text."""
    ros_arguments: list[str]


class AvatarNode(PolledNode):
    """Takes its defaults from config/avatar.yaml, and refuses a parameter that no node has."""

    def __init__(self, kind: str, placement: Placement | None = None) -> None:
        values, words = placement or Placement({}, [])
        super().__init__(kind, cli_args=words, automatically_declare_parameters_from_overrides=True)
        shipped = read_yaml(share_path("config/avatar.yaml"))
        given = Unfiled(f"the parameters of {kind}")
        overrides: dict[str, Any] = self.get_parameters_by_prefix("")
        given.update({name: each.value for name, each in overrides.items()})
        given.update({name: value for name, value in values.items() if value != ""})
        known = [name for section in shipped.values() for name in section["ros__parameters"]]
        check_keys(given, [*known, "use_sim_time", "start_type_description_service"])
        self.values: dict[str, Any] = {}
        for name, default in shipped[f"/**/{kind}"]["ros__parameters"].items():
            read: Any = {bool: given.flag, float: given.number, str: given.text}[type(default)]
            self.values[name] = default if given.get(name, "") == "" else read(name)
            if self.has_parameter(name):
                self.undeclare_parameter(name)
            descriptor = ParameterDescriptor(read_only=True)
            self.declare_parameter(name, self.values[name], descriptor, ignore_override=True)

    def path(self, name: str) -> Path | None:
        """The file that a parameter names, if any."""
        return Path(self.values[name]).expanduser() if self.values[name] else None

    def needed_path(self, name: str) -> Path:
        """The file that a parameter must name."""
        if (path := self.path(name)) is None:
            raise InputError(f"no {name} is given: add --ros-args -p {name}:=PATH")
        return path

    def warn(self, message: str) -> None:
        """Log a fault that may come with every message, now and then."""
        self.get_logger().warning(message, throttle_duration_sec=10.0)

    def stamp_of(self, message: Any) -> int:
        """Nanoseconds. A zero stamp means the time of receipt."""
        stamp = message.header.stamp
        now = self.get_clock().now().nanoseconds
        return int(stamp.sec * 10**9 + stamp.nanosec or now or time.time_ns())


class TrackReader:
    """Reads one topic of tracks by the rules of a track file."""

    def __init__(self, node: AvatarNode, names: Sequence[str]) -> None:
        self._node, self._names, self._codes = node, names, CodeDetector(names)

    def read(self, message: JointState) -> Floats | None:
        """The positions in the order of the names, or NaN if nobody is in view.

        It is None for a message that lacks a value or has a code for one, and is to be left out.
        """
        given = dict(zip(map(str.lower, message.name), message.position, strict=False))
        values = np.array([given.get(name, np.nan) for name in self._names])
        if not message.name:
            return values
        if missing := [name for name in self._names if name not in given]:
            self._node.warn(f"the tracks lack the channel {missing[0]!r}, so they are ignored")
        elif self._codes.is_whole(values):
            return values
        else:
            self._node.warn("left out tracks with NaN, or with a code such as -9999, for a value")
        return None


def state_message(
    seconds: float, names: Sequence[str] = (), values: Any = (), speeds: Any = ()
) -> JointState:
    """One person's channels. With no names, it says that nobody is in view."""
    message = JointState(name=list(names))
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(seconds * 1e9), 10**9)
    message.position, message.velocity = array.array("d", values), array.array("d", speeds)
    return message
