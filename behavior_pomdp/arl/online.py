"""Learning that goes on during interaction, in memory that does not grow."""

from dataclasses import replace

import numpy as np

from behavior_pomdp.arl.cem import Prior, fit_conditional
from behavior_pomdp.arl.committee import GATE_COUNT, NOISE_COUNT
from behavior_pomdp.arl.disturbance import STRAY_KEPT, disturb
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.target import Cues, kernel
from behavior_pomdp.arl.target_fitting import adapt_target
from behavior_pomdp.arrays import Floats

CAPACITY = 1500
"""Pairs kept: 100 s at 15 Hz."""

_STEPS_BETWEEN_UPDATES = 20
_RIDGE = 0.1
_OTHER_ANSWER, _ANSWER_STEPS = 1.5, 8
"""A mean error over so many steps, in standard units, that is more than a rhythm out of step."""


class OnlineLearner:
    """Learns what a real `person` does. The avatar's own moves would teach it nothing.

    The committee's members take turns at one CEM iteration on the pairs kept. The prior peaks at
    the model first given, so an expert that the new pairs do not touch stays as it was trained.
    The target pose is refitted to the same moments.

    Watching alone cannot replace an answer: the person never makes the old moves, so the experts
    that keep those going are never corrected. So the one who `stands_in` for the avatar is
    shadowed by it, and wherever it answers otherwise, the pair is the way back to the person.
    """

    def __init__(self, model: ReactionModel, person: str, stands_in: bool) -> None:
        self._person, self._stands_in = person, stands_in
        player = model.players[person]
        self._priors = [Prior(m, _RIDGE, NOISE_COUNT, GATE_COUNT) for m in player.committee]
        self._x = np.zeros((CAPACITY, player.reach.shape[1]))
        self._y = np.zeros((CAPACITY, len(player.outputs)))
        self._strays = np.zeros((player.memory.length, len(player.outputs)))
        self._target = model.targets.get(person)
        self._design = np.zeros((CAPACITY, len(self._target.centres) if self._target else 0))
        self._offsets = np.zeros_like(self._y)
        self._count = 0
        self._rng = np.random.default_rng(0)

    def add(self, model: ReactionModel, window: Floats, cues: Cues) -> ReactionModel:
        """Take in the moment that followed a (t, c) window, and return the new model."""
        player, frame, age = model.players[self._person], cues.recent[0, 0], cues.ages[0] - 1
        steps = np.vstack([window[: player.memory.length], frame])[None]
        correction = self._shadow(model, steps, age) if self._stands_in else None
        if correction is not None and self._count % 2:
            steps = correction
        else:
            steps = disturb(steps, model.channels, player.outputs, self._rng)
        # Replacing at random lets old pairs fade out slowly, where a queue would drop them whole.
        place = self._count if self._count < CAPACITY else self._rng.integers(CAPACITY)
        self._x[place] = player.memory.recall(steps, np.array([age]))[0]
        change = steps[:, -1] - steps[:, 0] - player.memory.momentum(steps) @ player.carry
        self._y[place] = change[0, player.outputs]
        if self._target:
            z, stance, factors = self._target.encoder.encode(cues)
            similarities = kernel(z, self._target.centres, self._target.width)
            self._design[place] = np.abs(factors[0, 0]) * similarities[0]
            self._offsets[place] = np.sign(factors[0]) * (frame[player.outputs] - stance[0])
        self._count += 1
        model = replace(model, bounds=_widen(model.bounds, frame[None]))
        update, waiting = divmod(self._count, _STEPS_BETWEEN_UPDATES)
        if waiting:
            return model
        x, y = self._x[: self._count], self._y[: self._count]
        committee, turn = list(player.committee), update % len(self._priors)
        committee[turn] = fit_conditional(x, y, committee[turn], self._priors[turn], 1).mixture
        player = replace(player, committee=tuple(committee), reach=_widen(player.reach, x))
        if self._target:
            target = adapt_target(
                self._target, self._design[: self._count], self._offsets[: self._count]
            )
            model = replace(model, targets={**model.targets, self._person: target})
        return replace(model, players={**model.players, self._person: player})

    def _shadow(self, model: ReactionModel, steps: Floats, age: float) -> Floats | None:
        """Move the unseen avatar on. If it is astray: its (1, t + 1, c) window and better step."""
        player = model.players[self._person]
        own, strays, shadow = player.outputs, self._strays, steps.copy()
        shadow[0][:, own] += np.vstack([strays, STRAY_KEPT * strays[0]])
        x, carried = player.inputs(shadow, np.array([age]))
        moved = np.clip(shadow[0, 0, own] + (carried + player.mean(x))[0], *model.bounds[:, own])
        self._strays = np.vstack([moved - steps[0, -1, own], strays[:-1]])
        astray = np.linalg.norm(strays[:_ANSWER_STEPS].mean(axis=0)) > _OTHER_ANSWER
        return shadow if astray else None


def _widen(bounds: Floats, rows: Floats) -> Floats:
    both = np.vstack([bounds, rows])
    return np.array([both.min(axis=0), both.max(axis=0)])
