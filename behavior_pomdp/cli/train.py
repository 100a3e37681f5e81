"""`train`: learn a model from training bags."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, progress, report, say
from behavior_pomdp.cli.options import add_bag_reading
from behavior_pomdp.errors import InputError, OutputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("bags", nargs="+", type=Path, metavar="BAG", help="training bags")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--task", help="a shipped task's name or a YAML file (default: robot)")
    parser.add_argument(
        "--displays", type=int, metavar="N", help="displays to start from (default: 2 an action)"
    )
    parser.add_argument("--merge-by", choices=["refit", "delete"], default="refit")
    parser.add_argument(
        "--region", choices=["track", "whole"], default="track", help="where to look for gestures"
    )
    parser.add_argument(
        "--box",
        nargs=4,
        type=float,
        metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"),
        help="a fixed region, as fractions of the picture",
    )
    parser.add_argument("--seed", type=int, default=0)
    add_bag_reading(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Train, save and describe."""
    from dataclasses import replace

    from behavior_pomdp import training
    from behavior_pomdp.storage.models import save_model
    from behavior_pomdp.summary import describe, summarise
    from behavior_pomdp.vision.features import VisionSettings

    _check_output(arguments.output, arguments.bags)
    vision = VisionSettings(arguments.region)
    if arguments.box:
        vision = VisionSettings("fixed", tuple(arguments.box))
    options = training.Options(displays=arguments.displays, seed=arguments.seed)
    options = replace(options, merging=replace(options.merging, merge_by=arguments.merge_by))
    if arguments.task:
        from behavior_pomdp.storage.tasks import load_task

        options = replace(options, task=load_task(arguments.task))
    footage = training.read_footage(
        arguments.bags, vision, arguments.topic, arguments.partial, progress
    )
    model = training.fit(footage, options, progress=progress)
    if left_out := len(footage.recordings) - len(model.takes):
        say(f"Left out {left_out} of {len(footage.recordings)} takes, in which nothing moves.")
    save_model(model, arguments.output)
    summary = {"model": str(arguments.output), **summarise(model)}
    report(summary, f"{describe(model)}\nWrote {arguments.output}", arguments.json)
    return 0


def _check_output(output: Path, bags: list[Path]) -> None:
    """Refuse now what would fail, or do harm, after the training."""
    if any(output.resolve().is_relative_to(bag.resolve()) for bag in bags):
        raise InputError(f"the output {output} is a training bag, or lies in one: choose another")
    if output.is_dir() or not output.parent.is_dir():
        raise OutputError(f"cannot write {output}: name a file in a folder that exists")
