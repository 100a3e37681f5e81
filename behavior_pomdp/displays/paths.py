"""The best path that ends now in each pair of states, for gestures that may begin at any tick."""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.displays.chains import Chains

SCORE, ONSET, SIZE, COVERED = range(4)
"""A path's fields: its log-likelihood ratio, its start in seconds, Σ distance · log size, and from
COVERED onwards the distance that it has covered in each X."""


class Paths:
    """Viterbi token passing through several coupled HMMs of one size, side by side."""

    def __init__(self, chains: Sequence[Chains]) -> None:
        stacks = zip(*(own.tables for own in chains), strict=True)
        self._tables = Chains(*(np.log(stack) for stack in stacks)).tables
        count, poses, motions = self._tables[1].shape
        self.tokens = np.zeros((count, poses, motions, COVERED + motions))
        """(models, W, X, fields)."""
        self.drop(np.ones(count, bool))
        # With no path this changes nothing, but the first gesture need not wait for compilation.
        self.favour(0, 0.0, 0.0)

    def drop(self, models: np.ndarray | int) -> None:
        """End every path of the chosen models."""
        self.tokens[models, :, :, SCORE] = -np.inf

    def favour(self, model: int, before: float, most: float) -> float:
        """Take what `model`'s best path gained since it scored `before` from all other models.

        Its own paths are then lowered so that none scores above `most`. Returns its best score.
        """
        return _favour(self.tokens, model, before, most)

    def best(self, kinship: Floats, needs: Floats, lengths: Floats) -> Floats:
        """(4, models) the score, onset, mean log size and progress of each best path.

        Progress, from 0 to 1, is the share of `needs` (models, X) that the path has covered, where
        states lend each other distance by `kinship` (models, X, X); and at most its share of
        `lengths`.
        """
        return _best(self.tokens, kinship, needs, lengths)

    def advance(
        self,
        motion: Floats,
        pose: Floats,
        entry: Floats,
        longest: Floats,
        time: float,
        distance: float,
        log_size: float,
    ) -> None:
        """Extend the paths by one tick, or begin one with the (models,) score `entry`.

        `motion` (models, X) and `pose` (models, W) are the tick's log-likelihood ratios. Paths
        that are older than the (models,) seconds `longest` end.
        """
        self.tokens = _advance(
            self.tokens, *self._tables, motion, pose, entry, longest, time, distance, log_size
        )


@kernel
def _favour(tokens: Floats, model: int, before: float, most: float) -> float:
    count, nw, nx, _ = tokens.shape
    top = -np.inf
    for w in range(nw):
        for x in range(nx):
            top = max(top, tokens[model, w, x, SCORE])
    for m in range(count):
        for w in range(nw):
            for x in range(nx):
                tokens[m, w, x, SCORE] -= max(top - (most if m == model else before), 0.0)
    return min(top, most)


@kernel
def _best(tokens: Floats, kinship: Floats, needs: Floats, lengths: Floats) -> Floats:
    count, nw, nx, _ = tokens.shape
    out = np.empty((4, count))
    for m in range(count):
        token = tokens[m, 0, 0]
        for w in range(nw):
            for x in range(nx):
                if tokens[m, w, x, SCORE] > token[SCORE]:
                    token = tokens[m, w, x]
        met = needed = length = 0.0
        for x in range(nx):
            credit = 0.0
            for kin in range(nx):
                credit += token[COVERED + kin] * kinship[m, kin, x]
            met += min(credit, needs[m, x])
            needed += needs[m, x]
            length += token[COVERED + x]
        out[0, m], out[1, m] = token[SCORE], token[ONSET]
        out[2, m] = token[SIZE] / (length + 1e-9)
        out[3, m] = min(met / needed, length / lengths[m])
    return out


@kernel
def _advance(
    tokens: Floats,
    first_pose: Floats,
    first_motion: Floats,
    next_pose: Floats,
    next_motion: Floats,
    motion: Floats,
    pose: Floats,
    entry: Floats,
    longest: Floats,
    time: float,
    distance: float,
    log_size: float,
) -> Floats:
    count, nw, nx, fields = tokens.shape
    out = np.zeros(tokens.shape)
    halfway, came_from = np.empty(nx), np.zeros(nx, np.int64)
    for m in range(count):
        earliest = time - longest[m]
        for w in range(nw):
            for old_x in range(nx):
                halfway[old_x] = -np.inf
                for old_w in range(nw):
                    score = tokens[m, old_w, old_x, SCORE] + next_pose[m, old_w, old_x, w]
                    if score > halfway[old_x] and tokens[m, old_w, old_x, ONSET] >= earliest:
                        halfway[old_x], came_from[old_x] = score, old_w
            for x in range(nx):
                best, source = entry[m] + first_pose[m, w] + first_motion[m, w, x], -1
                for old_x in range(nx):
                    score = halfway[old_x] + next_motion[m, w, old_x, x]
                    if score > best:
                        best, source = score, old_x
                out[m, w, x, ONSET] = time
                for field in range(fields if source >= 0 else 0):
                    out[m, w, x, field] = tokens[m, came_from[source], source, field]
                out[m, w, x, SCORE] = best + motion[m, x] + pose[m, w]
                out[m, w, x, SIZE] += distance * log_size
                out[m, w, x, COVERED + x] += distance
    return out
