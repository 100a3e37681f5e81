"""Exact inference in two coupled Markov chains: dynamics X and configuration W (equation 4)."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.compiled import kernel

_LEAST_LIKELIHOOD = 1e-100
"""Floor on a state's likelihood relative to the best, so that no tick is impossible."""
TABLES = ("first_pose", "first_motion", "next_pose", "next_motion")


@dataclass(frozen=True)
class Chains:
    """Tables over W and X: probabilities along the last axis, or expected counts."""

    first_pose: Floats
    """(W,) P(W_1)."""
    first_motion: Floats
    """(W, X) P(X_1 | W_1)."""
    next_pose: Floats
    """(W, X, W) P(W_t | W_t-1, X_t-1)."""
    next_motion: Floats
    """(W, X, X) P(X_t | W_t, X_t-1)."""

    @property
    def tables(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The four, in order."""
        return self.first_pose, self.first_motion, self.next_pose, self.next_motion


@dataclass(frozen=True)
class Posterior:
    """What forward-backward finds. Everything but the likelihoods is scaled by the weights."""

    log_likelihoods: Floats
    """(sequences,)."""
    motion: Floats
    """(T, X) P(X_t | the sequence)."""
    pose: Floats
    """(T, W) P(W_t | the sequence)."""
    counts: Chains


def forward_backward(
    chains: Chains, log_motion: Floats, log_pose: Floats, bounds: Integers, weights: Floats
) -> Posterior:
    """Infer the states of sequences laid end to end: the n-th is bounds[n]:bounds[n + 1].

    `log_motion` (T, X) and `log_pose` (T, W) are the states' log-likelihoods. A sequence of
    weight 0 gets the forward pass alone.
    """
    counts = Chains(*(np.zeros_like(table) for table in chains.tables))
    motion, motion_peaks = _scaled(log_motion)
    pose, pose_peaks = _scaled(log_pose)
    totals = _passes(*chains.tables, motion, pose, bounds, weights, *counts.tables)
    totals += np.add.reduceat(motion_peaks + pose_peaks, bounds[:-1])
    return Posterior(totals, motion, pose, counts)


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    peaks = logs.max(axis=1)
    relative = np.maximum(logs - peaks[:, None], np.log(_LEAST_LIKELIHOOD), order="C")
    return np.exp(relative, out=relative), peaks


@kernel
def _passes(
    first_pose: Floats,
    first_motion: Floats,
    next_pose: Floats,
    next_motion: Floats,
    motion: Floats,
    pose: Floats,
    bounds: Integers,
    weights: Floats,
    first_pose_counts: Floats,
    first_motion_counts: Floats,
    next_pose_counts: Floats,
    next_motion_counts: Floats,
) -> Floats:
    """Return log-likelihoods, add to the counts, and overwrite likelihoods with posteriors.

    W steps first and X second, so a tick costs WX(W + X) and not (WX)².
    """
    nw, nx = first_motion.shape
    longest = 0
    for n in range(len(weights)):
        longest = max(longest, bounds[n + 1] - bounds[n])
    alpha, halfway = np.empty((longest, nw, nx)), np.empty((longest, nw, nx))
    scales, totals = np.empty(longest), np.zeros(len(weights))
    beta, ahead, back = np.empty((nw, nx)), np.empty((nw, nx)), np.empty((nw, nx))
    for n in range(len(weights)):
        start, length, weight = bounds[n], bounds[n + 1] - bounds[n], weights[n]
        for t in range(length):
            scale = 0.0
            for w in range(nw):
                for x in range(nx):
                    alpha[t, w, x] = first_pose[w] * first_motion[w, x] if t == 0 else 0.0
                for old_x in range(nx if t else 0):
                    total = 0.0
                    for old_w in range(nw):
                        total += alpha[t - 1, old_w, old_x] * next_pose[old_w, old_x, w]
                    halfway[t, w, old_x] = total
                    for x in range(nx):
                        alpha[t, w, x] += total * next_motion[w, old_x, x]
                for x in range(nx):
                    alpha[t, w, x] *= pose[start + t, w] * motion[start + t, x]
                    scale += alpha[t, w, x]
            for w in range(nw):
                for x in range(nx):
                    alpha[t, w, x] /= scale
            scales[t] = scale
            totals[n] += np.log(scale)

        beta.fill(1.0)
        for t in range(length - 1, -1, -1):
            row = start + t
            for w in range(nw):
                for x in range(nx):
                    ahead[w, x] = beta[w, x] * pose[row, w] * motion[row, x] / scales[t]
            for x in range(nx):
                motion[row, x] = 0.0
            for w in range(nw):
                pose[row, w] = 0.0
                for x in range(nx if weight else 0):
                    both = weight * alpha[t, w, x] * beta[w, x]
                    pose[row, w] += both
                    motion[row, x] += both
                    if t == 0:
                        first_pose_counts[w] += both
                        first_motion_counts[w, x] += both
            if t == 0 or weight == 0:
                continue
            for w in range(nw):
                for old_x in range(nx):
                    total, before = 0.0, weight * halfway[t, w, old_x]
                    for x in range(nx):
                        onward = next_motion[w, old_x, x] * ahead[w, x]
                        next_motion_counts[w, old_x, x] += before * onward
                        total += onward
                    back[w, old_x] = total
            for old_w in range(nw):
                for old_x in range(nx):
                    total, before = 0.0, weight * alpha[t - 1, old_w, old_x]
                    for w in range(nw):
                        onward = next_pose[old_w, old_x, w] * back[w, old_x]
                        next_pose_counts[old_w, old_x, w] += before * onward
                        total += onward
                    beta[old_w, old_x] = total
    return totals
