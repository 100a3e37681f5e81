"""The guided recording: for each cue a countdown, then a take from rest to rest."""

import math
from collections.abc import Sequence

from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.teaching.checks import lookalike
from behavior_pomdp.teaching.journal import Journal
from behavior_pomdp.teaching.plan import Cue
from behavior_pomdp.teaching.prompt import Prompt
from behavior_pomdp.teaching.watcher import Clip, Sight, Watcher
from behavior_pomdp.vision.features import Features

_COUNTDOWN, _THINKING = 1.0, 2.5
"""s before a take, and before one that the operator must first invent or walk back for."""
_READING = 6.0
"""s before the first take of a lesson that has a preface."""
_BEATS = 3
"""Of a countdown, however long."""
_HEAD_START = 0.6
"""s before the end of a countdown from which a movement is the gesture, begun early."""
_WAIT = 3.5
"""s in which the gesture must begin."""
_BACKGROUND_TAKE = 3.0
"""s."""
_ADVICE = "Start at rest. Move for 1 to 2 s, or take up a pose and hold it."
_BACKGROUND_ADVICE = "Shift, turn, scratch your head, but make none of the gestures."


class Lesson:
    """Files each take as trials of every one of `actions`, of which the cue's is right."""

    def __init__(
        self,
        cues: Sequence[Cue],
        actions: Sequence[str],
        watcher: Watcher,
        journal: Journal,
        preface: str = "",
    ) -> None:
        self._cues, self._actions = cues, actions
        self._watcher, self._journal = watcher, journal
        self.saved = 0
        self._seen: list[tuple[str, Sequence[Features]]] = []
        self._warning = ""
        self.silences = 0
        """Takes in a row in which nothing moved."""
        self.paused = False
        self._clock: float | None = None
        self._recording, self._moving, self._note = False, False, preface
        self._left = self._countdown = _READING if preface else _THINKING
        """s left of the countdown, or of the take."""

    @property
    def done(self) -> bool:
        """Whether every cue has its take."""
        return self.saved == len(self._cues)

    @property
    def prompt(self) -> Prompt:
        """What to show while the lesson is not done."""
        cue, note = self._cues[self.saved], self._warning or self._note
        beats = math.ceil(_BEATS * self._left / self._countdown)
        if self.paused:
            return Prompt("Paused", "Space goes on.", note=note)
        if cue.action == NO_COMMAND:
            if not self._recording:
                return Prompt("Next, no gesture", _BACKGROUND_ADVICE, "wait", note, beats)
            left = math.ceil(self._left + (cue.count - cue.number) * _BACKGROUND_TAKE)
            return Prompt("Move about as usual", _BACKGROUND_ADVICE, "go", note, left)
        detail = f"Take {cue.number} of {cue.count}. {_ADVICE if cue.number == 1 else ''}".strip()
        if self._recording and self._moving:
            return Prompt(f"Recording: {cue.action}", "Then hold still.", "go", note)
        if self._recording:
            return Prompt(f"Go: {cue.action}", detail, "go", note)
        if self._left <= 0:
            return Prompt(f"Hold still, then: {cue.action}", detail, "wait", note)
        return Prompt(f"Get ready: {cue.action}", detail, "wait", note, beats)

    def redo(self) -> None:
        """Withdraw the last saved take, and ask for it again."""
        note = "No take to redo yet."
        if self.saved:
            self._journal.discard()
            self.saved -= 1
            self._seen.pop()
            note = f"Withdrew {_named(self._cues[self.saved])}."
        self._count_down(_THINKING, note)

    def toggle_pause(self) -> None:
        """Pause, or go on with a new countdown."""
        self.paused = not self.paused
        self._count_down(_THINKING, self._note)

    def step(self, sight: Sight) -> None:
        """Take in what the watcher saw."""
        before, self._clock, self._warning = self._clock, sight.clock, sight.warning
        if self.paused or before is None:
            return
        self._left -= sight.clock - before
        self._moving = sight.onset is not None
        background = self._cues[self.saved].action == NO_COMMAND
        if sight.broken:
            self._count_down(_THINKING, "The pictures broke off.")
        elif not self._recording:
            restless = sight.onset is not None and sight.onset < sight.clock - _HEAD_START
            if self._left <= 0 and (background or not restless):
                self._recording, self._left = True, _BACKGROUND_TAKE if background else _WAIT
        elif background:
            if self._left <= 0:
                self._save(self._watcher.between(sight.clock - _BACKGROUND_TAKE, sight.clock))
        elif sight.burst and sight.burst.rested:
            self._save(self._watcher.around(sight.burst))
        elif sight.burst:
            self._count_down(_COUNTDOWN, "That went on too long: come to rest after the gesture.")
        elif self._left <= 0 and not self._moving:
            self.silences += 1
            self._count_down(
                _COUNTDOWN, "Nothing moved. Once more: larger, in view, in good light."
            )

    def _count_down(self, seconds: float, note: str) -> None:
        self._recording, self._note = False, note
        self._left = self._countdown = seconds

    def _save(self, clip: Clip) -> None:
        cue = self._cues[self.saved]
        self._journal.add_take(
            _named(cue), clip, [Trial(a, a == cue.action) for a in self._actions]
        )
        self.saved, self.silences = self.saved + 1, 0
        if self.done:
            return
        self._seen.append((cue.action, self._watcher.seen(clip[0][0], clip[-1][0]) if clip else ()))
        following, note = self._cues[self.saved], f"Saved {_named(cue)}."
        gestures = [take for take in self._seen if take[0] != NO_COMMAND]
        other = lookalike(gestures) if cue.action != NO_COMMAND else None
        if other:
            note += f" It looks like {other}: press r, and make it differ."
        self._count_down(_THINKING if other or following.number == 1 else _COUNTDOWN, note)
        if cue.action == following.action == NO_COMMAND:
            self._recording, self._left = True, _BACKGROUND_TAKE


def _named(cue: Cue) -> str:
    return f"{'background' if cue.action == NO_COMMAND else cue.action}, take {cue.number}"
