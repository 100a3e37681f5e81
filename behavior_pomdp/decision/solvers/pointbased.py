"""Point-based value iteration: a value over beliefs as the upper surface of some alpha vectors.

    α_a = R_a + γ T_a Σ_o Z_ao ∘ α_o,    where α_o is best at the belief that follows a and o

Continuous observations enter as a sample of them, after which the problem is an ordinary POMDP.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse, special

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.factors import normalised


@dataclass(frozen=True, eq=False)
class Pomdp:
    """A flat POMDP that maximises discounted reward."""

    transitions: Floats
    """(actions, states, states) P(s' | s, a)."""
    observations: tuple[Floats, ...]
    """For each action, (states, its observations) P(o | s', a). Empty if the state is seen."""
    rewards: Floats
    """(actions, states) expected reward."""
    discount: float

    @cached_property
    def branch_actions(self) -> Integers:
        """(branches,) a branch is an action with one of its observations."""
        return np.repeat(range(len(self.rewards)), [z.shape[1] for z in self.observations])

    def successors(self, beliefs: Floats) -> Floats:
        """(n, branches, states) P(s', o | b, a), which is the next belief times its probability."""
        reached = (self._forward @ beliefs.T).T.reshape(len(beliefs), *self.rewards.shape)
        return reached[:, self.branch_actions] * self._signals

    def by_action(self, branches: Floats, axis: int = 0) -> Floats:
        """Sum along an axis of branches over each action's observations."""
        return np.add.reduceat(branches, self._first_branches, axis=axis)

    def returns(self, future: Floats) -> Floats:
        """R_a + γ T_a v_a, for (…, actions, states) values v of the next state."""
        flat = future.reshape(-1, self.rewards.size)
        return self.rewards + self.discount * (self._backward @ flat.T).T.reshape(future.shape)

    def backup(self, beliefs: Floats, vectors: Floats) -> tuple[Floats, Integers]:
        """The best new vector (n, states) at each belief, and its action (n,)."""
        successors = self.successors(beliefs)
        possible = successors.any(axis=2)
        used = successors.any(axis=(0, 1))
        best = np.zeros(possible.shape, dtype=np.intp)
        best[possible] = (successors[possible][:, used] @ vectors[:, used].T).argmax(axis=1)
        candidates = self.returns(self.by_action(vectors[best] * self._signals, axis=1))
        actions = np.einsum("nas,ns->na", candidates, beliefs).argmax(axis=1)
        return candidates[np.arange(len(beliefs)), actions], actions

    @cached_property
    def _signals(self) -> Floats:
        return np.concatenate([z.T for z in self.observations])

    @cached_property
    def _first_branches(self) -> Integers:
        return np.searchsorted(self.branch_actions, np.arange(len(self.rewards)))

    @cached_property
    def _forward(self) -> Any:
        return sparse.vstack([sparse.csr_matrix(t.T) for t in self.transitions], format="csr")

    @cached_property
    def _backward(self) -> Any:
        return sparse.block_diag([sparse.csr_matrix(t) for t in self.transitions], format="csr")


@dataclass(frozen=True, eq=False)
class AlphaPolicy:
    """Each vector holds the value, in every state, of a plan that begins with its action."""

    vectors: Floats
    """(plans, states)"""
    actions: Integers
    """(plans,)"""

    def value(self, beliefs: Floats) -> Floats:
        """The value of (…, states) beliefs."""
        return (beliefs @ self.vectors.T).max(axis=-1)

    def action(self, beliefs: Floats) -> Integers:
        """The action for (…, states) beliefs."""
        return self.actions[(beliefs @ self.vectors.T).argmax(axis=-1)]


def sampled_observations(log_likelihoods: Floats) -> Floats:
    """(states, samples) P(o | s) over a sample of continuous observations.

    `log_likelihoods` is (samples, states), with equally many samples drawn from each state. Their
    density is then q(o) ∝ Σ_s P(o | s), and state s weighs each sample by P(o | s) / q(o).
    """
    return normalised(special.softmax(log_likelihoods, axis=1).T + 1e-300)


def iterate(
    pomdp: Pomdp, beliefs: Floats, policy: AlphaPolicy, precision: float, sweeps: int
) -> AlphaPolicy:
    """Improve `policy` at fixed (n, states) beliefs, until no value rises by `precision`."""
    for _ in range(sweeps):
        vectors, actions = pomdp.backup(beliefs, policy.vectors)
        # Old vectors stay in the running, so that values only rise and the sweeps cannot cycle.
        vectors = np.concatenate([vectors, policy.vectors])
        kept = np.unique((beliefs @ vectors.T).argmax(axis=1))
        before = policy.value(beliefs)
        policy = AlphaPolicy(vectors[kept], np.concatenate([actions, policy.actions])[kept])
        if (policy.value(beliefs) - before).max() < precision:
            break
    return policy
