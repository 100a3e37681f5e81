"""Track files: CSV with a `time` column in seconds, then channels named a_… and b_…."""

import csv
import logging
import math
import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from behavior_pomdp import limits
from behavior_pomdp.arl.files.dropouts import without_codes
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.atomic import replacing
from behavior_pomdp.storage.overwrite import Kind, pattern_kind
from behavior_pomdp.storage.text import may_be_thousands, parse_number, read_text

_TIME = re.compile(r"time(?:_?[(\[]?(?:(s)(?:ecs?|econds)?|([mun]s))[)\]]?)?")
_PER_SECOND = {"time": 1, "time_s": 1, "time_ms": 1e3, "time_us": 1e6, "time_ns": 1e9}
_LONGEST_STEP = 2.0
"""s. People cannot be tracked more slowly, so such rows are probably timed in another unit."""
_COMMENT = re.compile(r"\s*#(\s|$)")  # with no space, it is a spreadsheet's #N/A or ####
_MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"})
"""What trackers and spreadsheets write for a value that they do not have."""
PREDICTED = "{:+.16e}"
"""Predictions are spelled as no tracker spells values, with a sign and 17 digits. That tells them
from a recording, where a comment or a further column would trip other programs."""

_PEOPLE = ("a_", "b_")
_log = logging.getLogger(__name__)


class NoPairError(InputError):
    """A video can be read, but does not show two people."""


@dataclass(frozen=True)
class Tracks:
    """`values` (rows, channels) at `times` (rows,), in seconds and increasing."""

    times: Floats
    channels: tuple[str, ...]
    values: Floats


def read_tracks(path: Path) -> Tracks:
    """Read a track file as a spreadsheet or a script saves it. Every value is finite.

    Channel names come back in lower case. Other columns are left out, and so are rows that lack a
    value or have a code such as -9999 for one, which leaves a gap in time. The log tells of both.
    """
    lines = read_text(Path(path), limits.TRACK_BYTES).split("\n")
    first, delimiter, names = _find_header(lines, path)
    columns = _choose_columns(names, f"{path}, line {first}")
    width = max(place for place, name in enumerate(names) if name) + 1
    numbers, previous = array("d"), -math.inf
    # An example of each mark, by whether it could also group thousands, as in 1,250.
    marks: dict[tuple[str, bool], str] = {}
    for where, cells in _rows(lines, first, delimiter, path):
        if len(cells) <= max(columns) or any(map(str.strip, cells[width:])):
            advice = ": with decimal commas, separate the cells by semicolons"
            raise InputError(
                f"{where} has {len(cells)} cells, and the header has {width}"
                + (advice if delimiter == "," and len(cells) > width else "")
            )
        row = [_number(cells[place], names[place], where) for place in columns]
        for cell in (cells[place] for place in columns):
            if mark := "," if "," in cell else "." if "." in cell else None:
                marks.setdefault((mark, may_be_thousands(cell)), f"{where}: {cell.strip()}")
        if row[0] <= previous:
            raise InputError(
                f"{where}: time {row[0]!r} is not after {previous!r}: "
                "sort the rows by time, and keep one recording a file"
            )
        previous = row[0]
        numbers.extend(row)
    if not numbers:
        raise InputError(f"{path} has a header and no rows")
    _check_marks(marks, delimiter)
    table = np.array(numbers).reshape(-1, len(columns))
    time, *channels = (names[place] for place in columns)
    if time == "time" and len(table) > 1 and np.median(np.diff(table[:, 0])) > _LONGEST_STEP:
        raise InputError(
            f"{path}: `time` goes up by {np.median(np.diff(table[:, 0])):.4g} a row, which is too "
            "slow for seconds: name the column time_ms for milliseconds, or time_us, time_ns "
            "or time_s"
        )
    values = without_codes(channels, table[:, 1:])
    return _whole_rows(Tracks(table[:, 0] / _PER_SECOND[time], tuple(channels), values), path)


def write_tracks(tracks: Tracks, path: Path, spelling: str = "{!r}") -> None:
    """Write a track file, which by default reads back exactly. On failure `path` is unchanged."""
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["time", *tracks.channels])
        for time, row in zip(tracks.times.tolist(), tracks.values, strict=True):
            writer.writerow([time, *map(spelling.format, row.tolist())])


def prediction_kind(rest: Floats) -> Kind:
    """Predictions. Those of release 0.1 go by their first row: the (channels,) resting pose."""
    resting = "|".join(re.escape(repr(value)) for value in rest.tolist())
    pattern = rf"time,.*\n[^,]+(?=.*\d{{12}})(,([-+]\d\.\d{{16}}e[-+]\d+|{resting}))+\n"
    return pattern_kind("a prediction from `arl predict`", pattern.encode())


def _column_name(cell: str) -> str:
    name = re.sub(r"\s+", "_", unicodedata.normalize("NFC", cell.strip().lstrip("#").strip()))
    name = re.sub("^([ab])[-.]", r"\1_", name.lower())
    if (time := _TIME.fullmatch(name)) and time.lastindex:
        return f"time_{time[time.lastindex]}"
    return name


def _find_header(lines: Sequence[str], path: Path) -> tuple[int, str, list[str]]:
    """The number of the line that names the time and a channel, its delimiter and its names."""
    nearest = None
    for line, content in enumerate(lines[:100], 1):
        for delimiter in ",;\t| ":
            # numpy.savetxt starts its header with "# ".
            text = content.lstrip("# ").strip() if delimiter == " " else content
            text = text[: 2**16].replace("\0", "?")  # csv refuses a longer cell, and a NUL
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            names = [_column_name(cell) for cell in cells]
            channels = sum(name.startswith(_PEOPLE) for name in names)
            timed = not _PER_SECOND.keys().isdisjoint(names)
            # A title may mention `time` and a channel among other words.
            if timed and channels and (delimiter != " " or channels == len(names) - 1):
                return line, delimiter, names
            if len(names) > 1 and delimiter != " " and (channels or timed):
                lack = "`time` column, in seconds" if channels else "channel named a_… or b_…"
                nearest = nearest or f"{path}, line {line}: the header has no {lack}"
    raise InputError(
        nearest or f"{path} has no header: its first line must be like time,a_head_x,b_head_x"
    )


def _rows(
    lines: Sequence[str], header: int, delimiter: str, path: Path
) -> Iterator[tuple[str, list[str]]]:
    """Stream (file and line, cells) for the rows of data below line number `header`."""
    rest = (line.strip() if delimiter == " " else line for line in lines[header:])
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not _COMMENT.match(cells[0]):
                yield f"{path}, line {header + reader.line_num}", cells
    except csv.Error as error:
        raise InputError(f"{path}, line {header + reader.line_num}: {error}") from error


def _choose_columns(names: list[str], where: str) -> list[int]:
    """The places of the time, in the largest unit given, and then of the channels."""
    channels = [place for place, name in enumerate(names) if name.startswith(_PEOPLE)]
    limits.check_limit(len(channels), limits.TRACK_CHANNELS, where, "channels")
    columns = [next(names.index(name) for name in _PER_SECOND if name in names), *channels]
    for place in columns:
        if names.count(names[place]) > 1:
            raise InputError(f"{where}: two columns are named {names[place]!r}")
    if others := [repr(name) for place, name in enumerate(names) if name and place not in columns]:
        _log.warning(
            "%s: left out %s, since channels are named a_… or b_…", where, ", ".join(others)
        )
    return columns


def _number(cell: str, column: str, where: str) -> float:
    """NaN for a channel's missing value."""
    number, text = parse_number(cell), cell.strip()
    if number is not None and math.isfinite(number):
        return number
    if column not in _PER_SECOND and text.lower() in _MISSING:
        return math.nan
    if not text:
        raise InputError(f"{where}: the time is empty: fill it in, or delete the row")
    raise InputError(f"{where}: {column!r} is {text!r:.40}, which is not a plain number")


def _check_marks(marks: dict[tuple[str, bool], str], delimiter: str) -> None:
    """1,250 or 1.250 is a fraction if the other numbers of the file have that decimal mark."""
    decimal = {mark for mark, doubtful in marks if not doubtful}
    if not decimal and delimiter != ";":
        decimal = {"."}
    for (mark, doubtful), example in marks.items():
        if doubtful and decimal != {mark}:
            raise InputError(
                f"{example} could be a fraction or thousands: "
                "use one decimal mark, and no separator of thousands"
            )


def _whole_rows(tracks: Tracks, path: Path) -> Tracks:
    """Filling a gap from the rows after it would let a prediction see its own future."""
    missing = np.isnan(tracks.values)
    whole = ~missing.any(axis=1)
    worst = tracks.channels[missing.sum(axis=0).argmax()]
    if not whole.any():
        raise InputError(
            f"{path} has no row with every value: delete the columns that are mostly empty, "
            f"such as {worst!r}"
        )
    if missing.any():
        share = f"{(~whole).sum():,} of {len(missing):,} rows"
        _log.warning("%s: left out %s that lack a value, most often of %r", path, share, worst)
    return Tracks(tracks.times[whole], tracks.channels, tracks.values[whole])
