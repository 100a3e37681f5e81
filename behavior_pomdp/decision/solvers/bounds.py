"""A lower and an upper bound on a POMDP's value over beliefs, each tightened point by point."""

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.compiled import kernel
from behavior_pomdp.decision.solvers.pointbased import AlphaPolicy


class LowerBound:
    """Alpha vectors, with the belief that called for each."""

    def __init__(self, blind: Floats) -> None:
        """Start from the (actions, states) values of repeating each action blindly."""
        self.policy = AlphaPolicy(blind, np.arange(len(blind)))
        self._witnesses: dict[bytes, Floats] = {}
        self._crowded = 64

    def add(self, belief: Floats, vector: Floats, action: int) -> None:
        """Keep `vector` if it is the best at `belief`."""
        self._witnesses[_key(belief)] = belief.astype(np.float32)
        if vector @ belief <= self.policy.value(belief) + 1e-12:
            return
        useful = (self.policy.vectors > vector).any(axis=1)
        vectors = np.concatenate([self.policy.vectors[useful], vector[None]])
        actions = np.append(self.policy.actions[useful], action)
        if len(vectors) > self._crowded:
            kept = list({int((vectors @ b).argmax()) for b in self._witnesses.values()})
            vectors, actions = vectors[kept], actions[kept]
            self._crowded = 64 + 2 * len(kept)
        self.policy = AlphaPolicy(vectors, actions)


class UpperBound:
    """The sawtooth bound: by convexity, a value known at one belief caps the values around it."""

    def __init__(self, informed: Floats) -> None:
        """Start from (actions, states) vectors whose surface lies above the true value."""
        self._informed = informed
        self._corners = informed.max(axis=0)
        self._rows: dict[bytes, int] = {}
        # The points, as the rows of a sparse matrix that grows by doubling.
        self._ends = np.zeros(2, dtype=np.intp)
        self._states = np.zeros(1, dtype=np.intp)
        self._masses = np.zeros(1)
        self._dips = np.zeros(1)

    def value(self, beliefs: Floats) -> Floats:
        """(n,) for (n, states) beliefs. It scales with them, so they need not sum to 1."""
        dips = self._dips[: len(self._rows)]
        beliefs = np.ascontiguousarray(beliefs)
        dip = _deepest_dips(beliefs, self._ends, self._states, self._masses, dips)
        return np.minimum(beliefs @ self._corners + dip, (beliefs @ self._informed.T).max(axis=1))

    def add(self, belief: Floats, value: float) -> None:
        """Record that `belief` is worth at most `value`."""
        if value >= self.value(belief[None])[0] - 1e-12:
            return
        row = self._rows.setdefault(_key(belief), len(self._rows))
        states = np.flatnonzero(belief)
        start = self._ends[row]
        end = start + len(states)
        if row + 2 > len(self._ends):
            self._ends, self._dips = np.tile(self._ends, 2), np.resize(self._dips, 2 * row + 2)
        if end > len(self._states):
            self._states, self._masses = (
                np.resize(a, 2 * end) for a in (self._states, self._masses)
            )
        self._ends[row + 1] = end
        self._states[start:end], self._masses[start:end] = states, belief[states]
        self._dips[row] = value - belief @ self._corners


def _key(belief: Floats) -> bytes:
    """Equal for beliefs that have the same support and differ by rounding alone."""
    states = np.flatnonzero(belief)
    return states.tobytes() + belief[states].astype(np.float32).tobytes()


@kernel
def _deepest_dips(
    beliefs: Floats, ends: Integers, states: Integers, masses: Floats, dips: Floats
) -> Floats:
    """min over points p of dip(p) · min_s b(s) / p(s)."""
    deepest = np.zeros(len(beliefs))
    for n in range(len(beliefs)):
        total = beliefs[n].sum()
        if total == 0:
            continue
        for point in range(len(dips) - 1, -1, -1):
            dip = dips[point] * total
            for k in range(ends[point], ends[point + 1]):
                if dip >= deepest[n]:
                    break
                dip = max(dip, dips[point] * (beliefs[n, states[k]] / masses[k]))
            deepest[n] = min(deepest[n], dip)
    return deepest
