"""`evaluate`: test on takes that were left out of training."""

import argparse
from pathlib import Path
from typing import Literal

from behavior_pomdp.cli.console import add_json_option, progress, report, say
from behavior_pomdp.cli.options import LEARNING, add_bag_reading, add_learning, learning
from behavior_pomdp.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("bags", nargs="+", type=Path, metavar="BAG", help="training bags")
    parser.add_argument(
        "--by", choices=["take", "bag"], help="what to leave out in turn (default: take)"
    )
    parser.add_argument(
        "--folds", type=int, metavar="N", help="parts to divide into (default: 5, or one a bag)"
    )
    parser.add_argument(
        "--model", type=Path, help="train nothing, and test this model on bags that it has not seen"
    )
    add_learning(parser)
    add_bag_reading(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print the figures and the confusion matrix."""
    from behavior_pomdp import evaluation
    from behavior_pomdp.evaluation.summary import describe_evaluation, summarise_evaluation
    from behavior_pomdp.storage.bags.reader import distinct_bags
    from behavior_pomdp.storage.bags.takes import read_takes
    from behavior_pomdp.storage.models import load_model
    from behavior_pomdp.training import read_footage

    bags = distinct_bags(arguments.bags)
    if arguments.model:
        for name in ("by", "folds", *LEARNING):
            if getattr(arguments, name) is not None:
                option = name.replace("_", "-")
                raise InputError(f"--{option} does not apply to a trained --model: leave one out")
        model = load_model(arguments.model)
        takes = [t for bag in bags for t in read_takes(bag, arguments.topic, arguments.partial)]
        learned = {(note.bag, note.name) for note in model.takes}
        if seen := sum((take.bag.name, take.name) in learned for take in takes):
            say(f"By their names, the model learned from {seen} of these takes, which flatters it.")
        result = evaluation.score(model, takes, progress)
    else:
        options, vision = learning(arguments)
        footage = read_footage(bags, vision, arguments.topic, arguments.partial, progress)
        by: Literal["take", "bag"] = arguments.by or "take"
        result = evaluation.cross_validate(footage, options, by, arguments.folds, progress)
    report(summarise_evaluation(result), describe_evaluation(result), arguments.json)
    return 0
