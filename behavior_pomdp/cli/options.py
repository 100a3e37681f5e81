"""Arguments that several commands share."""

import argparse
from pathlib import Path


def add_model(parser: argparse.ArgumentParser) -> None:
    """The model to use."""
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `train` wrote")


def add_viewing(parser: argparse.ArgumentParser) -> None:
    """How the pictures were taken."""
    parser.add_argument("--mirrored", action="store_true", help="the pictures are mirrored")
    parser.add_argument("--context", help="the task's context, such as moving=yes")


def add_bag_reading(parser: argparse.ArgumentParser) -> None:
    """How to read a bag."""
    parser.add_argument("--topic", help="the picture topic, if a bag has several")
    parser.add_argument("--partial", action="store_true", help="use what is left of a damaged bag")
