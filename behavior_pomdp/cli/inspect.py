"""`inspect`: describe a model, or write a report on it."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, report, say
from behavior_pomdp.cli.options import add_force, add_model, check_output
from behavior_pomdp.storage.overwrite import pattern_kind

_REPORT = pattern_kind(
    "a report from `inspect`", rb"(?s)<!DOCTYPE html>.*>behavior-pomdp gesture model<"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_model(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE.html",
        help="also write a report, which includes small frames of the training takes",
    )
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print the summary."""
    from behavior_pomdp.evaluation.model_summary import describe, summarise
    from behavior_pomdp.evaluation.report.page import render
    from behavior_pomdp.storage.atomic import replacing
    from behavior_pomdp.storage.models import load_model

    model = load_model(arguments.model)
    if arguments.output:
        check_output(
            arguments.output, _REPORT, arguments.force, [arguments.model], (".html", ".htm")
        )
        with replacing(arguments.output) as scratch:
            scratch.write_text(render(model, arguments.model.name), "utf-8", "replace")
        say(f"Wrote {arguments.output}")
    report(summarise(model), describe(model), arguments.json)
    return 0
