"""The likelihood of a tick in each state of the spotter.

A tick says whether the subject is active, with the doubt `a`, and if so what they do:

    L(state) = a · q · R^(τ·a) + (1 − a) · (1 − q)

q is P(active | state). R is the likelihood ratio of the features to the broad Gaussians: 1 for rest
and for ordinary movement, and Σ P(W, X | phase) · ratio(W) · ratio(X) for a phase of a gesture.

Each variant also has a *near miss*: ordinary movement that resembles it. It has the same states,
but wider and with many more outliers. So a gesture gains only while it fits in every channel, and
a posture that is merely nearer to it than to anything else never adds up to a command.
The *postures* are ordinary movement that is known beforehand, such as a hand on the hip.
"""

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.displays.channels import Sequences, add_log_ratios
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.phases import END, STROKE
from behavior_pomdp.displays.repertoire import Repertoire
from behavior_pomdp.displays.ticks import Ticks

REST, ORDINARY, EITHER, NEAR_MISSES = 0, 1, 2, 3
"""Columns. The near misses, one a variant, are followed by each variant's phases, then postures."""
_ACTIVE_AT_REST, _ACTIVE_OTHERWISE = 0.02, 0.9
_EVIDENT_TICKS = 5.0
"""τ is the calibration of a whole clip, shared among this many ticks, and at most 1."""
_AT_REST = 0.03
_TURNED_AWAY = 0.05
"""Likelihood of a gesture, beside that of ordinary movement, while the subject is turned away."""


class Emissions:
    """Scores ticks under all variants at once."""

    def __init__(self, repertoire: Repertoire) -> None:
        self._channels = repertoire.channels
        models = [variant.model for variant in repertoire.variants]
        self._states: list[Gaussians] = []
        """For each channel: all variants' states, any wider copies, postures, and the baseline."""
        for index, channel in enumerate(self._channels):
            own = Gaussians.joined([model.states[index] for model in models])
            wide = [Gaussians(own.means, channel.near_width * own.covariances)]
            postures = repertoire.postures[index - 1 : index] if index else ()
            parts = [own, *wide * (channel.near_width != 1), *postures, channel.baseline]
            self._states.append(Gaussians.joined(parts))
        self._occupancy = np.array([phases.occupancy for phases in repertoire.phases])
        self._near_occupancy = self._occupancy[:, STROKE:END].mean(axis=1, keepdims=True)
        own_activity = np.ravel([phases.activity for phases in repertoire.phases])
        background = [_ACTIVE_AT_REST, _ACTIVE_OTHERWISE, 0.5, *[_ACTIVE_OTHERWISE] * len(models)]
        self._temper = min(repertoire.calibration.temper / _EVIDENT_TICKS, 1.0)
        self._postures = repertoire.posture_count
        self._active = np.r_[background, own_activity, [_ACTIVE_OTHERWISE] * self._postures]

    def __call__(self, ticks: Ticks) -> Floats:
        """(T, 3 + variants · (1 + PHASES) + postures) log-likelihoods."""
        activity, variants = ticks.activity, len(self._occupancy)
        logs = np.zeros((len(ticks), len(self._active)))
        # Rest is most of the time, and needs no Gaussians.
        if activity.max() > _AT_REST:
            exact, near, postures = self._by_chain(Sequences.of([ticks], self._channels))
            logs[:, len(self._active) - self._postures :] = postures
            _mix(logs, NEAR_MISSES, self._near_occupancy, *near)
            _mix(logs, NEAR_MISSES + variants, self._occupancy, *exact)
        _weigh(logs, activity, ticks.facing, self._active, self._temper)
        return logs

    def _by_chain(self, sequences: Sequences) -> tuple[list[Floats], list[Floats], Floats]:
        """Log ratios: (T, variants · states) of W and X for gestures and near misses; postures'."""
        count, (variants, _, *sizes) = len(sequences.ticks), self._occupancy.shape
        exact, near = ([np.zeros((count, variants * n)) for n in sizes] for _ in range(2))
        postures = np.zeros((count, self._postures))
        for index, (channel, trust) in enumerate(zip(self._channels, sequences.trust, strict=True)):
            if not trust.any():
                continue
            logs, chain = sequences.logs(index, self._states[index]), int(channel.dynamic)
            wide = near[chain].shape[1] * (channel.near_width != 1)
            add_log_ratios(exact[chain], logs, 0, logs, trust, channel.outliers)
            add_log_ratios(near[chain], logs, wide, logs, trust, channel.near_outliers)
            if index and self._postures:
                first = wide + near[chain].shape[1]
                add_log_ratios(postures, logs, first, logs, trust, channel.outliers)
        return exact, near, postures


@kernel
def _mix(logs: Floats, first: int, occupancy: Floats, pose: Floats, motion: Floats) -> None:
    """Write log R from column `first` on, for a (variants, phases, W, X) occupancy."""
    variants, phases, nw, nx = occupancy.shape
    for t in range(len(logs)):
        for v in range(variants):
            own_pose, own_motion = pose[t, v * nw : (v + 1) * nw], motion[t, v * nx : (v + 1) * nx]
            peak = own_pose.max() + own_motion.max()
            poses, motions = (
                np.exp(own_pose - own_pose.max()),
                np.exp(own_motion - own_motion.max()),
            )
            for phase in range(phases):
                total = 0.0
                for w in range(nw):
                    for x in range(nx):
                        total += occupancy[v, phase, w, x] * poses[w] * motions[x]
                logs[t, first + v * phases + phase] = np.log(total) + peak


@kernel
def _weigh(logs: Floats, activity: Floats, facing: Floats, active: Floats, temper: float) -> None:
    """Turn log R into log L, in place. Features count less as the subject is less active."""
    for t in range(len(logs)):
        a = activity[t]
        for state in range(len(active)):
            power = min(temper * a * logs[t, state], 300.0) if a > _AT_REST else 0.0
            q = active[state]
            logs[t, state] = np.log(a * q * np.exp(power) + (1 - a) * (1 - q) + 1e-300)
            if facing[t] < 0.5 and state >= NEAR_MISSES:
                logs[t, state] = logs[t, ORDINARY] + np.log(_TURNED_AWAY)
