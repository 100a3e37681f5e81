"""`classify`: take each clip as one display, and name its action."""

import argparse

from behavior_pomdp.cli.console import add_json_option, progress, report
from behavior_pomdp.cli.options import add_bag_reading, add_model, add_viewing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_model(parser)
    parser.add_argument(
        "clips", nargs="+", metavar="CLIP", help="videos, bags or folders of stills"
    )
    add_viewing(parser)
    add_bag_reading(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print a row for each clip."""
    from behavior_pomdp import api

    model = api.load_model(arguments.model)
    for clip in progress(arguments.clips, "classifying"):
        action, probability = api.classify(
            model,
            clip,
            arguments.mirrored,
            arguments.context,
            topic=arguments.topic,
            partial=arguments.partial,
        )
        row = {"file": clip, "action": action, "probability": probability}
        report(row, f"{clip}: {action} ({probability:.0%})", arguments.json)
    return 0
