"""`behavior-pomdp run`: the driving nodes and their watchdog."""

import argparse

from behavior_pomdp.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="the file that `teach` or `train` wrote")
    parser.add_argument(
        "--config",
        metavar="FILE",
        action="append",
        default=[],
        help="parameters that differ from those in config/behavior_pomdp.yaml",
    )
    parser.add_argument(
        "--source", help="open this camera (0, /dev/video0) or video file in place of image_raw"
    )
    parser.add_argument(
        "--nodes",
        default="all",
        metavar="NAME,...",
        help="the nodes to run on this host: camera_tracker, display_recognizer, belief_updater, "
        "policy_executor, watchdog (default: all)",
    )
    parser.add_argument(
        "--separate", action="store_true", help="one process for each node, which costs more"
    )
    add_ros_arguments(parser)


def add_ros_arguments(parser: argparse.ArgumentParser) -> None:
    """Offer `--ros-args`, which `ros_arguments` reads."""
    parser.add_argument(
        "--ros-args",
        nargs=argparse.REMAINDER,
        default=[],
        help="the rest is for ROS: -r FROM:=TO, -r __ns:=/NAME, -p NAME:=VALUE, --params-file FILE",
    )
    # ROS lets `--` close its arguments, and argparse would take what follows for positionals.
    parser.add_argument("closing", nargs="*", help=argparse.SUPPRESS)


def ros_arguments(arguments: argparse.Namespace) -> list[str]:
    """The words after `--ros-args`."""
    if arguments.closing:
        raise InputError(f"unexpected {arguments.closing[0]!r}: what is for ROS follows --ros-args")
    return list(arguments.ros_args)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.nodes.support.host import run_apart, run_together
    from behavior_pomdp.nodes.support.parameters import chosen_nodes

    kinds = chosen_nodes(arguments.nodes)
    words = ["--ros-args"]
    for path in arguments.config:
        words += ["--params-file", path]
    words += [*ros_arguments(arguments), "-p", f"model:='{arguments.model}'"]
    if arguments.source:
        words += ["-p", f"source:='{arguments.source}'"]
    (run_apart if arguments.separate else run_together)(kinds, words)
    return 0
