"""Reading any rosbag2 recording, streamed and without ROS.

Messages stay as bytes until `Message.decode`, so foreign types beside ours cost nothing.
"""

import functools
import logging
import os
import struct
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags.parts import METADATA, find_parts, is_storage_name
from behavior_pomdp.storage.bags.salvage import DamageError
from behavior_pomdp.storage.files import reading, visible_entries

# rosbags is imported where it is used, so that the nodes start without it.
if TYPE_CHECKING:
    from rosbags.typesys.store import Typestore

NANOSECONDS = 10**9
"""In one second."""

Position = tuple[int, int, int]
"""The number of a message's file, and its `Place` there. Later messages compare greater."""


@functools.cache
def standard_types() -> "Typestore":
    """The standard message definitions, which are alike in Humble and later releases."""
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS2_HUMBLE)


class Topic(NamedTuple):
    """What a bag holds on one topic."""

    type: str
    messages: int


class Message(NamedTuple):
    """One recorded message. `receipt` is in nanoseconds on the recorder's clock."""

    topic: str
    type: str
    receipt: int
    position: Position
    data: bytes

    def decode(self) -> Any:
        """The message's fields, for a standard type."""
        from rosbags.serde import SerdeError

        if self.type not in standard_types().types:
            raise InputError(f"{self.topic} has the type {self.type}, which is not a standard one")
        try:
            return standard_types().deserialize_cdr(self.data, self.type)
        except (SerdeError, AssertionError, IndexError, ValueError, struct.error) as error:
            raise InputError(f"a message on {self.topic} is not a valid {self.type}") from error

    def stamp(self) -> int:
        """Nanoseconds in the header that the message starts with, read without decoding it."""
        order = "<" if self.data[1:2] == b"\x01" else ">"
        seconds, nanoseconds = struct.unpack(f"{order}4xiI", self.data[:12].ljust(12, b"\0"))
        return int(seconds * NANOSECONDS + nanoseconds)


def is_bag(path: Path) -> bool:
    """Whether `path` is named like a bag, or is a folder with a bag's files."""
    with reading(path):
        entries = visible_entries(path) if path.is_dir() else [path]
        return any(is_storage_name(entry.name) or entry.name == METADATA for entry in entries) or (
            path.suffix == ".bag" and path.is_file()
        )


def distinct_bags(paths: Iterable[Path]) -> list[Path]:
    """Each bag once, although it is named twice, through a link, or beside its own files.

    A take that came twice would count double, and be tested on after it was learned from.
    """
    bags: dict[Path, Path] = {}
    for path in paths:
        bag = path.parent if path.name == METADATA else path
        bags.setdefault(Path(os.path.realpath(bag)), bag)
    return [
        bag
        for real, bag in bags.items()
        if not (is_storage_name(real.name) and real.parent in bags)
    ]


class Bag:
    """A bag folder or a bare storage file. It can be pickled.

    A damaged bag raises an InputError that says how much is readable; with `partial`, that much
    is read and the damage is logged.
    """

    def __init__(self, path: Path, partial: bool = False) -> None:
        from behavior_pomdp.storage.bags.storage_file import StorageFile

        path = Path(path)
        self.path = path.parent if path.name == METADATA else path
        with reading(path):
            path.stat()
            files = find_parts(self.path) if self.path.is_dir() else [path]
        self._partial = partial
        self._parts = [StorageFile(file) for file in files]
        counts: Counter[str] = Counter()
        types: dict[str, str] = {}
        for part in self._parts:
            for topic, kind, count in part.topics:
                counts[topic] += count
                if count or topic not in types:
                    types[topic] = kind
        self.topics = {topic: Topic(types[topic], counts[topic]) for topic in sorted(types)}
        self.message_count = counts.total()
        self._report_damage(files)

    def messages(
        self, topics: Collection[str] | None = None, start: Position = (0, 0, 0)
    ) -> Iterator[Message]:
        """Stream the messages on `topics` (by default all) in order of receipt."""
        topics = self.topics if topics is None else topics
        for number, part in enumerate(self._parts[start[0] :], start[0]):
            count = 0
            try:
                first = start[1:] if number == start[0] else (0, 0)
                for topic, kind, place, data in part.messages(topics, first):
                    count += 1
                    yield Message(topic, kind, place[0], (number, *place), data)
            except DamageError as error:
                self._admit(f"{part.path} is {error}; {count:,} messages before that are readable")

    def gaps_before(self, message: Message) -> int:
        """How many times messages were lost to damage before this one."""
        return sum(part.damage is not None for part in self._parts[: message.position[0]])

    def _report_damage(self, files: list[Path]) -> None:
        faults = [
            f"{file} is {part.damage}"
            for file, part in zip(files, self._parts, strict=True)
            if part.damage
        ]
        if not faults:
            return
        fault = faults[0] + (f" ({len(faults)} files have faults)" if len(faults) > 1 else "")
        if not self.message_count:
            raise InputError(fault + ("; no message is readable" if "cut short" in fault else ""))
        seconds = sum(part.duration for part in self._parts) / NANOSECONDS
        self._admit(f"{fault}; {self.message_count:,} messages ({seconds:.1f} s) are readable")

    def _admit(self, damage: str) -> None:
        if not self._partial:
            raise InputError(f"{damage}: add --partial to use them")
        logging.getLogger(__name__).warning("%s, and only those are used", damage)
