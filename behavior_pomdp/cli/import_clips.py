"""`import-clips`: a training bag from folders of <action>/<clip>."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, progress, report
from behavior_pomdp.cli.options import add_force


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument(
        "folders",
        metavar="DIR",
        type=Path,
        nargs="+",
        help="holds <action>/<clip>, where a clip is a video or a folder of numbered stills; "
        "the action `none` means no command",
    )
    parser.add_argument(
        "-o", "--output", metavar="BAG", type=Path, required=True, help="the bag folder to write"
    )
    parser.add_argument(
        "--mirrored", action="store_true", help="the clips are mirror images, as selfies often are"
    )
    parser.add_argument(
        "--first", metavar="N", type=int, help="take only the first N clips of each action"
    )
    parser.add_argument(
        "--fps",
        type=float,
        help="pictures a second in stills (default: 30), and in bare streams that give none",
    )
    parser.add_argument(
        "--task",
        help="a shipped task's name or a YAML file; DIR may then hold <context>/<action>/<clip>, "
        "such as moving=yes/stop/take1.mp4",
    )
    parser.add_argument(
        "--context", help="of the clips outside such folders (default: every one of the task's)"
    )
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Import the clips and report what the bag holds."""
    from behavior_pomdp.storage.importing import import_clips
    from behavior_pomdp.storage.tasks import load_task
    from behavior_pomdp.storage.text import counted

    summary = import_clips(
        arguments.folders,
        arguments.output,
        mirrored=arguments.mirrored,
        first=arguments.first,
        fps=arguments.fps,
        force=arguments.force,
        task=load_task(arguments.task) if arguments.task else None,
        context=arguments.context,
        progress=lambda clips: progress(clips, "importing"),
    )
    takes = sum(summary.takes.values())
    counts = ", ".join(f"{action} {count}" for action, count in summary.takes.items())
    row = {
        "bag": str(arguments.output),
        "takes": takes,
        "pictures": summary.pictures,
        "actions": summary.takes,
    }
    held = f"{counted(takes, 'take')} ({counts}), {summary.pictures:,} pictures"
    if arguments.task:
        held += f". Give `train` --task {arguments.task} too."
    report(row, f"Wrote {arguments.output}: {held}", arguments.json)
    return 0
