"""The one rule on replacing a file: only a result of the same kind may take its place."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.storage.files import writing


class Kind(NamedTuple):
    """What a command writes. It is told by its content, since names and suffixes prove nothing."""

    name: str
    """Completes "FILE is not …"."""
    matches: Callable[[Path], bool]
    """Whether the file or folder is one. It may raise an InputError in place of saying no."""


def pattern_kind(name: str, pattern: bytes) -> Kind:
    """A file whose first mebibyte matches a regular expression from its start."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern, file.read(2**20)))

    return Kind(name, matches)


def check_replaceable(path: Path, kind: Kind, force: bool | None = None) -> None:
    """Refuse to write `path` unless it is absent, empty or of this `kind`, or `force` is set.

    `force` is None where the user has no `--force` to give.
    """
    with writing(path):
        if force or not path.exists():
            return
        if not (any(path.iterdir()) if path.is_dir() else path.stat().st_size):
            return
        try:
            if kind.matches(path):
                return
        except InputError:
            pass
    advice = "choose another name" + ("" if force is None else ", or add --force to replace it")
    raise OutputError(f"{path} is not {kind.name}, so it stays: {advice}")
