"""Arguments that several commands share."""

import argparse
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.storage.overwrite import Kind, check_replaceable

if TYPE_CHECKING:
    from behavior_pomdp.training import Options
    from behavior_pomdp.vision.settings import VisionSettings

LEARNING = ("task", "displays", "split", "merge_by", "front_end", "region", "box", "seed")
"""What `add_learning` declares. Each is None unless it was given."""


def add_model(parser: argparse.ArgumentParser) -> None:
    """The model to use."""
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="from `teach` or `train`, or the word starter"
    )


def add_viewing(parser: argparse.ArgumentParser) -> None:
    """How the pictures were taken."""
    parser.add_argument("--mirrored", action="store_true", help="the pictures are mirrored")
    parser.add_argument("--context", help="the task's context, such as moving=yes")


def add_bag_reading(parser: argparse.ArgumentParser) -> None:
    """How to read a bag."""
    parser.add_argument("--topic", help="the picture topic, if a bag has several")
    parser.add_argument("--partial", action="store_true", help="use what is left of a damaged bag")


def add_learning(parser: argparse.ArgumentParser) -> None:
    """How to learn, which `learning` reads."""
    parser.add_argument("--task", help="a shipped task's name or a YAML file (default: robot)")
    parser.add_argument(
        "--displays", type=int, metavar="N", help="displays to start from (default: 2 an action)"
    )
    parser.add_argument(
        "--split", action="store_true", default=None, help="grow displays, from one by default"
    )
    parser.add_argument(
        "--merge-by", choices=["refit", "delete"], help="how two displays merge (default: refit)"
    )
    parser.add_argument(
        "--front-end",
        choices=["auto", "body", "flow"],
        help="what measures the pictures (default: body if the takes show a person)",
    )
    region = parser.add_mutually_exclusive_group()
    region.add_argument(
        "--region", choices=["track", "whole"], help="where to look for gestures (default: track)"
    )
    region.add_argument(
        "--box",
        nargs=4,
        type=float,
        metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"),
        help="a fixed region, as fractions of the picture",
    )
    parser.add_argument("--seed", type=int, help="of the random starting values (default: 0)")


def learning(arguments: argparse.Namespace) -> tuple["Options", "VisionSettings"]:
    """The settings that the arguments of `add_learning` ask for."""
    from behavior_pomdp.storage.tasks import load_task
    from behavior_pomdp.training import Options
    from behavior_pomdp.vision.settings import VisionSettings

    vision = VisionSettings(arguments.region or "track")
    if arguments.box:
        vision = VisionSettings("fixed", tuple(arguments.box))
    vision = replace(vision, front_end=arguments.front_end or vision.front_end)
    task = load_task(arguments.task) if arguments.task else None
    options = Options(task, arguments.displays, bool(arguments.split), arguments.seed or 0)
    merging = replace(options.merging, merge_by=arguments.merge_by or options.merging.merge_by)
    return replace(options, merging=merging), vision


def add_force(parser: argparse.ArgumentParser) -> None:
    """The way to insist on an output, which `check_output` obeys."""
    parser.add_argument(
        "--force", action="store_true", help="replace an output that this command did not write"
    )


def check_output(
    output: Path,
    kind: Kind,
    force: bool,
    inputs: Iterable[Path] = (),
    suffixes: tuple[str, ...] = (),
) -> None:
    """Refuse now what would fail, or do harm, after the work. No `force` replaces an input."""
    for source in inputs:
        # `samefile` also sees through hard links, and letter case where the disk ignores it.
        places = (output, *output.resolve().parents)
        if source.exists() and any(p.exists() and p.samefile(source) for p in places):
            raise InputError(f"the output {output} is the input {source}, or lies in it: rename it")
    if suffixes and output.suffix.lower() not in suffixes:
        raise OutputError(f"cannot write {output}: its name must end in {' or '.join(suffixes)}")
    if not output.parent.is_dir() or (output.exists() and not output.is_file()):
        raise OutputError(f"cannot write {output}: name a file in a folder that exists")
    if not os.access(output.resolve().parent, os.W_OK):
        raise OutputError(f"cannot write {output}: name a file in a folder that you may write to")
    check_replaceable(output, kind, force)
