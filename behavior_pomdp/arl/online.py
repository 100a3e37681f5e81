"""Learning that goes on during interaction, in memory that does not grow."""

from dataclasses import replace

import numpy as np

from behavior_pomdp.arl.cem import Prior, fit_conditional
from behavior_pomdp.arl.channels import NO_FLAGS
from behavior_pomdp.arl.committee import GATE_COUNT, NOISE_COUNT
from behavior_pomdp.arl.examples import disturb
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arrays import Floats

CAPACITY = 1500
"""Pairs kept: 100 s at 15 Hz."""

_STEPS_BETWEEN_UPDATES = 20
_RIDGE = 0.1


class OnlineLearner:
    """Learns what a real `person` does. The avatar's own moves would teach it nothing.

    The committee's members take turns at one CEM iteration on the pairs kept. The prior peaks at
    the model first given, so an expert that the new pairs do not touch stays as it was trained.
    """

    def __init__(self, model: ReactionModel, person: str) -> None:
        self._person = person
        player = model.players[person]
        self._priors = [Prior(m, _RIDGE, NOISE_COUNT, GATE_COUNT) for m in player.committee]
        self._x = np.zeros((CAPACITY, player.reach.shape[1]))
        self._y = np.zeros((CAPACITY, len(player.outputs)))
        self._count = 0
        self._rng = np.random.default_rng(0)

    def add(self, model: ReactionModel, window: Floats, age: float, frame: Floats) -> ReactionModel:
        """Take in the (c,) frame that followed a (t, c) window, and return the new model."""
        player = model.players[self._person]
        steps = np.vstack([window[: player.memory.length], frame])[None]
        steps = disturb(steps, model.channels, player.outputs, self._rng)
        # Replacing at random lets old pairs fade out slowly, where a queue would drop them whole.
        place = self._count if self._count < CAPACITY else self._rng.integers(CAPACITY)
        self._x[place] = player.memory.recall(steps, np.array([age]), NO_FLAGS)[0]
        change = steps[:, -1] - steps[:, 0] - player.memory.momentum(steps) @ player.carry
        self._y[place] = change[0, player.outputs]
        self._count += 1
        model = replace(model, bounds=_widen(model.bounds, frame[None]))
        update, waiting = divmod(self._count, _STEPS_BETWEEN_UPDATES)
        if waiting:
            return model
        x, y = self._x[: self._count], self._y[: self._count]
        committee, turn = list(player.committee), update % len(self._priors)
        committee[turn] = fit_conditional(x, y, committee[turn], self._priors[turn], 1).mixture
        player = replace(player, committee=tuple(committee), reach=_widen(player.reach, x))
        return replace(model, players={**model.players, self._person: player})


def _widen(bounds: Floats, rows: Floats) -> Floats:
    both = np.vstack([bounds, rows])
    return np.array([both.min(axis=0), both.max(axis=0)])
