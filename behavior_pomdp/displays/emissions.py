"""The likelihood of a tick in each state of the spotter.

A tick says whether the subject is active, with the doubt `a`, and if so what they do:

    L(state) = a · q · R^τ + (1 − a) · (1 − q)

q is P(active | state). R is the likelihood ratio of the features to the broad Gaussians: 1 for rest
and for ordinary movement, and Σ P(W, X | phase) · ratio(W) · ratio(X) for a phase of a gesture.

Each variant also has a *near miss*: ordinary movement that resembles it. It has the same states,
but wider and with many more outliers. So a gesture gains only while it fits in every channel, and
a posture that is merely nearer to it than to anything else never adds up to a command.
"""

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.channels import OUTLIERS, Sequences, robust_ratios
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.phases import END, STROKE
from behavior_pomdp.displays.repertoire import Repertoire
from behavior_pomdp.displays.ticks import Ticks

REST, ORDINARY, NEAR_MISSES = 0, 1, 2
"""Columns. The near misses, one a variant, are followed by each variant's phases."""
_ACTIVE_AT_REST, _ACTIVE_OTHERWISE = 0.02, 0.9
_NEAR_WIDTH = 2.0
_NEAR_OUTLIERS = 0.2
_TEMPER = 1.0
_TURNED_AWAY = 0.05
"""Likelihood of a gesture, beside that of ordinary movement, while the subject is turned away."""


class Emissions:
    """Scores ticks under all variants at once."""

    def __init__(self, repertoire: Repertoire) -> None:
        self._channels = repertoire.channels
        models = [variant.model for variant in repertoire.variants]
        by_channel = zip(*(model.states for model in models), strict=True)
        self._states = [Gaussians.joined(own) for own in by_channel]
        self._wide = [Gaussians(s.means, _NEAR_WIDTH * s.covariances) for s in self._states]
        self._occupancy = np.array([phases.occupancy for phases in repertoire.phases])
        self._near_occupancy = self._occupancy[:, STROKE:END].mean(axis=1, keepdims=True)
        own = np.ravel([phases.activity for phases in repertoire.phases])
        background = [_ACTIVE_AT_REST, *[_ACTIVE_OTHERWISE] * (1 + len(models))]
        self._active = np.concatenate([background, own])

    def __call__(self, ticks: Ticks) -> Floats:
        """(T, 2 + variants · (1 + PHASES)) log-likelihoods."""
        activity = ticks.activity[:, None]
        logs = np.zeros((len(ticks), len(self._active)))
        # Rest is most of the time, and needs no Gaussians.
        if activity.max() > 0.01:
            sequences = Sequences.of([ticks], self._channels)
            near = self._mixed(sequences, self._wide, _NEAR_OUTLIERS, self._near_occupancy)
            exact = self._mixed(sequences, self._states, OUTLIERS, self._occupancy)
            logs[:, NEAR_MISSES:] = _TEMPER * np.hstack([near, exact]) * activity
        logs = np.logaddexp(
            logs + np.log(activity * self._active + 1e-300),
            np.log1p(-activity + 1e-16) + np.log1p(-self._active),
        )
        turned = ticks.facing < 0.5
        logs[turned, NEAR_MISSES:] = logs[turned, ORDINARY, None] + np.log(_TURNED_AWAY)
        return np.asarray(logs)

    def _mixed(
        self, sequences: Sequences, states: list[Gaussians], outliers: float, occupancy: Floats
    ) -> Floats:
        """(T, variants · phases) log R, for a (variants, phases, W, X) occupancy."""
        ratios = [
            robust_ratios(sequences.log_gains(index, own), sequences.trust[index], outliers)
            for index, own in enumerate(states)
        ]
        shape = len(sequences.ticks), len(occupancy), -1
        motion, pose = (logs.reshape(shape) for logs in sequences.by_chain(ratios))
        peaks = [logs.max(axis=2, keepdims=True) for logs in (motion, pose)]
        motion, pose = np.exp(motion - peaks[0]), np.exp(pose - peaks[1])
        joint = (pose[..., None] * motion[:, :, None]).reshape(shape).transpose(1, 0, 2)
        mixed = joint @ occupancy.reshape(*occupancy.shape[:2], -1).transpose(0, 2, 1)
        return np.asarray(np.log(mixed.transpose(1, 0, 2)) + sum(peaks)).reshape(shape[0], -1)
