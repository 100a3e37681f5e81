"""The training bag, as takes: stretches of pictures, each with the trials that score it.

    takes = read_takes(path)                     # decodes no picture
    for time, grey in takes[0].pictures(): ...   # seeks straight to the take, in any process

`take_protocol` says how a bag divides into takes, and `TakeWriter` writes one.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from behavior_pomdp import limits
from behavior_pomdp.arrays import Integers, Picture
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags import take_protocol as protocol
from behavior_pomdp.storage.bags.pictures import decode_pictures, find_picture_topic
from behavior_pomdp.storage.bags.reader import NANOSECONDS, Bag, Message, Position
from behavior_pomdp.storage.bags.take_protocol import Event, Trial, action_name
from behavior_pomdp.storage.bags.take_writer import TakeWriter
from behavior_pomdp.storage.bags.timing import (
    PictureClock,
    check_delay,
    picture_delays,
    stated_delay,
)
from behavior_pomdp.storage.media.pictures import decode_colour, decode_grey

__all__ = ["Take", "TakeWriter", "Trial", "action_name", "read_takes", "right_trial"]


@dataclass(frozen=True)
class Take:
    """One display with its trials. It is small and can be pickled; the pictures stay in the bag.

    `name` lets a person find the take again, and may give the gesture away: never learn from it.
    `start` and `end` are seconds from the bag's first picture, as `replay` counts them.
    """

    name: str
    bag: Path
    trials: tuple[Trial, ...]
    mirrored: bool
    start: float
    end: float
    picture_count: int
    _source: tuple[Bag, str, Position, Position] = field(repr=False, compare=False)

    def pictures(self, grey: bool = True) -> Iterator[tuple[float, Picture]]:
        """Stream (seconds from its start, grey or BGR picture), reading only this take."""
        bag, topic, first, last = self._source
        messages = takewhile(lambda each: each.position <= last, bag.messages([topic], first))
        decode = decode_grey if grey else decode_colour
        return decode_pictures(messages, decode, f"{self.bag}, {self.name!r}")


class _Frame(NamedTuple):
    time: int
    receipt: int
    position: Position


def right_trial(trials: Sequence[Trial]) -> Trial | None:
    """The last trial that the operator called right, which says what a take meant."""
    return next((trial for trial in reversed(trials) if trial.right), None)


def read_takes(path: Path, topic: str | None = None, partial: bool = False) -> list[Take]:
    """The takes of a bag that have an answered trial, in order. There is at least one.

    `topic` chooses among cameras, and `partial` accepts the readable part of a damaged bag.
    """
    bag = Bag(path, partial)
    namespace = _find_namespace(bag, topic)
    topic = find_picture_topic(bag, topic, namespace)
    roles = {namespace + role: role for role in protocol.TOPIC_TYPES}
    marked = any(roles.get(name) == protocol.TAKE and n for name, (_, n) in bag.topics.items())
    frames: list[_Frame] = []
    stretches: list[protocol.Stretch] = []
    mirrorings: list[Event] = []
    # Across lost messages, a trial could be taken for the answer to another take.
    for _, unbroken in groupby(bag.messages([topic, *roles]), bag.gaps_before):
        own, events = _read_outline(unbroken, roles, path)
        found, events = _divide(bag.path, own, events, marked)
        stretches += [stretch.after(len(frames)) for stretch in found]
        mirrorings += [
            event._replace(pictures=event.pictures + len(frames))
            for event in events
            if event.topic == protocol.MIRRORED
        ]
        frames += own
    if not stretches:
        raise InputError(
            f"{path} has no take with an answered trial: record pictures, then an action on "
            f"{protocol.ACTION}, then true or false on {protocol.FEEDBACK}"
        )
    actions = {trial.action for stretch in stretches for trial in stretch.trials}
    limits.check_limit(len(actions), limits.ACTIONS, path, "actions")
    takes = []
    for number, stretch in enumerate(stretches, 1):
        own = frames[stretch.first : stretch.stop]
        start, end = ((frame.time - frames[0].time) / NANOSECONDS for frame in (own[0], own[-1]))
        # A camera that says only later whether it mirrors has done so all along.
        latest = bisect_right(mirrorings, stretch.first, key=lambda event: event.pictures) - 1
        mirrored = bool(mirrorings and mirrorings[max(latest, 0)].value)
        name = stretch.name or f"take {number} at {start:.1f} s"
        source = (bag, topic, own[0].position, own[-1].position)
        trials = tuple(stretch.trials)
        takes.append(Take(name, Path(path), trials, mirrored, start, end, len(own), source))
    return takes


def _find_namespace(bag: Bag, camera: str | None) -> str:
    """What stands before training/action in the bag's topic names, such as "/robot1/"."""
    found = [
        name.removesuffix(protocol.ACTION)
        for name, topic in bag.topics.items()
        if f"/{name}".endswith(f"/{protocol.ACTION}") and topic.messages
    ]
    if not found:
        raise InputError(
            f"{bag.path} has no messages on {protocol.ACTION}, so it is not a training bag: "
            "make one with `teach` or `import-clips`"
        )
    if len(found) == 1:
        return found[0]
    around = [name for name in found if (camera or "").lstrip("/").startswith(name.lstrip("/"))]
    if camera is None or not around:
        raise InputError(
            f"{bag.path} holds training in {' and '.join(found)}: "
            "give --topic the picture topic of one of them"
        )
    return max(around, key=len)


def _read_outline(
    messages: Iterable[Message], roles: dict[str, str], path: Path
) -> tuple[list[_Frame], list[Event]]:
    """The time and place of every picture, and the training messages."""
    clock = PictureClock()
    frames: list[_Frame] = []
    events: list[Event] = []
    for message in messages:
        if message.topic not in roles:
            if (time := clock.time(message)) is not None:
                frames.append(_Frame(time, message.receipt, message.position))
            continue
        role = roles[message.topic]
        if message.type != (expected := protocol.TOPIC_TYPES[role]):
            raise InputError(
                f"{path}: {message.topic} is a {message.type}, and it must be a {expected}"
            )
        events.append(Event(role, message.decode().data, message.receipt, len(frames)))
    return frames, events


def _divide(
    path: Path, frames: list[_Frame], events: list[Event], marked: bool
) -> tuple[list[protocol.Stretch], list[Event]]:
    """The takes, and the events placed among the pictures by when those were taken."""
    times, receipts = [frame.time for frame in frames], [frame.receipt for frame in frames]
    extra, least = picture_delays(times, receipts)

    def divided(delay: Integers | int) -> tuple[list[protocol.Stretch], list[Event]]:
        placed = events
        # Where the recorder's clock was set back, only the stored order is true.
        if all(earlier <= later for earlier, later in pairwise(receipts)):
            placed = _placed(events, np.maximum.accumulate(receipts - extra - delay).tolist())
        try:
            return protocol.find_stretches(placed, times, marked), placed
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    if (stated := stated_delay(path)) is not None:
        return divided(stated)
    stretches, placed = divided(least)
    if least.any() and stretches != divided(0)[0]:  # Windows speak in stamps, and leave no doubt.
        check_delay(path, int(least.max()))
    return stretches, placed


def _placed(events: list[Event], taken: list[int]) -> list[Event]:
    """The events, each after the pictures `taken` before it. Ties keep the stored order."""
    placed = []
    for event in sorted(events, key=lambda event: event.receipt):
        fewest, most = (bisect_right(taken, event.receipt + step) for step in (-1, 0))
        placed.append(event._replace(pictures=min(max(event.pictures, fewest), most)))
    return placed
