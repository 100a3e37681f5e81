"""Plain copies of storage files that `rosbags` cannot read as they are."""

import shutil
import sqlite3
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from behavior_pomdp import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
SET_BACK = 10**9
"""ns. A receipt that is so far behind the last shows that the recorder's clock was set back."""
_HOUR = 3600 * 10**9
_JOURNALS = ("-wal", "-journal")

Row = tuple[str, str, int, bytes]
"""A message's topic, type, receipt in nanoseconds and data."""


class DamageError(Exception):
    """A storage file cannot be read past this point. The text completes "FILE is …"."""


def check_length(length: int) -> int:
    """Refuse a message or a chunk before memory is set aside for it."""
    if length > limits.MESSAGE_BYTES:
        raise DamageError(f"past the limit of {limits.MESSAGE_BYTES:,} bytes in one record")
    return length


def unpack_message(data: bytes) -> bytes:
    """The data of a message, which the recorder may have compressed."""
    if not data.startswith(ZSTD_MAGIC):  # no CDR message starts so
        return data
    unpacker = zstd.ZstdDecompressor()
    data = unpacker.decompress(data, limits.MESSAGE_BYTES + 1)
    check_length(len(data))
    if not unpacker.eof:
        raise DamageError("damaged: a compressed message has the wrong length")
    return data


def unpack_file(path: Path, copy: Path) -> None:
    """Unpack a zstd file, as far as it goes."""
    with zstd.open(path) as packed, copy.open("wb") as unpacked:
        try:
            while piece := packed.read1(2**20):  # read() would lose the last piece of a cut
                unpacked.write(piece)
        except EOFError as error:
            raise DamageError("cut short") from error
        except zstd.ZstdError as error:
            raise DamageError("damaged: it will not decompress") from error


def has_journal(path: Path) -> bool:
    """Whether the recorder was killed, leaving part of the data in a file beside `path`."""
    journals = [Path(f"{path}{suffix}") for suffix in _JOURNALS]
    return any(journal.exists() and journal.stat().st_size for journal in journals)


def fold_journal(path: Path, copy: Path) -> None:
    """Copy a database, and fold its journal into the copy."""
    for suffix in ("", *_JOURNALS):
        if Path(f"{path}{suffix}").exists():
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    try:
        with closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise DamageError(f"damaged ({error!r:.80})") from error


def write_rows(rows: Iterable[Row], copy: Path) -> None:
    """Write rosbag2's plainest SQLite storage. It keeps what came before any damage in `rows`."""
    topics: dict[tuple[str, str], int] = {}
    latest: dict[int, int] = {}
    shift = 0
    with closing(sqlite3.connect(copy, isolation_level=None)) as database:
        database.executescript("""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
            CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);
            CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INT, timestamp INT, data);
            CREATE INDEX timestamp_idx ON messages (timestamp);""")
        for topic, kind, receipt, data in rows:
            key = topics.setdefault((topic, kind), len(topics))
            if key not in latest:
                database.execute("INSERT INTO topics VALUES (?, ?, ?, 'cdr')", (key, topic, kind))
            elif receipt + shift < latest[key] - SET_BACK:
                # Messages are read in order of receipt, so these move to well after the others.
                shift = latest[key] + _HOUR - receipt
            latest[key] = receipt + shift
            if not 0 <= latest[key] < 2**63 - 1:
                raise DamageError("damaged: a message has no valid time")
            database.execute(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?)", (key, latest[key], data)
            )
