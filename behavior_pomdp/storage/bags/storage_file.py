"""One storage file of a bag, read by `rosbags`: as it is, or from a salvaged copy."""

import functools
import math
import shutil
import sqlite3
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags import salvage, salvage_mcap, salvage_sqlite
from behavior_pomdp.storage.bags.salvage import DamageError
from behavior_pomdp.storage.files import reading

Place = tuple[int, int]
"""A message's receipt in nanoseconds, and how many before it on its topic have that receipt."""


class StorageFile:
    """Any copy is in a temporary folder that lasts as long as this object. Pickles share it."""

    def __init__(self, path: Path) -> None:
        self.path = self._readable = path.absolute()
        self.damage: str | None = None
        self.topics: list[tuple[str, str, int]] = []
        """Name, type and number of messages."""
        self.duration = 0
        """ns."""
        self._key = uuid.uuid4()
        self._end: float = math.inf
        """The last receipt before damage that was met in reading."""
        try:
            reader = self._prepare()
        except DamageError as error:
            self.damage = self.damage or str(error)
        else:
            self.topics = [(each.topic, each.msgtype, each.msgcount) for each in reader.connections]
            self.duration = reader.metadata.duration

    def messages(
        self, topics: Collection[str], start: Place
    ) -> Iterator[tuple[str, str, Place, bytes]]:
        """Stream (topic, type, place, data) in order of receipt, from `start` on.

        Damage that the index does not show is raised once, and ends the file there.
        """
        left = sum(count for topic, _, count in self.topics if topic in topics)
        if not left:
            return
        reader = self._reader() if self._readable.exists() else self._prepare()
        wanted = [each for each in reader.connections if each.topic in topics]
        places: dict[str, Place] = {}
        try:
            for connection, receipt, data in reader.messages(wanted, start[0] or None):
                before, number = places.get(connection.topic, (-1, 0))
                place = (receipt, number + 1 if receipt == before else 0)
                if receipt > self._end:
                    return
                message = salvage.unpack_message(data)
                places[connection.topic], left = place, left - 1
                if place >= start:
                    yield connection.topic, connection.msgtype, place, message
            if left and not start[0]:
                raise DamageError("damaged: its index does not match its messages")
        except Exception as error:  # rosbags passes on whatever its parsers and codecs raise
            if self._end == math.inf:
                self._end = max(places.values(), default=(start[0] - 1, 0))[0]
                known = isinstance(error, DamageError)
                self.damage = str(error) if known else f"damaged ({error!r:.80})"
                raise DamageError(self.damage) from error

    def _reader(self) -> Any:
        return _open(self._readable, self._key, threading.get_ident())

    def _prepare(self) -> Any:
        """Make the copies that are needed, and return a reader."""
        with reading(self.path):
            self._readable = self.path
            if not self.path.exists():
                raise DamageError("missing")
            if _magic(self.path).startswith(salvage.ZSTD_MAGIC):
                self._copy(salvage.unpack_file)
            elif salvage.has_journal(self.path):
                self._copy(salvage.fold_journal)
            magic = _magic(self._readable)
            if magic.startswith(b"#ROSBAG V"):
                raise DamageError("a ROS 1 bag: convert it with rosbags-convert")
            if not magic.startswith((salvage_mcap.MAGIC, salvage_sqlite.MAGIC)):
                raise DamageError("not an MCAP or SQLite bag" if magic else "empty")
            with suppress(Exception):  # Salvage names any fault that is the file's own.
                if _is_plain(self._reader()):
                    return self._reader()
            storage = salvage_sqlite if magic == salvage_sqlite.MAGIC else salvage_mcap
            self._copy(lambda path, copy: salvage.write_rows(storage.read_rows(path), copy))
            return self._reader()

    def _copy(self, convert: Callable[[Path, Path], None]) -> None:
        try:
            folder = Path(tempfile.mkdtemp(prefix="behavior-pomdp-bag-"))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            source, self._readable = self._readable, folder / "copy"
            convert(source, self._readable)
        except DamageError as error:
            self.damage = self.damage or str(error)
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"cannot copy {self.path} to a temporary folder ({error}): "
                "set TMPDIR to a folder with room"
            ) from error


@functools.lru_cache(maxsize=16)
def _open(path: Path, _owner: uuid.UUID, _thread: int) -> Any:
    """Opening counts every message, which must not be done again for each take."""
    if _magic(path) == salvage_sqlite.MAGIC:
        if salvage_sqlite.is_cut(path):
            raise DamageError("cut short")
        reader: Any = Sqlite3Reader(Path(quote(bytes(path))))  # It puts the name in a URI as it is.
        reader.open()
    else:
        (reader := McapReader(path)).open()
        weakref.finalize(reader, reader.bio.close)
    return reader


def _is_plain(reader: Any) -> bool:
    """Whether it can be entered at any receipt, and the recorder's clock was never set back."""
    if isinstance(reader, McapReader):
        chunks = sorted(reader.chunks, key=lambda chunk: chunk.chunk_start_offset)
        if not chunks or max(chunk.uncompressed_size for chunk in chunks) > limits.MESSAGE_BYTES:
            return False
        spans = [(chunk.message_start_time, chunk.message_end_time) for chunk in chunks]
        if len(chunks) == 1:
            spans = [(time, time) for _, time, _ in reader.messages_scan(reader.connections)]
        in_order = all(end - start <= salvage.SET_BACK for (_, end), (start, _) in pairwise(spans))
        return in_order and all(chunk.message_index_offsets for chunk in chunks)
    steps = "SELECT lag(timestamp) OVER (ORDER BY id) - timestamp AS back FROM messages"
    return not reader.dbconn.execute(
        f"SELECT 1 FROM ({steps}) WHERE back > ?", [salvage.SET_BACK]
    ).fetchone()


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(salvage_sqlite.MAGIC))
