"""Choosing how hard the target pulls, by letting the avatar play stretches that it has not seen."""

from dataclasses import replace

import numpy as np

from behavior_pomdp.arl.predictor import Predictor
from behavior_pomdp.arl.series import Series
from behavior_pomdp.arl.target import LAGS, Cues, Target
from behavior_pomdp.arrays import Floats

_PULLS = (0.03, 0.25, 0.8)
"""The weakest stops a slow drift, and leaves a clap its size."""
_MARGIN = 1.1
"""A weaker pull must win by this factor in squared error, as new people lead a player astray."""
_EPISODE_STEPS, _MOST_EPISODES = 90, 60
_PHRASE_STEPS, _SLACK_STEPS = 15, 5
"""A phrase is compared with the person's at the best of the delays up to the slack."""


def choose_pull(player: Predictor, target: Target, unseen: Series, bounds: Floats) -> float:
    """The pull with the least error over episodes in which the avatar is fed its own moves.

    The target is a mean, in which a wave of unknown phase is a hand held still. An error that
    forgives timing prefers the player's own rhythm, wherever the player can keep one up.
    """
    starts = np.flatnonzero((np.arange(len(unseen.first)) - unseen.first) % _EPISODE_STEPS == 0)
    starts = starts[:: -(-len(starts) // _MOST_EPISODES)]
    steps = np.arange(_EPISODE_STEPS, dtype=float)
    inside = unseen.times[starts, None] + steps <= unseen.times[unseen.last[starts], None]
    truths = [
        unseen.read(starts, steps + delay)[:, :, player.outputs]
        for delay in range(-_SLACK_STEPS, _SLACK_STEPS + 1)
    ]

    def error(pull: float) -> float:
        played = roll_out(player, replace(target, pull=pull), unseen.read(starts, steps), bounds)
        squares = ((played - truths) ** 2).sum(axis=3) * inside
        return float(squares.reshape(len(truths), -1, _PHRASE_STEPS).sum(axis=2).min(axis=0).sum())

    errors = [error(pull) for pull in _PULLS]
    return max(p for p, e in zip(_PULLS, errors, strict=True) if e <= _MARGIN * min(errors))


def roll_out(player: Predictor, target: Target, episodes: Floats, bounds: Floats) -> Floats:
    """(n, t, k) the avatar's part in (n, t, c) episodes, of which it sees the first frame only."""
    own, windows = player.outputs, np.repeat(episodes[:, :1], player.memory.length, axis=1)
    played = episodes.copy()
    for step in range(1, episodes.shape[1]):
        ages = np.full(len(episodes), float(step))
        x, carried = player.inputs(windows, ages - 1)
        cues = Cues(episodes[:, 0], episodes[:, np.maximum(step - LAGS, 0)], ages)
        moved = target.steer(windows[:, 0, own], carried + player.mean(x), cues)
        played[:, step, own] = np.clip(moved, *bounds[:, own])
        windows = np.concatenate([played[:, step, None], windows[:, :-1]], axis=1)
    return played[:, :, own]
