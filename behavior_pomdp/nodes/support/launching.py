"""What the files in launch/ share. `given` is a launch context's arguments by name.

`ros2 launch` runs on the system's Python, so of our libraries only PyYAML may be imported here.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.parameters import NODES, chosen_nodes
from behavior_pomdp.resources import share_path

Given = Mapping[str, str]
Argument = tuple[str, str | None, str]
"""Name, default or None, and description."""


def describe(arguments: Sequence[Argument], actions: Callable[[Given], list[Any]]) -> Any:
    """A launch description that declares `arguments` and then takes `actions`."""
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    act = OpaqueFunction(function=lambda context: actions(dict(context.launch_configurations)))
    return LaunchDescription([*declared, act])


def is_on(given: Given, name: str) -> bool:
    """The value of a Boolean argument."""
    word = given[name].strip().lower()
    if word not in ("true", "1", "false", "0"):
        raise InputError(f"{name} is {given[name]!r}: use true or false")
    return word in ("true", "1")


def nodes_argument(*own: str) -> Argument:
    """The argument that `chosen` reads."""
    return "nodes", "all", f"what runs on this host, with commas: {', '.join((*own, *NODES))}"


def chosen(given: Given, *own: str) -> list[str]:
    """Which of a launch file's `own` parts and of the driving nodes run on this host."""
    return chosen_nodes(given["nodes"], [*own, *NODES])


def full_name(given: Given, topic: str) -> str:
    """A topic's name from the root, for programs that take no namespace."""
    above = "" if topic.startswith("/") else given["namespace"]
    return "/" + "/".join(filter(None, f"{above}/{topic}".split("/")))


def include(name: str, **arguments: str) -> Any:
    """Another of our launch files, which also sees this one's arguments."""
    source = PythonLaunchDescriptionSource(str(share_path(f"launch/{name}.launch.py")))
    return IncludeLaunchDescription(source, launch_arguments=arguments.items())


def driving(given: Given, here: Sequence[str], **arguments: str) -> list[Any]:
    """The driving nodes that are `here`, and RViz if it is wanted. Both need a model."""
    if not given["model"]:
        return []
    names = ",".join(name for name in here if name in NODES)
    actions = [include("drive", model=given["model"], nodes=names, **arguments)] if names else []
    return [*actions, include("view", model=given["model"])] if is_on(given, "rviz") else actions


def our_node(given: Given, executable: str, **options: Any) -> Any:
    """One of our executables, in the namespace."""
    namespace = given["namespace"] or None
    return Node(
        package="behavior_pomdp",
        executable=executable,
        namespace=namespace,
        output="screen",
        **options,
    )
