"""`train`: learn a model from training bags."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, progress, report, say
from behavior_pomdp.cli.options import (
    add_bag_reading,
    add_force,
    add_learning,
    check_output,
    learning,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("bags", nargs="+", type=Path, metavar="BAG", help="training bags")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="the .npz file to write"
    )
    add_learning(parser)
    add_bag_reading(parser)
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Train, save and describe."""
    from behavior_pomdp import training
    from behavior_pomdp.evaluation.model_summary import describe, summarise
    from behavior_pomdp.storage.archive import archive_kind
    from behavior_pomdp.storage.atomic import replacing
    from behavior_pomdp.storage.bags.reader import distinct_bags
    from behavior_pomdp.storage.models import KIND, save_model

    bags = distinct_bags(arguments.bags)
    check_output(arguments.output, archive_kind(KIND), arguments.force, bags)
    options, vision = learning(arguments)
    footage = training.read_footage(bags, vision, arguments.topic, arguments.partial, progress)
    model = training.fit(footage, options, progress=progress)
    if left_out := len(footage.recordings) - len(model.takes):
        say(f"Left out {left_out} of {len(footage.recordings)} takes, too short or with nobody.")
    with replacing(arguments.output) as scratch:  # save_model itself knows no --force
        save_model(model, scratch)
    summary = {"model": str(arguments.output), **summarise(model)}
    report(summary, f"{describe(model)}\nWrote {arguments.output}", arguments.json)
    return 0
