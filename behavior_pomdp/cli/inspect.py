"""`inspect`: describe a model."""

import argparse

from behavior_pomdp.cli.console import add_json_option, report
from behavior_pomdp.cli.options import add_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_model(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print the summary."""
    from behavior_pomdp.storage.models import load_model
    from behavior_pomdp.summary import describe, summarise

    model = load_model(arguments.model)
    report(summarise(model), describe(model), arguments.json)
    return 0
