"""Recordings of two people: track files, bags of JointState messages, videos, and folders."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from behavior_pomdp.arl.channels import PEOPLE
from behavior_pomdp.arl.files.dropouts import without_codes
from behavior_pomdp.arl.files.tracks import NoPairError, Tracks, read_tracks
from behavior_pomdp.arl.series import Recording, merge_streams, usual_interval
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
_SUFFIXES = VIDEO_SUFFIXES | {".csv", ".tsv"}
_log = logging.getLogger(__name__)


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
    """A track file, a bag, or a video of two people."""
    if _is_video(Path(path)):
        # It brings numba and the networks, for which the commands on tracks need not wait.
        from behavior_pomdp.arl.files.videos import track_videos

        return track_videos([path])
    return _read_bag(Bag(path, partial)) if is_bag(path) else read_tracks(path)


def read_recordings(
    paths: Sequence[Path],
    partial: bool = False,
    names: tuple[str, ...] | None = None,
    progress: Callable[[list[Path]], Iterable[Path]] = iter,
) -> tuple[tuple[str, ...], list[Recording]]:
    """The channels' names, by default the first file's, and each recording in their order.

    A video in which no pair is found is left out, unless nothing else remains.
    """
    found = find_recordings(paths)
    recordings: list[Recording] = []
    for path in progress(found):
        try:
            tracks = read_recording(path, partial)
        except NoPairError as error:
            if path == found[-1] and not recordings:
                raise
            _log.warning("left out, as %s", error)
            continue
        names = names or tracks.channels
        recordings.append((tracks.times, tracks.values[:, columns_of(names, tracks, path)]))
    return names or (), recordings


def find_recordings(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each folder that is no bag replaced by the recordings in and below it.

    Its videos count only if it has no tracks, which would mostly be those of the same videos.
    """

    def below(path: Path) -> Iterator[Path]:
        if is_bag(path) or (path.suffix.lower() in _SUFFIXES and not path.is_dir()):
            yield path
        elif path.is_dir():
            for entry in visible_entries(path):
                yield from below(entry)

    found: list[Path] = []
    for path in paths:
        inside = list(below(path)) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"{path} holds no recording: no .csv file, no bag and no video")
        found += [each for each in inside if not _is_video(each)] or inside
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


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def _read_bag(bag: Bag) -> Tracks:
    (a_names, a_times, a_values), (b_names, b_times, b_values) = (
        _read_person(bag, person) for person in PEOPLE
    )
    stride = max(round(1 / usual_interval([(a_times, a_values)]) / _BAG_RATE), 1)
    times, values = merge_streams((a_times[::stride], a_values[::stride]), (b_times, b_values))
    if not len(times):
        raise InputError(
            f"{bag.path} never shows both people at once: check both cameras, and their clocks"
        )
    return Tracks(times - times[0], a_names + b_names, values)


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
