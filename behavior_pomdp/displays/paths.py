"""The best path that ends now in each pair of states, for gestures that may begin at any tick."""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.displays.chains import Chains

SCORE, ONSET, COVERED = 0, 1, 2
"""A path's fields: its log-likelihood ratio, its start in seconds, and from COVERED onwards the
distance that it has covered in each X."""


class Paths:
    """Viterbi token passing through several coupled HMMs of one size, side by side."""

    def __init__(self, chains: Sequence[Chains]) -> None:
        self._tables = [np.log(tables) for tables in zip(*(c.tables for c in chains), strict=True)]
        count, poses, motions = self._tables[1].shape
        self.tokens = np.zeros((count, poses, motions, COVERED + motions))
        """(models, W, X, fields)."""
        self.drop(np.ones(count, bool))

    def drop(self, models: np.ndarray | int) -> None:
        """End every path of the chosen models."""
        self.tokens[models, :, :, SCORE] = -np.inf

    def drop_begun_before(self, times: Floats) -> None:
        """End the paths that began before their model's entry in (models,) `times`."""
        self.tokens[self.tokens[..., ONSET] < times[:, None, None], SCORE] = -np.inf

    def advance(
        self, motion: Floats, pose: Floats, entry: Floats, time: float, distance: float
    ) -> None:
        """Extend the paths by one tick, or begin one with the (models,) score `entry`.

        `motion` (models, X) and `pose` (models, W) are the tick's log-likelihood ratios.
        """
        self.tokens = _advance(self.tokens, *self._tables, motion, pose, entry, time, distance)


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
    time: float,
    distance: float,
) -> Floats:
    count, nw, nx, fields = tokens.shape
    out = np.zeros(tokens.shape)
    halfway, came_from = np.empty(nx), np.zeros(nx, np.int64)
    for m in range(count):
        for w in range(nw):
            for old_x in range(nx):
                halfway[old_x] = -np.inf
                for old_w in range(nw):
                    score = tokens[m, old_w, old_x, SCORE] + next_pose[m, old_w, old_x, w]
                    if score > halfway[old_x]:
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
                out[m, w, x, COVERED + x] += distance
    return out
