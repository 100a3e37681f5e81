"""Learning from feedback alone: a movement, an action tried, and an answer.

The robot moves once for a movement and once for each "wrong", and never again until it has been
answered. So a robot that is left alone stays where it is.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Protocol

import numpy as np

from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.model import GestureModel
from behavior_pomdp.teaching.answers import Answers
from behavior_pomdp.teaching.exploring import choose
from behavior_pomdp.teaching.prompt import Prompt
from behavior_pomdp.teaching.watcher import Sight, Watcher

_PAUSE = 1.0
"""s of standing between two motions, so that the operator can tell them apart."""
_LATELY = 10
"""Movements over which the score is shown."""
_ENOUGH = 4
"""Right answers that each action should have before the operator stops."""


class Robot(Protocol):
    """The executor, as far as the game needs one."""

    @property
    def moving(self) -> bool:
        """Whether it is under way."""

    @property
    def fault(self) -> str:
        """What keeps it from moving; empty if nothing does."""

    def announce(self, start: float, end: float) -> None:
        """Tell any recorder the stamps of the take that the next actions answer."""

    def attempt(self, action: str) -> str:
        """Do the action once. Returns why not, if it does not."""


class _Phase(Enum):
    SETTLING = auto()
    LISTENING = auto()
    ABOUT_TO_TRY = auto()
    ASKING = auto()


class Game:
    """Set `model` whenever a better one has been learned from `answers`."""

    def __init__(
        self,
        actions: Sequence[str],
        watcher: Watcher,
        answers: Answers,
        robot: Robot,
        rng: np.random.Generator,
    ) -> None:
        self.model: GestureModel | None = None
        self.asking: str | None = None
        """The action that awaits an answer."""
        self.interactions = 0
        """Actions tried and answered."""
        self.first_tries: list[bool] = []
        self._actions, self._watcher, self._answers = actions, watcher, answers
        self._robot, self._rng = robot, rng
        self._clock, self._moving = 0.0, False
        self._enter(_Phase.SETTLING, "")

    @property
    def listening(self) -> bool:
        """Whether a movement would now be taken for a gesture."""
        return self._phase is _Phase.LISTENING

    @property
    def prompt(self) -> Prompt:
        """What to show."""
        if self.asking is not None:
            return Prompt(f"Did you mean: {self.asking}?", "Right or wrong?", "ask", self._note)
        if self.listening and self._moving:
            return Prompt("Watching", "Come to rest, and hold still.", "go")
        if self.listening:
            return Prompt("Make a gesture", self._score(), "go", self._note)
        if fault := self._robot.fault:
            return Prompt("The robot cannot move", fault, "wait", self._note)
        return Prompt("Hold still", self._score(), "wait", self._note)

    def step(self, sight: Sight) -> None:
        """Take in what the watcher saw."""
        self._clock, self._moving = sight.clock, sight.onset is not None
        if self._phase is _Phase.ASKING:
            return
        if sight.broken or self._robot.fault:
            self._enter(_Phase.SETTLING, self._note)
        elif self._robot.moving:
            self._due = sight.clock + _PAUSE
        elif self._phase is _Phase.SETTLING:
            if sight.clock >= self._due and not self._moving:
                self._enter(_Phase.LISTENING, self._note)
        elif self._phase is _Phase.ABOUT_TO_TRY:
            if sight.clock >= self._due:
                self._try()
        elif sight.burst and not sight.burst.rested:
            self._enter(_Phase.SETTLING, "That went on too long: come to rest after a gesture.")
        elif sight.burst:
            # Storing takes a moment, so the robot moves only after the next picture.
            clip = self._watcher.around(sight.burst)
            self._answers.open(clip)
            to_stamp = sight.scene.time - sight.clock
            self._robot.announce(clip[0][0] + to_stamp, clip[-1][0] + to_stamp)
            self._enter(_Phase.ABOUT_TO_TRY, "", pause=0.0)

    def answer(self, right: bool) -> None:
        """Take the operator's word on the action just tried. A second word is ignored."""
        if (action := self.asking) is None:
            return
        if not self._answers.current.trials:
            self.first_tries.append(right)
        self._answers.add(action, right)
        self.interactions += 1
        if right:
            self._enter(_Phase.SETTLING, f"Right: {action}.")
        elif len(self._answers.current.trials) < len(self._actions):
            self._enter(_Phase.ABOUT_TO_TRY, f"Not {action}.")
        else:
            self._answers.add(NO_COMMAND, True)
            self._enter(_Phase.SETTLING, "Every action was wrong, so that was no gesture.")

    def meant(self, action: str) -> None:
        """Take the operator's word on what the movement meant, which ends the guessing."""
        self.answer(action == self.asking)
        if self._phase is _Phase.ABOUT_TO_TRY and self._answers.current.trials:
            self._answers.add(action, True)
            self._enter(_Phase.SETTLING, f"Noted as {action}.")

    def skip(self) -> None:
        """Try nothing more for this movement."""
        self._enter(_Phase.SETTLING, "Skipped.")

    def _enter(self, phase: _Phase, note: str, pause: float = _PAUSE) -> None:
        self._phase, self._note, self._due, self.asking = phase, note, self._clock + pause, None

    def _try(self) -> None:
        action = choose(self.model, self._answers.current, self._actions, self._rng)
        assert action is not None
        if refusal := self._robot.attempt(action):
            self._enter(_Phase.SETTLING, f"Could not try {action}: {refusal}.")
        else:
            self._phase, self.asking = _Phase.ASKING, action

    def _score(self) -> str:
        lately = self.first_tries[-_LATELY:]
        if not lately:
            return f"Invent a movement for each of: {', '.join(self._actions)}."
        rights = [t.action for take in self._answers.recordings for t in take.trials if t.right]
        score = f"Right at the first try: {sum(lately)} of the last {len(lately)}."
        if scarce := [action for action in self._actions if rights.count(action) < _ENOUGH]:
            return f"{score} Show more of: {', '.join(scarce)}."
        return f"{score} That will do: q finishes." if all(lately) else score
