"""The messages of a SQLite bag in stored order, also of one that is cut short or damaged."""

import mmap
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from behavior_pomdp.storage.bags.salvage import DamageError, Row

MAGIC = b"SQLite format 3\0"
_TABLE_LEAF = 13
_LOST = (LookupError, ValueError, struct.error)
"""What reading a row raises where its bytes are gone."""


def is_cut(path: Path) -> bool:
    """Whether the file is shorter than its header says."""
    page_size, pages = _layout(path)
    return path.stat().st_size < pages * page_size


def read_rows(path: Path) -> Iterator[Row]:
    """Stream the messages, and raise a DamageError where they break off."""
    damage = "cut short" if is_cut(path) else None
    uri = f"{path.as_uri()}?mode=ro&immutable=1"
    with suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(uri, uri=True)) as database:
        if not damage and database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
            try:
                yield from database.execute(
                    "SELECT name || '', type || '', CAST(timestamp AS INT), CAST(data AS BLOB) "
                    "FROM messages CROSS JOIN topics ON topic_id = topics.id ORDER BY messages.id"
                )
            except sqlite3.Error as error:
                raise DamageError("a database that rosbag2 did not write") from error
            return
    with (
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data,
        suppress(*_LOST),
    ):
        yield from _leaf_rows(data, _layout(path)[0])
    raise DamageError(damage or "damaged")


def _layout(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        page_size, pages = struct.unpack(">16xH10xI", file.read(32).ljust(32, b"\xff"))
    return 65536 if page_size == 1 else page_size, pages


def _leaf_rows(data: mmap.mmap, page_size: int) -> Iterator[Row]:
    """SQLite reaches rows through inner pages, which it moves towards the end as a table grows,
    so a cut hides them all. This reads the leaves: sqlite.org/fileformat2.html, 1.6 and 2.1."""
    topics, cells = {}, {}
    for page in range(page_size, len(data) - page_size + 1, page_size):
        (number,) = struct.unpack_from(">H", data, page + 3) if data[page] == _TABLE_LEAF else (0,)
        for offset in struct.unpack_from(f">{number}H", data, page + 8):
            with suppress(*_LOST):
                match _row(data, page + offset, page_size):
                    case key, [None, str(name), str(kind), "cdr", *_]:
                        topics[key] = name, kind
                    case key, [None, int(), int(), bytes()]:
                        cells[key] = page + offset
    for key in count(min(cells)):  # up to the first that is lost
        _, (_, topic, receipt, message) = _row(data, cells[key], page_size)
        yield *topics[topic], receipt, message


def _row(data: mmap.mmap, at: int, page_size: int) -> tuple[int, list[Any]]:
    """The key and the values of the cell at `at`. A long row goes on in a chain of pages."""
    size, at = _varint(data, at)
    key, at = _varint(data, at)
    least, most = (page_size - 12) * 32 // 255 - 23, page_size - 35
    local = size if size <= most else least + (size - least) % (page_size - 4)
    local = local if local <= most else least
    record, link = bytearray(data[at : at + local]), at + local
    while len(record) < min(size, len(data)):
        link = (struct.unpack_from(">I", data, link)[0] - 1) * page_size
        if not 0 < link <= len(data) - page_size:
            raise ValueError("the row goes on past the cut")
        record += data[link + 4 : link + page_size]
    start, at = _varint(record, 0)
    end_of_types, values = start, list[Any]()
    while at < end_of_types:
        kind, at = _varint(record, at)
        length = (kind - 12) // 2 if kind >= 12 else (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)[kind]
        field, start = bytes(record[start : start + length]), start + length
        if kind >= 12:
            values.append(field.decode() if kind % 2 else field)
        else:
            values.append(int.from_bytes(field, "big", signed=True) + (kind == 9) if kind else None)
    return key, values


def _varint(data: mmap.mmap | bytearray, at: int) -> tuple[int, int]:
    """The number that starts at `at`, and where it ends."""
    value = 0
    while data[at] & 128:
        value, at = value << 7 | data[at] & 127, at + 1
    return value << 7 | data[at], at + 1
