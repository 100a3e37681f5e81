"""Right and wrong while driving: each answer makes a take of the gesture that it is about."""

from dataclasses import dataclass, field

from behavior_pomdp.decision.policy import Decision
from behavior_pomdp.teaching.answers import Answers
from behavior_pomdp.teaching.prompt import Prompt
from behavior_pomdp.teaching.watcher import Clip, Sight, Watcher

_LEAD = 0.5
"""s kept before a gesture's onset."""
_TAIL = 2.0
"""s that a gesture may go on after its decision, which comes before it ends."""
_ANSWERABLE = 10.0
"""s after which an answer cannot be about that decision."""


@dataclass
class _Case:
    """A decision, with its times by the watcher's clock."""

    action: str
    onset: float
    time: float
    clip: Clip | None = None
    said: dict[str, bool] = field(default_factory=dict)
    stored: int = 0


class Corrections:
    """Pictures reach the disk only if the operator answers."""

    def __init__(self, watcher: Watcher, answers: Answers) -> None:
        self._watcher, self._answers = watcher, answers
        self._case: _Case | None = None
        self._note = ""

    @property
    def asking(self) -> str | None:
        """The action that awaits an answer."""
        return self._case.action if self._case and not self._case.said else None

    @property
    def prompt(self) -> Prompt:
        """What to show."""
        if self._case is None or any(self._case.said.values()):
            return Prompt("Drive", "Answer any gesture with right or wrong.", "go", self._note)
        if self._case.said:
            return Prompt("Drive", "You may say what it meant, by its key.", "go", self._note)
        return Prompt(f"Did you mean: {self._case.action}?", "Right or wrong?", "ask", self._note)

    def decided(self, decision: Decision) -> None:
        """Take a gesture that the executor recognised."""
        if not decision.continued:
            onset, time = map(self._watcher.clock_at, (decision.onset, decision.time))
            self.conclude(onset)
            self._case = _Case(decision.action, onset, time)

    def step(self, sight: Sight) -> None:
        """Take in what the watcher saw."""
        if (case := self._case) is None:
            return
        if (sight.broken and case.clip is None) or sight.clock > case.time + _ANSWERABLE:
            self._case = None
        elif sight.clock > case.time + (0.0 if sight.onset is None else _TAIL):
            self.conclude(sight.clock)

    def answer(self, right: bool) -> None:
        """Take the operator's word on the last decision. A second word is ignored."""
        if self._case is None:
            self._note = "There is no recent gesture to answer."
        elif not self._case.said:
            self._say(self._case.action, right)

    def meant(self, action: str) -> None:
        """Take the operator's word on what the last gesture meant."""
        self.answer(action == self.asking)
        if self._case and action not in self._case.said and not any(self._case.said.values()):
            self._say(action, True)

    def skip(self) -> None:
        """Take no more answers about the last decision."""
        self.conclude()
        self._case = None

    def conclude(self, end: float = float("inf")) -> None:
        """End the last gesture's pictures at `end`, unless they have ended, and store answers."""
        if (case := self._case) is None:
            return
        if case.clip is None:
            case.clip = self._watcher.between(case.onset - _LEAD, end)
        for action, right in list(case.said.items())[case.stored :] if case.clip else []:
            if not case.stored:
                self._answers.open(case.clip)
            self._answers.add(action, right)
            case.stored += 1
            self._note = f"Recorded: {action} was {'right' if right else 'wrong'}."

    def _say(self, action: str, right: bool) -> None:
        assert self._case is not None
        self._case.said[action] = right
        if self._case.clip is not None:
            self.conclude()
