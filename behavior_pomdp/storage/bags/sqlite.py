"""SQLite storage, read without a lock or a side file, so the input never changes."""

import shutil
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from behavior_pomdp.storage.bags.records import Channel, DamageError, Record

MAGIC = b"SQLite format 3\0"
_JOURNALS = ("-wal", "-journal")


def has_journal(path: Path) -> bool:
    """Whether the recorder was killed, leaving part of the data in a file beside `path`."""
    journals = [Path(f"{path}{suffix}") for suffix in _JOURNALS]
    return any(journal.exists() and journal.stat().st_size for journal in journals)


def recover(path: Path, copy: Path) -> None:
    """Copy a database and fold its journal into the copy."""
    for suffix in ("", *_JOURNALS):
        if Path(f"{path}{suffix}").exists():
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    try:
        with closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise DamageError(f"damaged: {error}") from error


def read_records(
    path: Path, channels: dict[int, Channel], wanted: Collection[int] | None, block: int = 0
) -> Iterator[Record]:
    """Stream the messages of the `wanted` channels, from row `block` on.

    With `wanted` None this surveys the file: it fills `channels`, and yields every message
    without its data.
    """
    cut = _is_cut(path)
    uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
            # Without this, SQLite reads nothing from a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            if wanted is not None:
                rows = database.execute(
                    "SELECT topic_id, timestamp, id, 0, CAST(data AS BLOB) FROM messages "
                    f"WHERE id >= ? AND topic_id IN ({','.join('?' * len(wanted))}) ORDER BY id",
                    (block, *wanted),
                )
                yield from map(Record._make, rows)
                return
            yield from _survey(database, channels, cut)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if "no such" in str(error) and not cut:
            raise DamageError("a database that rosbag2 did not write") from error
        raise DamageError("cut short" if cut else f"damaged: {error}") from error
    if cut:
        raise DamageError("cut short")


def _survey(
    database: sqlite3.Connection, channels: dict[int, Channel], cut: bool
) -> Iterator[Record]:
    for number, topic, kind in database.execute("SELECT id, name, type FROM topics"):
        channels[number] = Channel(str(topic), str(kind))
    # In a cut file only fetching the data shows that it is there. SQLite pads the last page with
    # zeros, so a row counts only if the next one can be fetched too.
    rows = database.execute(
        f"SELECT topic_id, timestamp, id, {'data' if cut else 0} FROM messages ORDER BY id"
    )
    for channel, receipt, row, _ in (first for first, _ in pairwise(rows)) if cut else rows:
        if channel not in channels or not isinstance(receipt, int):
            raise DamageError("cut short" if cut else "damaged: a message belongs to no topic")
        yield Record(channel, receipt, row, 0, b"")


def _is_cut(path: Path) -> bool:
    with path.open("rb") as file:
        page_size, pages = struct.unpack(">16xH10xI", file.read(32).ljust(32, b"\xff"))
    return bool(path.stat().st_size < pages * (65536 if page_size == 1 else page_size))
