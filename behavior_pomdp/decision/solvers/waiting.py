"""When to act and when to look once more, solved over beliefs.

The hidden state is what the operator shows, with the background last. Acting ends the problem.
Waiting brings one more step of evidence, at a cost, and at the risk that the gesture lapses.
"""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.factors import normalised
from behavior_pomdp.decision.solvers.pointbased import (
    AlphaPolicy,
    Pomdp,
    iterate,
    sampled_observations,
)

_BELIEFS = 200
_SWEEPS = 50
_PRECISION = 1e-3


@dataclass(frozen=True, eq=False)
class WaitingPolicy:
    """Acts once that is worth more than all that waiting can still bring."""

    payoffs: Floats
    """(actions, states) what each action pays."""
    waiting: Floats
    """(plans, states) alpha vectors of the plans that begin by waiting."""

    def value_of_waiting(self, beliefs: Floats) -> Floats:
        """For (…, states) beliefs."""
        return (beliefs @ self.waiting.T).max(axis=-1)

    def choose(self, belief: Floats) -> int | None:
        """The action to take now, or None to wait."""
        values = self.payoffs @ belief
        return int(values.argmax()) if values.max() > self.value_of_waiting(belief) else None


def command_payoffs(penalties: Floats) -> Floats:
    """(actions, actions + 1) for states that each ask for one action: 1, or −penalty if wrong."""
    return np.where(np.eye(len(penalties), len(penalties) + 1), 1.0, -penalties[:, None])


def gaussian_evidence(states: int, nats: float, samples: int, rng: np.random.Generator) -> Floats:
    """(states, samples, states) evidence in which the truth gains `nats` a step on each rival."""
    noise = np.sqrt(nats) * rng.standard_normal((states, samples, states))
    return nats * np.eye(states)[:, None] + noise


def plan_waiting(payoffs: Floats, evidence: Floats, cost: float, lapse: float) -> WaitingPolicy:
    """Solve the problem by point-based value iteration. The same input gives the same policy.

    `evidence[s, n]` holds every state's log-likelihood for the n-th sampled step in state s. Each
    step of waiting costs `cost` unless the state is the background, which it becomes with
    probability `lapse` > 0.
    """
    actions, states = payoffs.shape
    background, done = states - 1, states
    transitions = np.zeros((2, states + 1, states + 1))
    transitions[0] = np.diag([*[1 - lapse] * background, 1, 1])
    transitions[0, :background, background] = lapse
    transitions[1, :, done] = 1
    seen = sampled_observations(evidence.reshape(-1, states))
    rewards = np.zeros((1 + actions, states + 1))
    rewards[0, :background] = -cost
    rewards[1:, :states] = payoffs
    pomdp = Pomdp(
        transitions[[0] + [1] * actions],
        (np.vstack([seen, seen[background]]), *[np.ones((states + 1, 1))] * actions),
        rewards,
        discount=1.0,
    )
    beliefs = np.pad(_likely_beliefs(states), ((0, 0), (0, 1)))
    # The first plans are to act at once, and to wait until the gesture has lapsed.
    first = AlphaPolicy(np.vstack([rewards[0] / lapse, rewards[1:]]), np.arange(1 + actions))
    policy = iterate(pomdp, beliefs, first, _PRECISION, _SWEEPS)
    # Where acting is best the policy keeps no plan that waits, so ask for one at every belief.
    only_waiting = Pomdp(pomdp.transitions[:1], pomdp.observations[:1], rewards[:1], 1.0)
    waiting, _ = only_waiting.backup(beliefs, np.vstack([policy.vectors, first.vectors]))
    return WaitingPolicy(payoffs, np.unique(waiting, axis=0)[:, :states])


def _likely_beliefs(states: int) -> Floats:
    """Beliefs from flat to sure, spread evenly in log odds as evidence spreads them."""
    rng = np.random.default_rng(0)
    logs = rng.standard_normal((_BELIEFS, states)) * rng.uniform(0, 5, (_BELIEFS, 1))
    return np.vstack([np.eye(states), normalised(np.exp(logs))])
