"""Recordings of two people: track files, folders of them, and bags of JointState messages."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from behavior_pomdp.arl.channels import PEOPLE
from behavior_pomdp.arl.files.dropouts import without_codes
from behavior_pomdp.arl.files.tracks import Tracks, read_tracks
from behavior_pomdp.arl.series import Recording, longest_gap, usual_interval
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags.reader import NANOSECONDS, Bag, is_bag
from behavior_pomdp.storage.bags.timing import OUT_OF_ORDER
from behavior_pomdp.storage.bags.writer import BagWriter, make_header, make_message
from behavior_pomdp.storage.files import visible_entries
from behavior_pomdp.storage.media.clips import VIDEO_SUFFIXES

_TYPE = "sensor_msgs/msg/JointState"
_BAG_RATE = 15.0
"""Rows a second, roughly, that are kept of a faster camera."""


def write_state(
    bag: BagWriter, person: str, stamp: int, names: Sequence[str], values: Sequence[float]
) -> None:
    """Add one person's channels, or none if they are away, at `stamp` nanoseconds."""
    message = make_message(
        _TYPE,
        header=make_header(stamp),
        name=list(names),
        position=np.array(values, float),
        velocity=np.zeros(0),
        effort=np.zeros(0),
    )
    bag.write(f"/{person}/tracks", message, stamp)


def read_recording(path: Path, partial: bool = False) -> Tracks:
    """A track file or a bag."""
    if Path(path).suffix.lower() in VIDEO_SUFFIXES:
        raise InputError(
            f"{path} is a video, and this needs tracks: give a CSV file of time, a_… and b_…, "
            "or a bag from avatar.launch.py mode:=training"
        )
    return _read_bag(Bag(path, partial)) if is_bag(path) else read_tracks(path)


def read_recordings(
    paths: Sequence[Path], partial: bool = False, names: tuple[str, ...] | None = None
) -> tuple[tuple[str, ...], list[Recording]]:
    """The channels' names, by default the first file's, and each recording in their order."""
    recordings = []
    for path in find_recordings(paths):
        tracks = read_recording(path, partial)
        names = names or tracks.channels
        recordings.append((tracks.times, tracks.values[:, columns_of(names, tracks, path)]))
    return names or (), recordings


def find_recordings(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each folder that is no bag replaced by the recordings in and below it."""

    def below(path: Path) -> Iterator[Path]:
        if is_bag(path) or (path.suffix.lower() in (".csv", ".tsv") and not path.is_dir()):
            yield path
        elif path.is_dir():
            for entry in visible_entries(path):
                yield from below(entry)

    found: list[Path] = []
    for path in paths:
        inside = list(below(path)) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"{path} holds no tracks: no .csv file and no bag")
        found += inside
    # A recording named twice would be tested on after it was learnt from.
    return list({path.resolve(): path for path in found}.values())


def columns_of(names: tuple[str, ...], tracks: Tracks, path: Path) -> list[int]:
    """Where each of `names` is in `tracks`, which must have these channels and no others."""
    missing = [name for name in names if name not in tracks.channels]
    extra = [name for name in tracks.channels if name not in names]
    if missing or extra:
        fault = f"lacks the channel {missing[0]!r}" if missing else f"also has {extra[0]!r}"
        raise InputError(f"{path} {fault}: a model and all its recordings need the same channels")
    return [tracks.channels.index(name) for name in names]


def _read_bag(bag: Bag) -> Tracks:
    """Rows at a's stamps while both are in view. b is carried on from the messages before."""
    (a_names, a_times, a_values), (b_names, b_times, b_values) = (
        _read_person(bag, person) for person in PEOPLE
    )
    stride = max(round(1 / usual_interval([(a_times, a_values)]) / _BAG_RATE), 1)
    a_times, a_values = a_times[::stride], a_values[::stride]
    last = np.searchsorted(b_times, a_times, side="right") - 1
    before = np.maximum(last - 1, 0)
    waited, step = a_times - b_times[last], b_times[last] - b_times[before]
    onward = np.where(step > 0, np.minimum(waited / np.maximum(step, 1e-9), 1.0), 0.0)
    b_values = b_values[last] + onward[:, None] * np.nan_to_num(b_values[last] - b_values[before])
    values = np.hstack([a_values, b_values])
    fresh = (last >= 0) & (waited < longest_gap(0.0))
    both = fresh & np.isfinite(values).all(axis=1)
    if not both.any():
        raise InputError(
            f"{bag.path} never shows both people at once: check both cameras, and their clocks"
        )
    return Tracks(a_times[both] - a_times[both][0], a_names + b_names, values[both])


def _read_person(bag: Bag, person: str) -> tuple[tuple[str, ...], Floats, Floats]:
    """Names, (n,) seconds and (n, c) values, which are NaN while the person is away."""
    topics = [
        name
        for name, topic in bag.topics.items()
        if f"/{name}".endswith(f"/{person}/tracks") and topic.type == _TYPE
    ]
    if len(topics) != 1:
        raise InputError(
            f"{bag.path} needs one JointState topic {person}/tracks, and has {len(topics)}: "
            "record with avatar.launch.py mode:=training"
        )
    where, rows = f"{bag.path}, {topics[0]}", []
    stamps: list[int] = []
    for message in bag.messages(topics):
        stamp, state = message.stamp() or message.receipt, message.decode()
        if stamps and stamp <= stamps[-1] - OUT_OF_ORDER:
            raise InputError(f"{where}: the stamps run backwards: keep one session a bag")
        if len(state.name) != len(state.position):
            raise InputError(f"{where}: a message does not have one position for each name")
        if not stamps or stamp > stamps[-1]:
            stamps.append(stamp)
            rows.append(dict(zip(state.name, state.position.tolist(), strict=True)))
    names = next((row.keys() for row in rows if row), None)
    if names is None or len(rows) < 2:
        raise InputError(f"{where}: the person was never in view")
    if any(row and row.keys() != names for row in rows):
        raise InputError(f"{where}: the names of the channels change")
    values = np.array([[row.get(name, np.nan) for name in names] for row in rows])
    channels = tuple(f"{person}_{name.lower()}" for name in names)
    return channels, np.array(stamps) / NANOSECONDS, without_codes(channels, values)
