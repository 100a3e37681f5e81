"""Solving a POMDP from a start belief by heuristic search value iteration (Smith and Simmons).

Each trial follows the action that looks best under the upper bound and the observation that leaves
most doubt, then backs up both bounds on its way home. The true value always lies between them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.solvers.bounds import LowerBound, UpperBound
from behavior_pomdp.decision.solvers.pointbased import AlphaPolicy, Pomdp

_DEEPEST = 2000
_GAP_SHARE = 0.5
"""Each trial aims to shrink the gap to this share of what it is."""


@dataclass(frozen=True, eq=False)
class Solution:
    """Bounds on the optimal value at the start belief, and the vectors behind the lower one."""

    lower: float
    upper: float
    policy: AlphaPolicy


def solve(
    pomdp: Pomdp,
    start: Floats,
    horizon: int | None = None,
    precision: float = 1e-3,
    out_of_time: Callable[[], bool] = lambda: False,
) -> Solution:
    """Search until the bounds are within `precision`. With no horizon, the discount is below 1."""
    blind, informed = _first_bounds(pomdp, horizon, precision, out_of_time)
    if not pomdp.observations:
        return _fully_observed(pomdp, start, informed[0], horizon)
    search = _Search(pomdp, list(map(LowerBound, blind)), list(map(UpperBound, informed)))
    while True:
        lower, upper = search.lower[0].policy.value(start), search.upper[0].value(start[None])[0]
        # Below the rounding of the values themselves, the gap would never close.
        if upper - lower <= max(precision, 1e-9 * abs(upper)) or out_of_time():
            return Solution(float(lower), float(max(lower, upper)), search.lower[0].policy)
        search.trial(start, max(0.9 * precision, _GAP_SHARE * (upper - lower)), out_of_time)


def _first_bounds(
    pomdp: Pomdp, horizon: int | None, precision: float, out_of_time: Callable[[], bool]
) -> tuple[list[Floats], list[Floats]]:
    """Values of blind play and of play that sees the state: one pair, or one for each step.

    Both are valid bounds after any number of sweeps.
    """

    def seeing(q: Floats) -> Floats:
        return pomdp.returns(np.broadcast_to(q.max(axis=0), q.shape))

    if horizon is not None:
        blind, informed = [np.zeros_like(pomdp.rewards)], [np.zeros_like(pomdp.rewards)]
        for _ in range(horizon):
            blind.append(pomdp.returns(blind[-1]))
            informed.append(seeing(informed[-1]))
        return blind[::-1], informed[::-1]
    steps = 1 / (1 - pomdp.discount)
    low, high = (np.full(pomdp.rewards.shape, f(pomdp.rewards) * steps) for f in (np.min, np.max))
    change = np.inf
    while change * steps > precision / 10 and not out_of_time():
        lower, upper = pomdp.returns(low), seeing(high)
        change = max((lower - low).max(), (high - upper).max())
        low, high = lower, upper
    return [low], [high]


def _fully_observed(pomdp: Pomdp, start: Floats, q: Floats, horizon: int | None) -> Solution:
    upper = float(start @ q.max(axis=0))
    policy = AlphaPolicy(q, np.arange(len(q)))
    if horizon is not None:
        return Solution(upper, upper, policy)
    residual = (q - pomdp.returns(np.broadcast_to(q.max(axis=0), q.shape))).max()
    return Solution(upper - max(float(residual), 0) / (1 - pomdp.discount), upper, policy)


@dataclass(frozen=True)
class _Search:
    """The bounds for each step. The last pair serves every later step as well."""

    pomdp: Pomdp
    lower: list[LowerBound]
    upper: list[UpperBound]

    def trial(self, belief: Floats, allowed: float, out_of_time: Callable[[], bool]) -> None:
        path: list[Floats] = []
        while len(path) < _DEEPEST and not out_of_time():
            successors, above, q = self._look_ahead(belief, len(path))
            self.upper[self._stage(len(path))].add(belief, q.max())
            path.append(belief)
            allowed /= max(self.pomdp.discount, 1e-9)
            taken = self.pomdp.branch_actions == q.argmax()
            successors, chances = successors[taken], successors[taken].sum(axis=1)
            below = self.lower[self._stage(len(path))].policy.value(successors)
            excess = above[taken] - below - allowed * chances
            if excess.max() <= 0:
                break
            belief = successors[excess.argmax()] / chances[excess.argmax()]
        for depth, belief in reversed(list(enumerate(path))):
            later = self.lower[self._stage(depth + 1)].policy.vectors
            (vector,), (action,) = self.pomdp.backup(belief[None], later)
            self.lower[self._stage(depth)].add(belief, vector, action)
            self.upper[self._stage(depth)].add(belief, self._look_ahead(belief, depth)[2].max())

    def _look_ahead(self, belief: Floats, depth: int) -> tuple[Floats, Floats, Floats]:
        """Each branch's successor and its upper bound, and each action's upper bound."""
        successors = self.pomdp.successors(belief[None])[0]
        above = self.upper[self._stage(depth + 1)].value(successors)
        q = self.pomdp.rewards @ belief + self.pomdp.discount * self.pomdp.by_action(above)
        return successors, above, q

    def _stage(self, depth: int) -> int:
        return min(depth, len(self.lower) - 1)
