"""The spotter's arithmetic: what a tick earns over the background, and what a path is worth."""

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers
from behavior_pomdp.compiled import kernel
from behavior_pomdp.displays.coupled import robust_ratios

_GENERAL = 0.3
"""What movement in general earns over the broad Gaussians, nats a tick."""
_LEAST_PROGRESS = 0.5
"""Share of its course that a path must have covered to count as a gesture at all."""


@kernel
def against_background(
    flow: Floats, pose: Floats, flow_trust: float, pose_trust: float, borrowing: Floats, sure: float
) -> tuple[Floats, Floats]:
    """What each state earns over the background in one tick, (variants, X) and (variants, W).

    `flow` and `pose` are (1, 1 + states) log-likelihoods, with the broad Gaussian's first.
    """
    count = len(borrowing)
    motions = robust_ratios(flow[:, 1:], flow[:, 0], flow_trust).reshape(count, -1)
    poses = robust_ratios(pose[:, 1:], pose[:, 0], pose_trust).reshape(count, -1)
    background = _GENERAL
    for m in range(count):
        for w in range(poses.shape[1]):
            for x in range(motions.shape[1]):
                background = max(background, motions[m, x] + poses[m, w] - borrowing[m])
    for m in range(count):
        for w in range(poses.shape[1]):
            poses[m, w] *= sure
        for x in range(motions.shape[1]):
            motions[m, x] = sure * (motions[m, x] - background)
    return motions, poses


@kernel
def gesture_odds(
    best: Floats, doubt: float, stakes: Floats, owners: Integers, idle: Flags, tail: int
) -> Floats:
    """(variants,) odds = c·path / (1 + Σ (1 − c)·path of other displays), with c = P(it is whole).

    log c = −doubt · ticks · (1 − progress), so a very good match may decide early. An idle variant
    is only ever a rival, with c = 0. `best` is what `Paths.best` returns. The result is in nats,
    and −∞ for the variant `tail` and wherever c·path is under 1.
    """
    scores, progress = best[0], best[3]
    out = np.empty(len(owners))
    for m in range(len(owners)):
        whole, rivals = scores[m] - doubt * stakes[m] * (1 - progress[m]), 0.0
        out[m] = -np.inf
        if m != tail and not idle[m] and progress[m] > _LEAST_PROGRESS and whole > 0:
            for other in range(len(owners)):
                if other != tail and owners[other] != owners[m]:
                    unfinished = 1e-30 - np.expm1(-doubt * stakes[other] * (1 - progress[other]))
                    share = 1.0 if idle[other] else unfinished
                    rivals = np.logaddexp(rivals, scores[other] + np.log(share))
            out[m] = whole - rivals
    return out
