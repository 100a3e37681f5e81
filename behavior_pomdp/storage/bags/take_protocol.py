"""The protocol of a training bag: which pictures form a take, and which trials score it.

Markers and trials are placed among the pictures by the recorder's clock. Only a window speaks in
picture stamps, whose clock need not be the recorder's. Times here are nanoseconds.
"""

import math
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags.reader import NANOSECONDS

ACTION, FEEDBACK, TAKE = "training/action", "training/feedback", "training/take"
CONTEXT, MIRRORED = "training/context", "training/mirrored"
STRING, BOOL = "std_msgs/msg/String", "std_msgs/msg/Bool"
TOPIC_TYPES = {ACTION: STRING, FEEDBACK: BOOL, TAKE: STRING, CONTEXT: STRING, MIRRORED: BOOL}

LONGEST_UNMARKED_TAKE = 5 * NANOSECONDS
SHORTEST_UNMARKED_TAKE = NANOSECONDS // 2
_RACE = NANOSECONDS // 20
"""Messages sent back to back on different topics may be received this far out of order."""
_STAMP_ROUNDING = NANOSECONDS // 1000


@dataclass(frozen=True)
class Trial:
    """An action tried in answer to a take, and whether the operator called it right."""

    action: str
    right: bool
    context: str | None = None


class Event(NamedTuple):
    """A message on a training topic, received after the first `pictures` pictures were taken."""

    topic: str
    value: str | bool
    receipt: int
    pictures: int


@dataclass
class Stretch:
    """A take as the pictures from number `first` up to, but without, number `stop`."""

    name: str
    first: int
    stop: int | None
    trials: list[Trial] = field(default_factory=list)
    discarded: bool = False

    def after(self, pictures: int) -> "Stretch":
        """The same take in a stream with `pictures` more in front."""
        return replace(self, first=self.first + pictures, stop=(self.stop or 0) + pictures)


class _Answer(NamedTuple):
    """A trial, with the places of its action and its feedback in the list of events."""

    action: int
    feedback: int
    trial: Trial


def action_name(text: str) -> str:
    """The one spelling of an action: composed Unicode, lower case, no outer spaces."""
    return unicodedata.normalize("NFC", text.strip().lower())


def find_stretches(events: Sequence[Event], times: Sequence[int], marked: bool) -> list[Stretch]:
    """The takes that have pictures and an answered trial.

    `times` has one entry a picture, and `marked` says that the bag has markers on TAKE.
    """
    answers = list(_answers(events))
    stretches = (_marked if marked else _unmarked)(events, answers, _Timeline(times))
    return [s for s in stretches if s.trials and not s.discarded and (s.stop or 0) > s.first]


def _answers(events: Sequence[Event]) -> Iterator[_Answer]:
    """Pair each feedback with the action before it. An unanswered action is left out."""
    contexts: dict[int, str | None] = {}
    context = None
    bursts: list[list[int]] = []
    for place, event in enumerate(events):
        if event.topic == CONTEXT:
            context = unicodedata.normalize("NFC", str(event.value).strip()) or None
        elif event.topic in (ACTION, FEEDBACK):
            contexts[place] = context
            if not bursts or event.receipt - events[bursts[-1][-1]].receipt > _RACE:
                bursts.append([])
            bursts[-1].append(place)
    waiting: list[int] = []
    for burst in bursts:
        if events[burst[0]].topic == FEEDBACK:
            burst = waiting + burst
        actions = [place for place in burst if events[place].topic == ACTION]
        feedbacks = [place for place in burst if events[place].topic == FEEDBACK]
        # Order is certain only within a topic, so equal numbers pair off in that order.
        if len(actions) == len(feedbacks):
            pairs, waiting = list(zip(actions, feedbacks, strict=True)), []
        else:
            pairs, waiting = [], []
            for place in burst:
                if events[place].topic == FEEDBACK:
                    pairs += [(action, place) for action in waiting]
                waiting = [place] if events[place].topic == ACTION else []
        for action, feedback in pairs:
            if name := action_name(str(events[action].value)):
                trial = Trial(name, bool(events[feedback].value), contexts[action])
                yield _Answer(action, feedback, trial)


class _Timeline:
    """Finds pictures by time, although the camera's clock may have jumped back."""

    def __init__(self, times: Sequence[int]) -> None:
        self.times = times
        jumps = [number for number in range(1, len(times)) if times[number] < times[number - 1]]
        self._bounds = [0, *jumps, len(times)]

    def between(self, start: int, end: int, received: int) -> tuple[int, int]:
        """(first, stop) of the pictures from `start` to `end`, by the clock as it ran when
        `received` pictures had come."""
        run = bisect_right(self._bounds, max(received - 1, 0))
        low, high = self._bounds[run - 1], self._bounds[run]
        return bisect_left(self.times, start, low, high), bisect_right(self.times, end, low, high)


def _unmarked(
    events: Sequence[Event], answers: list[_Answer], timeline: _Timeline
) -> list[Stretch]:
    stretches: list[Stretch] = []
    since = 0
    for answer in answers:
        stop = events[answer.action].pictures
        if stop > since:
            end = timeline.times[stop - 1]
            first = max(since, timeline.between(end - LONGEST_UNMARKED_TAKE, end, stop)[0])
            if end - timeline.times[first] >= SHORTEST_UNMARKED_TAKE or not stretches:
                stretches.append(Stretch("", first, stop))
        if stretches:
            stretches[-1].trials.append(answer.trial)
        since = max(stop, events[answer.feedback].pictures)
    return stretches


def _marked(events: Sequence[Event], answers: list[_Answer], timeline: _Timeline) -> list[Stretch]:
    stretches: list[Stretch] = []
    standing: list[Stretch] = []
    places: list[int] = []
    is_window: list[bool] = []
    for place, event in enumerate(events):
        if event.topic != TAKE:
            continue
        word, _, rest = str(event.value).strip().partition(" ")
        word = word.lower()
        if word == "end":
            if stretches and stretches[-1].stop is None:
                stretches[-1].stop = event.pictures
        elif word == "discard":
            if standing:
                standing.pop().discarded = True
        else:
            if word == "begin":
                stretch = Stretch(rest.strip(), event.pictures, None)
            else:
                stretch = Stretch("", *timeline.between(*_window(event), event.pictures))
            stretches.append(stretch)
            standing.append(stretch)
            places.append(place)
            is_window.append(word == "window")
    for answer in answers:
        owner = bisect_left(places, answer.action) - 1
        # A window and its action are sent back to back, so the action may be received first.
        if owner + 1 < len(places) and is_window[owner + 1] and places[owner + 1] < answer.feedback:
            lead = events[places[owner + 1]].receipt - events[answer.action].receipt
            owner += lead <= _RACE
        if owner >= 0:
            stretches[owner].trials.append(answer.trial)
            if stretches[owner].stop is None:
                stretches[owner].stop = events[answer.action].pictures
    return stretches


def _window(event: Event) -> tuple[int, int]:
    try:
        word, *seconds = str(event.value).split()
        start, end = (float(text) * NANOSECONDS for text in seconds)
        if word.lower() == "window" and math.isfinite(end - start) and start <= end:
            return round(start) - _STAMP_ROUNDING, round(end) + _STAMP_ROUNDING
    except ValueError:
        pass
    raise InputError(
        f"{TAKE} says {event.value!r:.60}: it must be "
        "'begin NAME', 'end', 'discard' or 'window START END'"
    )
