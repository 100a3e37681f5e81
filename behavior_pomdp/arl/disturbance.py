"""Errors put into a person's recorded past, so that an avatar learns to recover from its own."""

import numpy as np

from behavior_pomdp.arl.channels import Channels
from behavior_pomdp.arrays import Floats, Integers

STRAY_KEPT = 0.7
"""The share of the avatar's error that its next step is taught to leave."""

_STRAY_SHARE = 0.7
"""Of the windows. The rest keep the person's own moves."""
_DRIFT_SPREAD, _DRIFT_STEPS = 0.15, 6.0
"""The largest deviation of a slow drift in standard units, and its time constant."""
_MISTAKE = 0.6
"""The most of another moment's gesture that is mixed in."""
_VIGOUR, _VIGOUR_STEPS = (0.2, 1.3), 10
"""The range of factors on a to-and-fro movement, and the steps over which one is found."""
_STANCE_SPREAD = 0.5
"""Standard units by which the partner is moved as a whole."""


def disturb(
    windows: Floats, channels: Channels, played: Integers, rng: np.random.Generator
) -> Floats:
    """(n, t + 1, c) windows, each followed by its next step, as a closed loop would meet them.

    The avatar has drifted from where a person would be, has begun a gesture of another moment, or
    swings too little or too much. Its next step goes part of the way back. Its partner stands
    somewhere else.
    """
    count, own = len(windows), windows[:, :, played]
    errors = _drift(own, rng) + _mistake(own, rng)
    errors[:, -1] = errors[:, 0]
    errors += (rng.uniform(*_VIGOUR, (count, 1, 1)) - 1) * _swing(own)
    errors[:, -1] *= STRAY_KEPT
    strays = np.zeros_like(windows)
    strays[:, :, played] = errors * (rng.random((count, 1, 1)) < _STRAY_SHARE)
    moves = np.linalg.inv(channels.from_head)[channels.heads]
    moves[:, played] = 0.0
    return windows + strays + _STANCE_SPREAD * rng.standard_normal((count, 1, len(moves))) @ moves


def _drift(own: Floats, rng: np.random.Generator) -> Floats:
    count, steps, width = own.shape
    then, now = rng.standard_normal((2, count, 1, width))
    drift = then + (now - then) * np.exp(-np.arange(steps) / _DRIFT_STEPS)[:, None]
    return drift * _DRIFT_SPREAD * rng.random((count, 1, 1))


def _mistake(own: Floats, rng: np.random.Generator) -> Floats:
    gestures = rng.permutation(own) - np.median(own[:, 0], axis=0)
    return _MISTAKE * rng.random((len(own), 1, 1)) ** 2 * gestures


def _swing(own: Floats) -> Floats:
    """The movement about its recent mean, in so far as it goes to and fro and gets nowhere."""
    recent = own[:, :_VIGOUR_STEPS]
    travel = np.abs(np.diff(recent, axis=1)).sum(axis=1, keepdims=True) + 1e-9
    to_and_fro = np.minimum(2 - 2 * np.abs(recent[:, :1] - recent[:, -1:]) / travel, 1.0)
    return to_and_fro * (own - recent.mean(axis=1, keepdims=True))
