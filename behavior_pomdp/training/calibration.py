"""What takes that were left out say: how sure a clip's likelihood may be, and which are misfiled.

A pilot model has one display for each action. With s the log-likelihoods of a take that it has not
seen, P(action | take) = softmax(`Calibration.logs`(s)). Its two numbers are fitted
to the feedback, of which a share may be wrong.
"""

from collections.abc import Callable

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers
from behavior_pomdp.displays.repertoire import Calibration

FOLDS = 3
_OFFSETS = np.linspace(-4, 4, 17)
"""The candidates for log τ and for δ, in standard deviations from their usual values."""
_LOG_TEMPER_DOUBT, _RELUCTANCE_DOUBT = 0.4, 0.3
_MISFILED = np.array([0.01, 0.05, 0.15])
"""Shares of wrong feedback that are considered, and their prior."""
_MISFILED_PRIOR = np.array([0.9, 0.08, 0.02])
_FEW = 0.25
_SURE = 0.9


def left_out_scores(
    labels: Integers, idle: int | None, score: Callable[[Integers, Integers], Floats]
) -> Floats:
    """(takes, classes + 1) from `score(taught, tested)`; NaN for a take that cannot be left out.

    A fold is a run of each class's takes, since neighbours tend to share a person and a day.
    """
    folds = np.full(len(labels), -1)
    for label in range(labels.max() + 1):
        own = np.flatnonzero(labels == label)
        if len(own) > 1:
            folds[own] = np.arange(len(own)) * min(FOLDS, len(own)) // len(own)

    def scored(teaching: Flags) -> Floats:
        scores = np.full((len(labels), labels.max() + 2), np.nan)
        for fold in range(folds.max() + 1):
            tested = np.flatnonzero(folds == fold)
            scores[tested] = score(np.flatnonzero((folds != fold) & teaching), tested)
        return scores

    # Two takes that are misfiled alike would vouch for each other. So where a few takes look like
    # another class, all are judged again by models that have seen none of those.
    scores = scored(labels >= 0)
    doubted = (folds >= 0) & (labels != idle) & (scores[:, :-1].argmax(axis=1) != labels)
    for label in range(labels.max() + 1):
        if len(set(folds[(labels == label) & ~doubted])) < 2:
            doubted[labels == label] = False
    return scored((labels >= 0) & ~doubted) if 0 < doubted.mean() <= _FEW else scores


def calibrate(scores: Floats, labels: Integers, idle: int | None) -> tuple[Calibration, Integers]:
    """The most probable calibration, and the (takes,) label that each take is believed to deserve.

    `idle` is the class that a clip of no display belongs to, if any. No take leaves or joins it.
    """
    usual, tested = Calibration(), np.flatnonzero(~np.isnan(scores[:, 0]))
    classes, said = scores.shape[1] - 1, labels[tested]
    slips = _MISFILED[:, None, None]
    filed = np.where(np.eye(classes, dtype=bool)[said], 1 - slips, slips / (classes - 1))

    def fitted(a: float, b: float) -> tuple[float, Calibration, Floats]:
        temper = usual.temper * float(np.exp(_LOG_TEMPER_DOUBT * a))
        calibration = Calibration(temper, usual.reluctance + _RELUCTANCE_DOUBT * float(b))
        logs = calibration.logs(scores[tested])
        if idle is not None:
            logs[:, idle] = np.logaddexp(logs[:, idle], logs[:, -1])
        chances = np.exp(logs[:, :-1] - logs[:, :-1].max(axis=1, keepdims=True))
        joint = filed * chances / chances.sum(axis=1, keepdims=True)
        fits = np.log(joint.sum(axis=2)).sum(axis=1) + np.log(_MISFILED_PRIOR)
        return fits.max() - (a**2 + b**2) / 2, calibration, joint[fits.argmax()]

    candidates = (fitted(a, b) for a in _OFFSETS for b in _OFFSETS)
    _, calibration, joint = max(candidates, key=lambda candidate: candidate[0])
    best, believed = joint.argmax(axis=1), labels.copy()
    moved = (joint.max(axis=1) > _SURE * joint.sum(axis=1)) & (said != idle) & (best != idle)
    believed[tested[moved]] = best[moved]
    for label in range(classes):
        # A class with few takes, or whose takes mostly disagree, has no majority to appeal to.
        own = labels == label
        if own.sum() < 4 or 2 * (believed[own] == label).sum() <= own.sum():
            believed[own] = label
    return calibration, believed
