"""One wording for a file that cannot be read or written, and one order of names."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from behavior_pomdp.errors import InputError, OutputError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read `path` into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into an OutputError."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sort key that puts take9 before take10, whatever the letter case."""
    pieces = re.split(r"(\d+)", unicodedata.normalize("NFC", name).casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def visible_entries(folder: Path) -> list[Path]:
    """The contents of a folder in natural order, without what file managers leave there."""
    with reading(folder):
        entries = [
            entry
            for entry in folder.iterdir()
            if not entry.name.startswith(".") and entry.name not in ("__MACOSX", "@eaDir")
        ]
    return sorted(entries, key=lambda entry: (natural_key(entry.stem), entry.name))
