"""When to act and when to look once more, solved over beliefs by value iteration.

The belief is p, the probability that an action is the one being asked for. Acting ends the problem.
Waiting brings one more tick of evidence, unless the gesture lapses first:

    V(p) = max(p − (1 − p)·cost, W(p))        W(p) = (1 − lapse) · E[V(p′) | p]

A tick adds N(±nats, 2·nats) to the log odds, with the sign of the truth.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from behavior_pomdp.arrays import Floats

_LOG_ODDS = np.linspace(-12, 16, 141)
_PRECISION = 1e-6


@dataclass(frozen=True, eq=False)
class Waiting:
    """The solution for one cost."""

    cost: float
    """Of acting wrongly, where acting rightly is worth 1."""
    beliefs: Floats
    values: Floats
    """W at each of the beliefs."""

    def advantage(self, belief: float) -> float:
        """What acting now is worth beyond waiting."""
        return (
            belief - (1 - belief) * self.cost - float(np.interp(belief, self.beliefs, self.values))
        )


@lru_cache(maxsize=8)
def solve_waiting(cost: float, nats: float, lapse: float) -> Waiting:
    """`nats` and `lapse` > 0 are those of one tick."""
    beliefs = 1 / (1 + np.exp(-_LOG_ODDS))
    steps = _LOG_ODDS - _LOG_ODDS[:, None]
    true, false = (np.exp(-((steps - sign * nats) ** 2) / (4 * nats)) for sign in (1, -1))
    moves = beliefs[:, None] * true + (1 - beliefs[:, None]) * false
    moves *= (1 - lapse) / moves.sum(axis=1, keepdims=True)
    acting, waiting = beliefs - (1 - beliefs) * cost, np.zeros(len(beliefs))
    while True:
        before, waiting = waiting, moves @ np.maximum(acting, waiting)
        if abs(waiting - before).max() < _PRECISION:
            return Waiting(cost, beliefs, waiting)
