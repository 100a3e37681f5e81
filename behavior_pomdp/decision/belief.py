"""The third stage: from evidence to a belief over the displays and the background."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.displays.evidence import Evidence


@dataclass(frozen=True)
class Belief:
    """What the operator is thought to have just shown."""

    time: float
    """Stamp of the newest picture, s."""
    probabilities: Floats
    """(displays + 1,) with the background last."""
    onsets: Floats
    """(displays,) when each would have begun, s."""
    context: int
    operator_lost: bool


class BeliefUpdater:
    """b(d) ∝ odds(d) · P(d | context) · displays, and b(background) ∝ 1."""

    def __init__(self, behaviour: Behaviour) -> None:
        self._log_priors = np.log(behaviour.display_priors * behaviour.display_count)

    def reset(self) -> None:
        """The evidence already sums up the stream, so there is nothing to forget."""

    def step(self, evidence: Evidence, context: int = 0) -> Belief:
        """Weigh the evidence by how usual each display is in this context."""
        logs = np.zeros(len(evidence.log_odds) + 1)
        logs[:-1] = evidence.log_odds + self._log_priors[context]
        odds = np.exp(logs - logs.max())
        return Belief(
            evidence.time, odds / odds.sum(), evidence.onsets, context, evidence.operator_lost
        )
