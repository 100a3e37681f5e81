"""The storage files of a bag: finding them, unpacking them and surveying them."""

import re
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from types import ModuleType

import yaml

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags import mcap as bag_mcap
from behavior_pomdp.storage.bags import sqlite as bag_sqlite
from behavior_pomdp.storage.bags.records import (
    ZSTD_MAGIC,
    Channel,
    DamageError,
    Record,
    unpack_zstd,
    zstd,
)
from behavior_pomdp.storage.files import natural_key, reading, visible_entries

METADATA = "metadata.yaml"
_STORAGE_NAME = re.compile(r"(.*?)(?:_(\d+))?\.(?:db3|mcap)(?:\.zstd?)?", re.IGNORECASE | re.DOTALL)


def is_storage_name(name: str) -> bool:
    """Whether a file is named as rosbag2 names its storage."""
    return bool(_STORAGE_NAME.fullmatch(name))


def find_parts(folder: Path) -> list[Path]:
    """The storage files of a bag folder in recording order, with any that are missing."""
    present = [entry.name for entry in visible_entries(folder) if is_storage_name(entry.name)]
    # `ros2 bag play` leaves an unpacked twin beside a compressed file; so does a power cut.
    by_stem = {_unpacked_name(name): name for name in sorted(present, reverse=True)}
    listed = [
        name if name in present else by_stem.get(_unpacked_name(name), name)
        for name in _listed_names(folder / METADATA)
    ]
    if any(name in present for name in listed):
        return [folder / name for name in listed]
    if not by_stem:
        raise InputError(
            f"{folder} is not a bag: it holds no .db3 or .mcap file; name each bag in it, or "
            "make one of its clips with `import-clips`"
        )
    names = sorted(by_stem.values(), key=natural_key)
    matches = [match for name in names if (match := _STORAGE_NAME.fullmatch(name))]
    if len({match[1] for match in matches}) > 1:
        raise InputError(f"{folder} holds several recordings: give one of {', '.join(names)}")
    numbers = {int(match[2]) for match in matches if match[2]}
    gaps = [number + 1 for number in sorted(numbers)[:-1] if number + 1 not in numbers]
    names += [f"{matches[0][1]}_{gap}{Path(_unpacked_name(names[0])).suffix}" for gap in gaps]
    return [folder / name for name in sorted(names, key=natural_key)]


def _unpacked_name(name: str) -> str:
    return re.sub(r"\.zstd?$", "", name)


def _listed_names(metadata: Path) -> list[str]:
    """Only the list of files is taken from the metadata; the files themselves give the rest."""
    try:
        root = yaml.load(metadata.read_bytes(), yaml.BaseLoader)
        paths = root["rosbag2_bagfile_information"]["relative_file_paths"]
        return list(dict.fromkeys(Path(path).name for path in paths))
    except (OSError, yaml.YAMLError, KeyError, TypeError, RecursionError):
        return []


class Part:
    """One storage file, surveyed up to its end or its first damage.

    A compressed file, or a database with a journal, is restored once to a temporary folder that
    lasts as long as this object. Pickled copies share that folder while it exists.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.channels: dict[int, Channel] = {}
        self.counts: Counter[int] = Counter()
        self.receipts: tuple[int, int] | None = None
        """When the first and the last readable message were received, in nanoseconds."""
        self.damage: str | None = None
        self._readable = self.path
        self._last = (-1, -1)
        try:
            with reading(path):
                self._survey()
        except DamageError as error:
            self.damage = self.damage or str(error)

    def records(self, topics: Collection[str], start: tuple[int, int]) -> Iterator[Record]:
        """Stream the readable messages on `topics`, from (block, item) `start` on.

        Damage inside a message escapes the survey. It is raised once, and ends the part there.
        """
        wanted = {key for key in self.counts if self.channels[key].topic in topics}
        if not wanted:
            return
        good = (start[0], start[1] - 1)
        with reading(self.path):
            if not self._readable.exists():
                self._restore()
            stored = self._storage().read_records(self._readable, self.channels, wanted, start[0])
            try:
                for record in stored:
                    place, data = (record.block, record.item), record.data or b""
                    if place > self._last:
                        return
                    if place >= start:
                        if data.startswith(ZSTD_MAGIC):  # no CDR message starts so
                            data = unpack_zstd(data, limits.MESSAGE_BYTES)
                        good = place
                        yield record._replace(data=data)
            except DamageError as error:
                if self.damage is None:
                    self.damage, self._last = str(error), good
                    raise

    def _survey(self) -> None:
        if not self.path.exists():
            raise DamageError("missing")
        self._restore()
        for record in self._storage().read_records(self._readable, self.channels, None):
            self.counts[record.channel] += 1
            self.receipts = ((self.receipts or (record.receipt,))[0], record.receipt)
            self._last = (record.block, record.item)

    def _storage(self) -> ModuleType:
        magic = _magic(self._readable)
        for storage in (bag_mcap, bag_sqlite):
            if magic.startswith(storage.MAGIC):
                return storage
        if magic.startswith(b"#ROSBAG V"):
            raise DamageError("a ROS 1 bag: convert it with rosbags-convert")
        raise DamageError("not an MCAP or SQLite bag" if magic else "empty")

    def _restore(self) -> None:
        packed = _magic(self.path).startswith(ZSTD_MAGIC)
        if not packed and not bag_sqlite.has_journal(self.path):
            return
        try:
            folder = Path(tempfile.mkdtemp(prefix="behavior-pomdp-bag-"))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            self._readable = folder / "part"
            (self._unpack if packed else bag_sqlite.recover)(self.path, self._readable)
        except OSError as error:
            raise InputError(
                f"cannot unpack {self.path} to a temporary folder ({error.strerror or error}): "
                "set TMPDIR to a folder with room"
            ) from error

    def _unpack(self, source: Path, target: Path) -> None:
        with zstd.open(source) as packed, target.open("wb") as unpacked:
            try:
                while piece := packed.read1(2**20):  # read() would lose the last piece of a cut
                    unpacked.write(piece)
            except EOFError:
                self.damage = "cut short"
            except zstd.ZstdError:
                self.damage = "damaged: it will not decompress"


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(bag_sqlite.MAGIC))
