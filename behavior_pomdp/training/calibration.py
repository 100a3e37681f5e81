"""What takes that were left out say: how sure a clip's likelihood may be, and which are misfiled.

A pilot model has one display for each action. With s the log-likelihoods of a take that it has not
seen, P(action | take) = softmax(`Calibration.logs`(s)). Its two numbers are fitted
to the feedback.
"""

from collections.abc import Callable

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers
from behavior_pomdp.displays.repertoire import Calibration

FOLDS = 3
_OFFSETS = np.linspace(-4, 4, 17)
"""The candidates for log τ and for δ, in standard deviations from their usual values."""
_LOG_TEMPER_DOUBT, _RELUCTANCE_DOUBT = 0.4, 0.3
_SLIPS = 0.02
"""Share of feedback that may be wrong without being found out."""
_FEW = 0.25
_UNRELATED = 0.7
"""A class is unrelated to a take if it is this share as far behind the best as most classes are."""
_LEAST_TAKES = 4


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


def corrected(scores: Floats, labels: Integers, idle: int | None) -> Integers:
    """(takes,) the labels, but for takes that are typical of another class and unlike their own.

    `idle` is the class that a clip of no display belongs to, if any. No take leaves or joins it.
    """
    believed, best = labels.copy(), scores[:, :-1].argmax(axis=1)
    tested = ~np.isnan(scores[:, 0])
    # A take in a style of its own fits no class much better than it fits ordinary movement.
    leads = scores[:, :-1].max(axis=1) - scores[:, -1]
    for take in np.flatnonzero(tested & (best != labels) & (best != idle) & (labels != idle)):
        behind = np.delete(scores[take, best[take]] - scores[take, :-1], best[take])
        own = scores[take, best[take]] - scores[take, labels[take]]
        genuine = leads[tested & (labels == best[take]) & (best == labels)]
        typical = len(genuine) > 1 and leads[take] > max(0.5 * genuine.min(), 0)
        if typical and own > _UNRELATED * np.median(behind):
            believed[take] = best[take]
    for label in range(labels.max() + 1):
        # A class with few takes, or many that disagree, has no majority to appeal to.
        members = labels == label
        if members.sum() < _LEAST_TAKES or np.mean(best[members] == label) < 0.7:
            believed[members] = label
    return believed


def calibrate(scores: Floats, labels: Integers, idle: int | None) -> Calibration:
    """The most probable calibration, given the scores of takes left out."""
    usual, tested = Calibration(), np.flatnonzero(~np.isnan(scores[:, 0]))

    def fitted(a: float, b: float) -> tuple[float, Calibration]:
        temper = usual.temper * float(np.exp(_LOG_TEMPER_DOUBT * a))
        calibration = Calibration(temper, usual.reluctance + _RELUCTANCE_DOUBT * float(b))
        logs = calibration.logs(scores[tested])
        if idle is not None:
            logs[:, idle] = np.logaddexp(logs[:, idle], logs[:, -1])
        own = logs[np.arange(len(tested)), labels[tested]] - np.logaddexp.reduce(logs[:, :-1], 1)
        fit = np.log((1 - _SLIPS) * np.exp(own) + _SLIPS / (logs.shape[1] - 1)).sum()
        return fit - (a**2 + b**2) / 2, calibration

    return max((fitted(a, b) for a in _OFFSETS for b in _OFFSETS), key=lambda pair: pair[0])[1]
