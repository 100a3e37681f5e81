"""The first guess at which takes show the same display, from their looks and their feedback."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist

from behavior_pomdp.arrays import Floats, Integers

_FEEDBACK_WEIGHT = 2.0
"""Length of a take's feedback beside its signature, which has length 1."""


def group_takes(signatures: Floats, feedback: Floats, count: int) -> Integers:
    """(takes,) a group for each take, out of at most `count`, by Ward's method.

    `feedback` is (takes, questions): 1 where an action was right, 0 where it was wrong, and NaN
    where nobody knows.
    """
    if len(signatures) == 1:
        return np.zeros(1, np.intp)
    distances = cdist(signatures, signatures, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    feedback = _filled(feedback, distances)
    tree = linkage(np.hstack([signatures, _FEEDBACK_WEIGHT * feedback]), "ward")
    return np.asarray(cut_tree(tree, min(count, len(signatures)))[:, 0], np.intp)


def _filled(feedback: Floats, distances: Floats) -> Floats:
    """Answer each open question as the nearest takes did."""
    known = ~np.isnan(feedback)
    weights = np.exp(-2 * distances / (np.median(distances.min(axis=1)) + 1e-6))
    # Where nobody near was asked, the answer leans to "wrong", as most are.
    guesses = weights @ np.nan_to_num(feedback) / (weights @ known + 1e-3)
    return np.where(known, feedback, guesses)
