"""The fourth stage: act or wait, whichever is worth more."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Integers
from behavior_pomdp.decision.behaviour import UNDECIDED, Behaviour
from behavior_pomdp.decision.belief import Belief
from behavior_pomdp.decision.task import FEEDBACK
from behavior_pomdp.decision.values import chances_of_right

NO_COMMAND = "none"
STOP = "stop"

# What the planner assumes of one more tick: its evidence in nats, its cost, and the chance that
# the gesture is over by then.
_TICK_EVIDENCE, _TICK_COST, _TICK_LAPSE = 1.0, 0.02, 0.2
_SAMPLES = 20


@dataclass(frozen=True)
class Costs:
    """Values, where the right action is worth 1."""

    wrong_move: float = 20.0
    wrong_stop: float = 2.0
    waiting: float = 0.3
    """What waiting is worth: the gesture may yet become clear, or be repeated."""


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


def commands(behaviour: Behaviour, context: int = 0) -> Integers:
    """(displays,) the action that each asks for, or UNDECIDED where it asks for nothing."""
    task, best = behaviour.task, behaviour.best_actions(context)
    asks = np.array(task.actions)[best] != NO_COMMAND
    if FEEDBACK in task.names:
        # An action that is best only for being untried or cheap has not been taught.
        asks &= chances_of_right(task, behaviour.tables, context)[np.arange(len(best)), best] > 0.5
    return np.where(asks, best, UNDECIDED)


class Policy:
    """Acts when p − (1 − p)·cost exceeds the value of waiting, where p = P(the action is right).

    That value is a constant, or with `planned` the solution of the problem over beliefs.
    """

    def __init__(self, behaviour: Behaviour, planned: bool = False) -> None:
        self._behaviour, self._costs = behaviour, Costs()
        self._actions = behaviour.task.actions
        stops = np.array(self._actions) == STOP
        self._penalties = np.where(stops, self._costs.wrong_stop, self._costs.wrong_move)
        self._plan = None
        if planned:
            # The solver brings SciPy, which would otherwise slow every start.
            from behavior_pomdp.decision.solvers import waiting

            rng, payoffs = np.random.default_rng(0), waiting.command_payoffs(self._penalties)
            evidence = waiting.gaussian_evidence(len(stops) + 1, _TICK_EVIDENCE, _SAMPLES, rng)
            self._plan = waiting.plan_waiting(payoffs, evidence, _TICK_COST, _TICK_LAPSE)
        self._context, self._commands = 0, commands(behaviour)
        self.reset()

    def reset(self) -> None:
        """Forget the last gesture."""
        self._last: Decision | None = None
        self._last_display, self._time = -1, -np.inf

    def step(self, belief: Belief) -> Decision | None:
        """The decision, or None to wait."""
        if belief.time < self._time:
            self.reset()
        self._time = belief.time
        if belief.operator_lost or belief.probabilities[-1] > 0.99:
            return None
        if belief.context != self._context:
            self._context = belief.context
            self._commands = commands(self._behaviour, belief.context)
        asks = self._commands[:, None] == np.arange(len(self._actions))
        chances = belief.probabilities[:-1] @ asks
        values = chances - (1 - chances) * self._penalties
        action = int(values.argmax())
        waiting = self._costs.waiting
        if self._plan is not None:
            waiting = float(self._plan.value_of_waiting(np.append(chances, 1 - chances.sum())))
        if values[action] <= waiting:
            return None

        display = int((belief.probabilities[:-1] * asks[:, action]).argmax())
        name, onset = self._actions[action], float(belief.onsets[display])
        chance, last = min(float(chances[action]), 1.0), self._last
        if last is not None and onset < (last.onset + last.time) / 2:
            # Most of this movement has been answered already, though the answer may have changed
            # the context. Only a stop may overrule that.
            if display == self._last_display or name == last.action:
                return Decision(belief.time, last.action, chance, last.onset, continued=True)
            if name != STOP:
                return None
        self._last = Decision(belief.time, name, chance, onset, continued=False)
        self._last_display = display
        return self._last
