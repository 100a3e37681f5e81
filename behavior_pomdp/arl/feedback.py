"""Perceptual feedback: name the three blobs so that p(x) finds the movement most likely.

Gates trained by CEM are no density over x, so p(x) is a mixture of its own, trained by EM on the
part of x that a swap disturbs: one person's pose and newest step.
"""

import itertools

import numpy as np

from behavior_pomdp.arl.channels import Channels
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.series import Series
from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.gaussians import GaussianMixture, fit_gaussians

_BLOBS = ("head", "left", "right")
_STEP_GAIN = 3.0
_FLOOR = 0.1**2
_MOST_EXAMPLES, _EXAMPLES_A_COMPONENT, _MOST_COMPONENTS = 4000, 100, 24
# In nats: what a step can add to the case for renaming, what it loses a step, and what settles it.
_MOST_EVIDENCE, _DOUBT, _CONVINCING = 8.0, 2.0, 20.0
_TRUST = 25.0
"""Nats in favour of the tracker's own naming. It saw the pixels, and had the prediction too."""


def labellings(channels: Channels, person: str) -> Integers | None:
    """(n, c) the columns under each naming of a person's parts. The first changes nothing.

    Three like blobs have six namings. Keypoints have two, as only left and right get confused.
    """
    names = channels.names
    tails = [
        [name.removeprefix(start) for name in names if name.startswith(start)]
        for start in (f"{person}_{blob}_" for blob in _BLOBS)
    ]
    if "x" not in tails[0] or any(set(other) != set(tails[0]) for other in tails):
        if not channels.allows("hands"):
            return None
        orders, own = np.tile(np.arange(len(names)), (2, 1)), channels.of(person)
        orders[1, own] = channels.views(("hands",))[1].order[own]
        return orders
    columns = np.array([[names.index(f"{person}_{b}_{t}") for t in tails[0]] for b in _BLOBS])
    orders = np.tile(np.arange(len(names)), (6, 1))
    for order, naming in zip(orders, itertools.permutations(range(3)), strict=True):
        order[columns] = columns[list(naming)]
    return orders


def _movement(channels: Channels, person: str, now: Floats, before: Floats) -> Floats:
    """The pose, wherever the person stands, and the step into it, for (n, c) frames."""
    own = channels.of(person)
    pose = (now @ channels.from_head)[:, own[~np.isin(own, channels.heads)]]
    return np.concatenate([pose, _STEP_GAIN * (now - before)[:, own]], axis=1)


def fit_movement(series: Series, channels: Channels, person: str) -> GaussianMixture:
    """p(x) for one person."""
    rows = np.random.default_rng(0).permutation(len(series.times))[:_MOST_EXAMPLES]
    frames = series.read(rows, np.array([0.0, -1.0]))
    components = int(np.clip(len(rows) // _EXAMPLES_A_COMPONENT, 1, _MOST_COMPONENTS))
    movements = _movement(channels, person, frames[:, 0], frames[:, 1])
    return fit_gaussians(movements, components, _FLOOR, iterations=10)


class Relabeller:
    """Tests the namings of one person's parts at every step."""

    def __init__(self, model: ReactionModel, person: str) -> None:
        orders = labellings(model.channels, person)
        assert orders is not None
        self._orders, self._channels, self._person = orders, model.channels, person
        self._density = model.movements[person]
        self._evidence = np.zeros(len(orders))

    def repair(self, frame: Floats, window: Floats) -> None:
        """Rename, in place, the blobs of a new (c,) frame and, if need be, of the (t, c) past."""
        # First, which blob goes on from which?
        before = np.broadcast_to(window[0], self._orders.shape)
        scores = self._log_density(frame[self._orders], before)
        scores[0] += _TRUST
        frame[:] = frame[self._orders[scores.argmax()]]
        # Then, were they wrongly named all along? One odd frame must not decide that.
        scores = self._log_density(frame[self._orders], window[0][self._orders])
        gains = np.minimum(scores - scores[0], _MOST_EVIDENCE) - _DOUBT
        self._evidence = np.maximum(self._evidence + gains, 0.0)
        if self._evidence.max() > _CONVINCING:
            order = self._orders[np.where(self._evidence > _CONVINCING, scores, -np.inf).argmax()]
            frame[:], window[:] = frame[order], window[:, order]
            self._evidence[:] = 0.0

    def _log_density(self, now: Floats, before: Floats) -> Floats:
        return self._density.log_density(_movement(self._channels, self._person, now, before))
