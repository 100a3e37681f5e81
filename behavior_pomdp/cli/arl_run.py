"""`arl run`: the avatar's nodes in one process, without `ros2 launch`."""

import argparse
import os
import shutil

from behavior_pomdp.cli.arl_play import add_part
from behavior_pomdp.cli.console import say
from behavior_pomdp.cli.run import add_ros_arguments, ros_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--model", help="the file that `arl train` wrote")
    task.add_argument("--record", metavar="BAG", help="no avatar: record two people for training")
    parser.add_argument(
        "--source",
        default="",
        help="the partner's camera (0, /dev/video0) or video file, in place of a/image_raw",
    )
    parser.add_argument(
        "--second-source",
        default="",
        metavar="SOURCE",
        help="that of a second person, who is recorded or takes the avatar's part",
    )
    add_part(parser)
    parser.add_argument(
        "--tracker",
        choices=["auto", "keypoints", "blobs"],
        default="auto",
        help="default: what the model was trained on, and keypoints for a recording",
    )
    parser.add_argument(
        "--view",
        choices=["auto", "rviz", "window", "none"],
        default="auto",
        help="default: RViz if it is installed, or else a window, if there is a screen",
    )
    parser.add_argument(
        "--config",
        default="",
        metavar="FILE",
        help="parameters that differ from config/avatar.yaml",
    )
    add_ros_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.arl.channels import partner_of
    from behavior_pomdp.nodes.support.avatar_plan import plan_avatar
    from behavior_pomdp.nodes.support.host import require_ros, ros_running

    given = {
        "mode": "interaction" if arguments.record is None else "training",
        "model": arguments.model or "",
        "bag": arguments.record or "",
        f"{partner_of(arguments.plays)}_source": arguments.source,
        f"{arguments.plays}_source": arguments.second_source,
        **{name: getattr(arguments, name) for name in ("plays", "tracker", "config")},
    }
    plan, view = plan_avatar(given), arguments.view
    if view == "auto" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        say("There is no screen, so the figures are only published.")
        view = "none"
    elif view == "auto":
        view = "rviz" if shutil.which("rviz2") else "window"
    require_ros()
    from behavior_pomdp.nodes.support.avatar_host import run_plan

    config = ["--params-file", arguments.config] if arguments.config else []
    with ros_running(["--ros-args", *config, *ros_arguments(arguments)]):
        run_plan(plan, view)
    return 0
