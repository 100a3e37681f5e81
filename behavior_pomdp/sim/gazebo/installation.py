"""Finding Gazebo and a bridge to it. What is missing gets a message that says how to get it."""

import importlib
import os
import pkgutil
import shutil
import sys
from pathlib import Path
from types import ModuleType

from behavior_pomdp.errors import SetupError
from behavior_pomdp.resources import share_path

_HOW = (
    "in a checkout, run `make sim-install` and then `make sim`; "
    "with ROS, run `sudo apt install ros-$ROS_DISTRO-ros-gz`"
)
_EGL_DRIVERS = ("/usr/share/glvnd/egl_vendor.d", "/etc/glvnd/egl_vendor.d")


def has_display() -> bool:
    """Whether a window can open."""
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def gz_program() -> str:
    """The `gz` command: that of the environment which holds this Python, or else the PATH's."""
    if program := shutil.which("gz", path=gazebo_environment()["PATH"]):
        return program
    raise SetupError(f"Gazebo is not installed: {_HOW}")


def gazebo_environment() -> dict[str, str]:
    """The variables to set for `gz`. They stand in for activating a conda environment."""
    prefix, path = Path(sys.base_prefix), os.environ.get("PATH", os.defpath)
    folders = [str(share_path("worlds")), os.environ.get("GZ_SIM_RESOURCE_PATH", "")]
    variables = {"PATH": path, "GZ_SIM_RESOURCE_PATH": os.pathsep.join(filter(None, folders))}
    if (prefix / "conda-meta").is_dir() and (prefix / "bin/gz").exists():
        variables["PATH"] = f"{prefix / 'bin'}{os.pathsep}{path}"
        variables["OGRE2_RESOURCE_PATH"] = str(prefix / "lib/OGRE-Next")
    return variables


def server_command(world: Path | None = None) -> list[str]:
    """The command that runs a world, by default our room, without a window."""
    command = [gz_program(), "sim", "-s", "-r", "-v", "1"]
    if not has_display():
        if not any(any(Path(folder).glob("*.json")) for folder in _EGL_DRIVERS):
            raise SetupError(
                "Gazebo's cameras need an EGL driver: "
                "run `sudo apt install libegl-mesa0 libgl1-mesa-dri`"
            )
        command.append("--headless-rendering")
    return [*command, str(world or share_path("worlds/room.sdf"))]


def window_command() -> list[str]:
    """The command that opens a window on the running world."""
    return [gz_program(), "sim", "-g", "-v", "1"]


def bridge_command() -> list[str]:
    """ros_gz_bridge where it is installed, and otherwise ours. Both take `config_file`."""
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if (program := Path(prefix, "lib/ros_gz_bridge/parameter_bridge")).exists():
            return [str(program)]
    _binding("transport")
    return [sys.executable, "-m", "behavior_pomdp.sim.gazebo.sim_bridge"]


def gazebo_module(library: str, *inner: str) -> ModuleType:
    """A module of Gazebo's Python bindings, whichever release is installed."""
    return importlib.import_module(".".join([_binding(library), *inner]))


def _binding(library: str) -> str:
    """Up to Ionic, the name ends in the library's version, as gz.transport14 does."""
    try:
        names = [each.name for each in pkgutil.iter_modules(importlib.import_module("gz").__path__)]
    except ImportError:
        names = []
    for name in sorted(names, reverse=True):
        if name.rstrip("0123456789") == library:
            return f"gz.{name}"
    raise SetupError(f"neither ros_gz_bridge nor Gazebo's Python bindings are installed: {_HOW}")
