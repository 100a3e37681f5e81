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
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.atomic import replacing
from behavior_pomdp.storage.overwrite import Kind, pattern_kind
from behavior_pomdp.storage.text import may_be_thousands, parse_number, read_text

_DELIMITERS = ",;\t| "
_TIME_NAME = re.compile(r"time(_?[(\[]?(s|secs?|seconds)[)\]]?)?")
_COMMENT = re.compile(r"\s*#(\s|$)")  # with no space, it is a spreadsheet's #N/A or ####
_MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"})
"""What trackers and spreadsheets write for a value that they do not have."""
_PEOPLE = ("a_", "b_")
_LINES_ABOVE_HEADER = 100
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tracks:
    """`values` (rows, channels) at `times` (rows,), in seconds and increasing."""

    times: Floats
    channels: tuple[str, ...]
    values: Floats


def read_tracks(path: Path) -> Tracks:
    """Read a track file as a spreadsheet or a script saves it. Every value is finite.

    Channel names come back in lower case. Other columns are left out, and so are rows that lack a
    value, which leaves a gap in time. The log tells of both.
    """
    path = Path(path)
    lines = read_text(path, limits.TRACK_BYTES).split("\n")
    header_line, delimiter = _find_header(lines, path)
    rows = _rows(lines, header_line, delimiter, path)
    names = [_column_name(cell) for cell in next(rows)[1]]
    columns = _choose_columns(names, f"{path}, line {header_line}")
    width = max(place for place, name in enumerate(names) if name) + 1
    marks = _DecimalMarks()
    numbers = array("d")
    previous = -math.inf
    for line, cells in rows:
        if _COMMENT.match(cells[0]):
            continue
        where = f"{path}, line {line}"
        if len(cells) <= max(columns) or any(map(str.strip, cells[width:])):
            advice = ": with decimal commas, separate the cells by semicolons"
            raise InputError(
                f"{where} has {len(cells)} cells, and the header has {width}"
                + (advice if delimiter == "," and len(cells) > width else "")
            )
        row = [_number(cells[place], names[place], where) for place in columns]
        for place in columns:
            marks.note(cells[place], where)
        if row[0] <= previous:
            raise InputError(
                f"{where}: time {row[0]!r} is not after {previous!r}: "
                "sort the rows by time, and keep one recording a file"
            )
        previous = row[0]
        numbers.extend(row)
    if not numbers:
        raise InputError(f"{path} has a header and no rows")
    marks.check(delimiter)
    table = np.array(numbers).reshape(-1, len(columns))
    channels = tuple(names[place] for place in columns[1:])
    return _whole_rows(Tracks(table[:, 0], channels, table[:, 1:]), path)


def write_tracks(tracks: Tracks, path: Path, predicted: bool = False) -> None:
    """Write a track file that reads back exactly. On any failure `path` is unchanged.

    `predicted` values are spelled as no tracker spells them, with a sign and 17 digits. That
    tells them from a recording, where a comment or a further column would trip other programs.
    """
    spell = "{:+.16e}".format if predicted else repr
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["time", *tracks.channels])
        for time, row in zip(tracks.times.tolist(), tracks.values, strict=True):
            writer.writerow([time, *map(spell, row.tolist())])


def prediction_kind(rest: Floats) -> Kind:
    """Predictions. Those of release 0.1 go by their first row: the (channels,) resting pose."""
    resting = "|".join(re.escape(repr(value)) for value in rest.tolist())
    pattern = rf"time,.*\n[^,]+(?=.*\d{{12}})(,([-+]\d\.\d{{16}}e[-+]\d+|{resting}))+\n"
    return pattern_kind("a prediction from `arl predict`", pattern.encode())


def _column_name(cell: str) -> str:
    name = re.sub(r"\s+", "_", unicodedata.normalize("NFC", cell.strip().lstrip("#").strip()))
    name = re.sub("^([ab])[-.]", r"\1_", name.lower())
    return "time" if _TIME_NAME.fullmatch(name) else name


def _find_header(lines: Sequence[str], path: Path) -> tuple[int, str]:
    """The number of the line that names `time` and a channel, and its delimiter."""
    nearest = None
    for line, content in enumerate(lines[:_LINES_ABOVE_HEADER], 1):
        for delimiter in _DELIMITERS:
            cells = content.replace('"', "").split(delimiter, 2 * limits.TRACK_CHANNELS)
            names = [name for name in map(_column_name, cells) if name]
            channels = sum(name.startswith(_PEOPLE) for name in names)
            # A title may mention `time` and a channel among other words.
            if "time" in names and channels > (len(names) - 2 if delimiter == " " else 0) >= 0:
                return line, delimiter
            if len(names) > 1 and delimiter != " " and (channels or "time" in names):
                lack = "`time` column, in seconds" if channels else "channel named a_… or b_…"
                nearest = nearest or f"{path}, line {line}: the header has no {lack}"
    raise InputError(
        nearest or f"{path} has no header: its first line must be like time,a_head_x,b_head_x"
    )


def _rows(
    lines: Sequence[str], first: int, delimiter: str, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """Stream (line number, cells) for the rows from line `first` on that are not blank."""
    rest = (line.strip() if delimiter == " " else line for line in lines[first - 1 :])
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if reader.line_num == 1 and delimiter == " " and cells[0] == "#":
                del cells[0]  # numpy.savetxt starts its header so
            if any(map(str.strip, cells)):
                yield first - 1 + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {first - 1 + reader.line_num}: {error}") from error


def _choose_columns(names: list[str], where: str) -> list[int]:
    """The places of the time and then of the channels."""
    channels = [place for place, name in enumerate(names) if name.startswith(_PEOPLE)]
    limits.check_limit(len(channels), limits.TRACK_CHANNELS, where, "channels")
    if "time" not in names or not channels:
        raise InputError(f"{where}: a quote in the header is not closed")
    columns = [names.index("time"), *channels]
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
    if column != "time" and text.lower() in _MISSING:
        return math.nan
    if not text:
        raise InputError(f"{where}: the time is empty: fill it in, or delete the row")
    raise InputError(f"{where}: {column!r} is {text!r:.40}, which is not a plain number")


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


class _DecimalMarks:
    """Tells from the whole file whether 1,250 or 1.250 is a fraction."""

    def __init__(self) -> None:
        self._decimal: set[str] = set()
        self._doubtful: dict[str, str] = {}

    def note(self, cell: str, where: str) -> None:
        mark = "," if "," in cell else "." if "." in cell else None
        if mark is None or (mark in self._decimal and mark in self._doubtful):
            return
        if may_be_thousands(cell):
            self._doubtful.setdefault(mark, f"{where}: {cell.strip()}")
        else:
            self._decimal.add(mark)

    def check(self, delimiter: str) -> None:
        decimal = self._decimal or ({"."} if delimiter != ";" else set())
        for mark, example in self._doubtful.items():
            if decimal != {mark}:
                raise InputError(
                    f"{example} could be a fraction or thousands: "
                    "use one decimal mark, and no separator of thousands"
                )
