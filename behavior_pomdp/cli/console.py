"""What commands print: results on standard output, messages and progress on standard error."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """Offer `--json`, which `report` obeys."""
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def plain(text: str) -> str:
    """Spell out control characters, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def report(row: Mapping[str, object], text: str, as_json: bool) -> None:
    """Print one result: `row` for programs, or `text` for people."""
    tqdm.write(json.dumps(row, allow_nan=False) if as_json else plain(text), file=sys.stdout)
    sys.stdout.flush()


def say(message: str) -> None:
    """Tell the user something that is not a result."""
    tqdm.write(plain(message), file=sys.stderr)


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar while `items` is consumed, if standard error is a terminal."""
    return tqdm(items, desc=label, total=total, leave=False, disable=None, delay=0.3)
