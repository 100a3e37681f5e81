"""`teach`: from a camera to a model, by guided takes or by right and wrong alone."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.options import add_force
from behavior_pomdp.cli.run import add_ros_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="the .npz file to write"
    )
    parser.add_argument(
        "--actions",
        nargs="+",
        metavar="NAME",
        help="what to teach (default: forward left right stop, or what was taught before)",
    )
    parser.add_argument(
        "--takes", type=int, default=4, metavar="N", help="of each gesture (default: 4)"
    )
    parser.add_argument(
        "--motion",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "LINEAR", "ANGULAR"),
        help="m/s forwards and rad/s to the left for an action; without it you are asked",
    )
    parser.add_argument(
        "--task", help="a shipped task's name or a YAML file (default: the earlier model's)"
    )
    parser.add_argument(
        "--context",
        action="append",
        default=[],
        help="such as moving=yes: record the gestures for this context of the task; repeat it for "
        "several (default: each gesture means the same in all)",
    )
    add_force(parser)

    pictures = parser.add_argument_group("pictures")
    source = pictures.add_mutually_exclusive_group()
    source.add_argument("--camera", help="a number, a device or a video file (default: 0)")
    source.add_argument("--topic", help="an Image or CompressedImage topic, such as image_raw")
    pictures.add_argument(
        "--mirrored",
        action=argparse.BooleanOptionalAction,
        help="the camera mirrors its pictures, as a selfie does",
    )
    pictures.add_argument(
        "--preview",
        choices=["auto", "window", "terminal", "none"],
        default="auto",
        help="auto opens a window where there is a display, and else draws in the terminal",
    )

    earlier = parser.add_argument_group("earlier recordings")
    earlier.add_argument(
        "--fresh", action="store_true", help="set aside this model's, and start again"
    )
    earlier.add_argument(
        "--from",
        dest="base",
        choices=["starter"],
        help="keep the starter model's five gestures, and add --actions or your own takes of them",
    )
    earlier.add_argument(
        "--with",
        dest="bags",
        nargs="+",
        type=Path,
        default=[],
        metavar="BAG",
        help="learn from these bags too, now and later",
    )

    answers = parser.add_argument_group("right and wrong")
    mode = answers.add_mutually_exclusive_group()
    mode.add_argument(
        "--feedback",
        action="store_true",
        help="no prompts: you gesture, the robot MOVES to try an action, and you answer",
    )
    mode.add_argument(
        "--while-driving",
        action="store_true",
        help="beside `run`: record your answers, retrain, and swap the model in",
    )
    answers.add_argument(
        "--buttons",
        nargs=2,
        type=int,
        default=[0, 1],
        metavar=("RIGHT", "WRONG"),
        help="of the joystick on `joy` (default: 0 1)",
    )
    answers.add_argument(
        "--config", metavar="FILE", action="append", default=[], help="parameters, as for `run`"
    )
    add_ros_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    """Hold one sitting."""
    from behavior_pomdp.cli.teach.feedback import correct_while_driving, learn_from_feedback
    from behavior_pomdp.cli.teach.guided import guide
    from behavior_pomdp.cli.teach.sitting import Sitting

    with Sitting(arguments) as sitting:
        if arguments.feedback:
            learn_from_feedback(sitting)
        elif arguments.while_driving:
            correct_while_driving(sitting)
        else:
            guide(sitting)
    return 0
