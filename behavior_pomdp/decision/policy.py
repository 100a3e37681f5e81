"""The fourth stage: whom to heed, and whether acting is worth more than waiting."""

import math
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.behaviour import UNDECIDED, Behaviour
from behavior_pomdp.decision.belief import Belief, SubjectBelief
from behavior_pomdp.decision.operator import Operator
from behavior_pomdp.decision.stopping import solve_waiting
from behavior_pomdp.decision.task import FEEDBACK
from behavior_pomdp.decision.values import chances_of_right
from behavior_pomdp.errors import InputError

NO_COMMAND = "none"
STOP = "stop"

_TICK_EVIDENCE = 1.0
"""Nats that waiting expects of one more tick."""
_MOVE_LAPSE, _STOP_LAPSE = 0.04, 0.12
"""The share of an action's worth that a tick of waiting loses. A late stop is worth much less."""
_MISSED_STOP = 4.0
"""How many times more a right `stop` is worth while the robot moves. When in doubt, it stops."""
_GOING_ON = 0.7
"""Belief from which a gesture that was obeyed is still going on."""
_EXPLAINED = 2.0
"""s for which an explanation stands."""
_NOTABLE = 0.3
"""Belief from which a movement that is not obeyed deserves an explanation."""


@dataclass(frozen=True)
class Costs:
    """What a mistake costs, where the right action is worth 1."""

    wrong_move: float = 20.0
    wrong_stop: float = 2.0

    def __post_init__(self) -> None:
        if not all(1 <= cost <= 100 for cost in (self.wrong_move, self.wrong_stop)):
            raise InputError(f"the cost of a mistake must be from 1 to 100, unlike in {self}")


@dataclass(frozen=True)
class Decision:
    """A recognised gesture."""

    time: float
    """Stamp of the picture that decided it, s."""
    action: str
    probability: float
    onset: float
    """When the gesture began, s."""
    continued: bool
    """The same gesture is still going on: this extends a motion, and never starts one."""


@dataclass(frozen=True)
class Hesitation:
    """Why the best candidate for a movement was not obeyed."""

    time: float
    identity: int
    action: str
    probability: float
    reason: str

    def __str__(self) -> str:
        return f"{self.action}? {self.reason}"


def commands(behaviour: Behaviour, context: int = 0) -> Integers:
    """(displays,) the action that each asks for, or UNDECIDED where it asks for nothing.

    A display that means `stop` anywhere means it wherever it was not taught to mean something else.
    """
    own = _taught(behaviour, context)
    actions = behaviour.task.actions
    if STOP in actions and (own == UNDECIDED).any():
        stop = actions.index(STOP)
        _, contexts = np.unique(behaviour.situations, return_index=True)
        stops = np.any([_taught(behaviour, int(other)) == stop for other in contexts], axis=0)
        own = np.where((own == UNDECIDED) & stops, stop, own)
    return np.where(np.array(actions)[own] == NO_COMMAND, UNDECIDED, own)


def _taught(behaviour: Behaviour, context: int) -> Integers:
    task, best = behaviour.task, behaviour.best_actions(context)
    if FEEDBACK not in task.names:
        return best
    # An action that is best only for being untried or cheap has not been taught.
    chances = chances_of_right(task, behaviour.tables, context)[np.arange(len(best)), best]
    return np.where(chances > 0.5, best, UNDECIDED)


class Policy:
    """Acts when p − (1 − p)·cost exceeds the solved value of waiting; p = P(it is right)."""

    def __init__(self, behaviour: Behaviour, costs: Costs | None = None) -> None:
        self._behaviour, self._actions = behaviour, behaviour.task.actions
        costs = costs or Costs()
        self._move = solve_waiting(costs.wrong_move, _TICK_EVIDENCE, _MOVE_LAPSE)
        self._stop, self._urgent_stop = (
            solve_waiting(costs.wrong_stop / worth, _TICK_EVIDENCE, _STOP_LAPSE * worth)
            for worth in (1.0, _MISSED_STOP)
        )
        self._asks: dict[int, Floats] = {}
        self.reset()

    def reset(self) -> None:
        """Forget the operator and the last gestures."""
        self.operator = Operator()
        self.hesitation: Hesitation | None = None
        """The best candidate of the last few seconds, unless that subject has been obeyed since."""
        self._last: dict[int, tuple[Decision, int]] = {}
        """Each subject's last gesture, with its display."""
        self._time = -math.inf

    def step(self, belief: Belief, moving: bool = False) -> Decision | None:
        """The decision, or None to wait. `moving` says whether the robot is under way."""
        if belief.time < self._time:
            self.reset()
        self._time = belief.time
        if self.hesitation and belief.time - self.hesitation.time > _EXPLAINED:
            self.hesitation = None
        present = [subject.identity for subject in belief.subjects]
        self.operator.see(belief.time, present, moving)
        self._last = {key: last for key, last in self._last.items() if key in present}
        if belief.context not in self._asks:
            asked = commands(self._behaviour, belief.context)[:, None]
            self._asks[belief.context] = (asked == np.arange(len(self._actions))).astype(float)
        answers = [
            (decision, subject)
            for subject in belief.subjects
            if (decision := self._answer(belief.time, subject, self._asks[belief.context], moving))
        ]
        if not answers:
            return None
        # While anybody shows `stop`, nothing else is obeyed.
        decision, subject = max(answers, key=lambda a: (a[0].action == STOP, a[0].probability))
        if decision.action != STOP or self.operator.heeds(subject.identity):
            self.operator.obeyed(belief.time, subject.identity)
        if self.hesitation and self.hesitation.identity == subject.identity:
            self.hesitation = None
        return decision

    def _answer(
        self, time: float, subject: SubjectBelief, asks: Floats, moving: bool
    ) -> Decision | None:
        """What this subject asks for, if it may be obeyed. `asks` is (displays, actions)."""
        shown = subject.probabilities[:-1]
        chances, likenesses = shown @ asks, (shown + subject.resemblances) @ asks
        action, urgent = int(likenesses.argmax()), False
        if moving and STOP in self._actions:
            # Every arm passes by `stop` on its way up, so this goes by the stroke and the hold.
            stop = self._actions.index(STOP)
            urgent = self._urgent_stop.advantage(float(subject.holding @ asks[:, stop])) > 0
            action = stop if urgent else action
        if likenesses[action] < _NOTABLE:
            return None
        name, chance = self._actions[action], min(float(chances[action]), 1.0)
        display = int((shown * asks[:, action]).argmax())
        onset = float(subject.onsets[display])
        last, last_display = self._last.get(subject.identity, (None, -1))
        answered = last is not None and onset < (last.onset + last.time) / 2
        same = last is not None and (display == last_display or name == last.action)

        if not subject.facing:
            reason = "not facing the camera"
        elif last and answered and same and subject.holding @ asks[:, action] > _GOING_ON:
            # The answer may have changed the context, and with it what this display means.
            heeded = last.action == STOP or self.operator.heeds(subject.identity)
            return Decision(time, last.action, chance, last.onset, True) if heeded else None
        elif not urgent and (self._stop if name == STOP else self._move).advantage(chance) <= 0:
            percent = math.floor(100 * chance)
            reason = f"only {percent}% sure" if chance >= _NOTABLE else "too brief, or not close"
        elif answered and same:
            return None
        elif name != STOP and not self.operator.heeds(subject.identity, onset):
            reason = "not the operator"
        elif name != STOP and last and answered and self._stop.advantage(last.probability) > 0:
            reason = "this movement has been answered"
        else:
            self._last[subject.identity] = Decision(time, name, chance, onset, False), display
            return self._last[subject.identity][0]
        before = self.hesitation
        if not answered and (
            before is None or time - before.time > 1 or chance >= before.probability
        ):
            self.hesitation = Hesitation(time, subject.identity, name, chance, reason)
        return None
