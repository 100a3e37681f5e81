"""Setting a process up to receive large pictures whole and cheaply, and to be found soon."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path

from behavior_pomdp.resources import share_path

RECEIVE_BUFFER = 4194304
"""Bytes that config/fastdds.xml asks the kernel for."""

_PROFILE_NAMES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_OWN_SETUP = (
    *_PROFILE_NAMES,
    "FASTDDS_BUILTIN_TRANSPORTS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def receive_buffer_limit() -> int:
    """The largest socket buffer that the kernel grants, in bytes; 0 if it does not say."""
    with suppress(OSError):
        return int(Path("/proc/sys/net/core/rmem_max").read_text())
    return 0


def prepare_transport() -> None:
    """Call this before `rclpy.init`. A user's own DDS profile stays as it is."""
    if platform.libc_ver()[0] == "glibc":
        # glibc gives each frame's buffers back to the kernel, and faulting them in again is half
        # the cost of receiving one.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        # A plain client is told only of the topics that it uses, and these nodes read the graph.
        os.environ["ROS_SUPER_CLIENT"] = "TRUE"
    own_setup = (
        any(os.environ.get(name) for name in _OWN_SETUP)
        or any(Path().glob("DEFAULT_FAST*_PROFILES.xml"))
        # Humble confines its own transport to loopback, and would not confine a second one.
        or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    )
    if not own_setup:
        profile = "fastdds" if receive_buffer_limit() >= RECEIVE_BUFFER else "fastdds_discovery"
        # Kilted renamed the variable. With no distribution sourced, ROS is the `ros` extra's Jazzy.
        renamed = os.environ.get("ROS_DISTRO", "jazzy") >= "kilted"
        os.environ[_PROFILE_NAMES[renamed]] = str(share_path(f"config/{profile}.xml"))
