"""Writing bags of standard messages that `ros2 bag` reads on Humble and later.

Humble has no MCAP by default, so the storage is SQLite. Metadata version 5 is Humble's own, and
later releases read it; an empty QoS string means the default profile in all of them. The
writer of `rosbags` is no use here: it writes later versions, and its bag is whole only once closed.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from behavior_pomdp.errors import OutputError
from behavior_pomdp.storage.atomic import replacing
from behavior_pomdp.storage.bags.parts import METADATA
from behavior_pomdp.storage.bags.reader import NANOSECONDS, standard_types
from behavior_pomdp.storage.files import writing

STORAGE = "recording_0.db3"
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN;
CREATE TABLE schema(schema_version INTEGER PRIMARY KEY, ros_distro TEXT NOT NULL);
CREATE TABLE metadata(
    id INTEGER PRIMARY KEY, metadata_version INTEGER NOT NULL, metadata TEXT NOT NULL);
CREATE TABLE topics(
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
    serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL,
    type_description_hash TEXT NOT NULL);
CREATE TABLE message_definitions(
    id INTEGER PRIMARY KEY, topic_type TEXT NOT NULL, encoding TEXT NOT NULL,
    encoded_message_definition TEXT NOT NULL, type_description_hash TEXT NOT NULL);
CREATE TABLE messages(
    id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL,
    data BLOB NOT NULL);
CREATE INDEX timestamp_idx ON messages (timestamp ASC);
INSERT INTO schema VALUES (4, '');
COMMIT;
"""


def make_message(kind: str, **fields: Any) -> Any:
    """A standard message to write, such as make_message("std_msgs/msg/Bool", data=True)."""
    return standard_types().types[kind](**fields)


def make_header(stamp: int, frame_id: str = "") -> Any:
    """A std_msgs Header for a stamp in nanoseconds."""
    seconds, nanoseconds = divmod(stamp, NANOSECONDS)
    time = make_message("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return make_message("std_msgs/msg/Header", stamp=time, frame_id=frame_id)


class BagWriter:
    """Writes a new bag folder. What was written before the last `flush` survives a kill."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        self._topics: dict[tuple[str, str], int] = {}
        self._counts: Counter[int] = Counter()
        self._span: tuple[int, int] | None = None
        with self._writing():
            self.path.mkdir()
            self._database = sqlite3.connect(self.path / STORAGE, check_same_thread=False)
            self._database.executescript(_SCHEMA)
        self.flush()

    def write(self, topic: str, message: Any, receipt: int) -> None:
        """Add a message from `make_message`, received at `receipt` nanoseconds."""
        key = (topic, message.__msgtype__)
        data = standard_types().serialize_cdr(message, key[1])
        with self._writing():
            number = self._topics.get(key) or self._add_topic(*key)
            self._database.execute(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?)", (number, receipt, data)
            )
        self._counts[number] += 1
        first, last = self._span or (receipt, receipt)
        self._span = (min(first, receipt), max(last, receipt))

    def flush(self) -> None:
        """Make the bag on disk whole and up to date."""
        with self._writing():
            self._database.commit()
        with replacing(self.path / METADATA) as scratch:
            scratch.write_text(yaml.safe_dump(self._metadata(), sort_keys=False), encoding="utf-8")

    def close(self) -> None:
        """Finish the bag, and fold the journal into the database."""
        try:
            self.flush()
            with self._writing():
                self._database.execute("PRAGMA journal_mode = DELETE")
        finally:
            self._database.close()

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with writing(self.path):
                yield
        except sqlite3.Error as error:
            raise OutputError(f"cannot write {self.path}: {error}") from error

    def _add_topic(self, topic: str, kind: str) -> int:
        digest = standard_types().hash_rihs01(kind)
        if all(known != kind for _, known in self._topics):
            definition, _ = standard_types().generate_msgdef(kind, ros_version=2)
            self._database.execute(
                "INSERT INTO message_definitions VALUES (NULL, ?, 'ros2msg', ?, ?)",
                (kind, definition, digest),
            )
        number = self._topics[topic, kind] = len(self._topics) + 1
        self._database.execute(
            "INSERT INTO topics VALUES (?, ?, ?, 'cdr', '', ?)", (number, topic, kind, digest)
        )
        return number

    def _metadata(self) -> dict[str, Any]:
        first, last = self._span or (0, 0)

        def extent() -> dict[str, Any]:  # new objects each time, or YAML would write aliases
            return {
                "starting_time": {"nanoseconds_since_epoch": first},
                "duration": {"nanoseconds": last - first},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": topic,
                    "type": kind,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": "",
                },
                "message_count": self._counts[number],
            }
            for (topic, kind), number in self._topics.items()
        ]
        return {
            "rosbag2_bagfile_information": {
                "version": 5,
                "storage_identifier": "sqlite3",
                **extent(),
                "topics_with_message_count": topics,
                "compression_format": "",
                "compression_mode": "",
                "relative_file_paths": [STORAGE],
                "files": [{"path": STORAGE, **extent()}],
            }
        }
