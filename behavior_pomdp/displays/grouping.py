"""The first guess at which takes show the same display, from their looks and their feedback."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist

from behavior_pomdp.arrays import Flags, Floats, Integers

_NEIGHBOURS = 5
_FEEDBACK_WEIGHT = 2.0
"""Length of a take's feedback beside its signature, which has length 1."""


def group_takes(signatures: Floats, feedback: Floats, firm: Flags, count: int) -> Integers:
    """(takes,) a group for each take, out of at most `count`, by Ward's method.

    `feedback` is (takes, questions): 1 where an action was right, 0 where it was wrong, and NaN
    where nobody knows. The feedback of `firm` takes is never overruled.
    """
    if len(signatures) == 1:
        return np.zeros(1, np.intp)
    distances = cdist(signatures, signatures, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    feedback = _filled(_overruled(feedback, distances, firm), distances)
    tree = linkage(np.hstack([signatures, _FEEDBACK_WEIGHT * feedback]), "ward")
    return np.asarray(cut_tree(tree, min(count, len(signatures)))[:, 0], np.intp)


def _overruled(feedback: Floats, distances: Floats, firm: Flags) -> Floats:
    """Take the neighbours' word where a take looks just like several that mean something else.

    Otherwise two takes filed under the wrong action would found a display of their own.
    """
    corrected = feedback.copy()
    right = feedback == 1
    usual = np.median(np.sort(distances, axis=1)[:, min(2, len(distances) - 2)])
    for take in np.flatnonzero(right.any(axis=1) & ~firm):
        near = np.argsort(distances[take])[:_NEIGHBOURS]
        near = near[distances[take, near] <= 2.5 * usual]
        own, votes = right[take], right[near].sum(axis=0)
        against = (feedback[near][:, own] == 0).any(axis=1).sum()
        common = right[:, own].any(axis=1).sum() > 3
        if common and against >= 3 and votes[~own].max(initial=0) > max(1, votes[own].max()):
            corrected[take] = feedback[near[right[near, (votes * ~own).argmax()]][0]]
    return corrected


def _filled(feedback: Floats, distances: Floats) -> Floats:
    """Answer each open question as the nearest takes did."""
    known = ~np.isnan(feedback)
    weights = np.exp(-2 * distances / (np.median(distances.min(axis=1)) + 1e-6))
    # Where nobody near was asked, the answer leans to "wrong", as most are.
    guesses = weights @ np.nan_to_num(feedback) / (weights @ known + 1e-3)
    return np.where(known, feedback, guesses)
