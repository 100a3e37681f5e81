"""Running a plan of the avatar's nodes in this process, with RViz or a window."""

import shutil
import subprocess
import threading
from contextlib import ExitStack

from rclpy.node import Node

from behavior_pomdp.arl.channels import PEOPLE
from behavior_pomdp.errors import SetupError
from behavior_pomdp.nodes.blob_tracker import BlobTrackerNode
from behavior_pomdp.nodes.keypoint_tracker import KeypointTrackerNode
from behavior_pomdp.nodes.reactor import ReactorNode
from behavior_pomdp.nodes.stick_figure import StickFigure
from behavior_pomdp.nodes.support.avatar_base import Placement
from behavior_pomdp.nodes.support.avatar_plan import Plan
from behavior_pomdp.nodes.support.avatar_window import AvatarWindow
from behavior_pomdp.nodes.support.host import on_ending_signal
from behavior_pomdp.nodes.support.spinning import spin
from behavior_pomdp.nodes.track_recorder import TrackRecorder
from behavior_pomdp.resources import share_path

_NODES = {
    "blob_tracker": BlobTrackerNode,
    "keypoint_tracker": KeypointTrackerNode,
    "reactor": ReactorNode,
    "stick_figure": StickFigure,
    "track_recorder": TrackRecorder,
}


def run_plan(plan: Plan, view: str) -> None:
    """Run until a signal comes or the window is closed. `view` is rviz, window or none."""
    if view == "rviz" and not shutil.which("rviz2"):
        raise SetupError("rviz2 is not installed: use --view window")
    ending, nodes = threading.Event(), list[Node]()
    with ExitStack() as stack:
        # The nodes go wherever the ROS arguments put one that has no namespace of its own.
        probe = Node("avatar")
        namespace = probe.get_namespace()
        probe.destroy_node()
        if view == "window":
            figures = [f"{person}/figure_image" for person in PEOPLE]
            window = AvatarWindow(ending.set, [*plan.pictures.values(), *figures])
            stack.callback(window.destroy_node)
            nodes.append(window)
        # The recorder comes last, so that a wrong camera leaves no empty bag in the way.
        for planned in reversed(plan.nodes):
            below = f"{namespace.rstrip('/')}/{planned.below}" if planned.below else namespace
            words = _remapping([("__ns", below), *planned.topics(namespace)])
            node = _NODES[planned.kind](Placement(planned.values, words))
            stack.callback(node.destroy_node)
            nodes.append(node)
        if view == "rviz":
            words = _remapping([("__ns", namespace), *plan.rviz_remappings])
            layout = str(share_path("rviz/avatar.rviz"))
            rviz = stack.enter_context(subprocess.Popen(["rviz2", "-d", layout, *words]))
            stack.callback(rviz.terminate)
        # Ending between callbacks leaves no bag or model half updated.
        on_ending_signal(ending.set)
        spin(nodes, ending)


def _remapping(rules: list[tuple[str, str]]) -> list[str]:
    return ["--ros-args", *(word for old, new in rules for word in ("-r", f"{old}:={new}"))]
