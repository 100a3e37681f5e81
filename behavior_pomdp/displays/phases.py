"""How a gesture unfolds: a left-to-right chain of phases, each a mixture of the HMM's states.

Two phases of onset lead to three of the stroke. With the hold the gesture has been shown, and
after it comes the end. A lifted hand is in the stroke once it has arrived. Any other movement is
divided by the distance that it has covered.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.displays.ticks import Ticks

STROKE, HOLD, END, PHASES = 2, 5, 6, 7
"""The first phase of each part after the onset, and their number."""
PHASE_TABLES = ("occupancy", "steps", "activity")
_DISTANCES = np.array([0.1, 0.2, 0.35, 0.5, 0.65, 0.9])
"""Share of a movement's distance at which each phase gives way to the next."""
_FASTEST = 24.0
"""`Ticks.speed` beyond which a tick adds no more distance."""
_NEIGHBOURS, _EVERYWHERE = 0.3, 0.05
"""Weights with which a phase borrows the states of the phases beside it, and of all."""
_STEP_COUNTS = (0.4, 0.55, 0.05)
"""Pseudo-counts of staying in a phase, going to the next, and skipping one."""


@dataclass(frozen=True)
class Phases:
    """The phases of one variant."""

    occupancy: Floats
    """(PHASES, W, X) P(W, X | phase)."""
    steps: Floats
    """(PHASES, 3) the probabilities of moving on by 0, 1 and 2 phases in a tick."""
    activity: Floats
    """(PHASES,) P(the subject is not at rest | phase)."""

    @classmethod
    def of(cls, model: CoupledHMM, takes: Sequences) -> "Phases":
        """Count them on the variant's own takes."""
        posterior = model.infer(takes, np.ones(len(takes)))
        labels = [_labels(takes[n]) for n in range(len(takes))]
        joint = posterior.pose[:, :, None] * posterior.motion[:, None, :]
        return cls._counted(labels, joint, takes.ticks.activity)

    @classmethod
    def expected(cls, chains: Chains, length: int) -> "Phases":
        """Those that the chains alone lead one to expect of a movement of `length` ticks."""
        joint = [chains.first_pose[:, None] * chains.first_motion]
        for _ in range(length - 1):
            joint.append(np.einsum("wx,wxv,vxy->vy", joint[-1], *chains.tables[2:]))
        labels = np.searchsorted(_DISTANCES, (np.arange(length) + 0.5) / length)
        return cls._counted([labels], np.array(joint), np.full(length, 0.9))

    @classmethod
    def _counted(cls, labels: Sequence[Integers], joint: Floats, activity: Floats) -> "Phases":
        steps = np.tile(_STEP_COUNTS, (PHASES, 1)) * np.sqrt(len(labels))
        for own in labels:
            np.add.at(steps, (own[:-1], np.minimum(np.diff(own), 2)), 1)
        members = np.eye(PHASES)[np.concatenate(labels)].T
        seen = members @ activity
        own = np.tensordot(members * activity, joint, 1) / (seen[:, None, None] + 0.1)
        beside = np.eye(PHASES, k=1) + np.eye(PHASES, k=-1)
        borrowing = np.eye(PHASES) + _NEIGHBOURS * beside + _EVERYWHERE
        occupancy = np.tensordot(borrowing, own, 1) + 1e-6
        return cls(
            occupancy / occupancy.sum(axis=(1, 2), keepdims=True),
            steps / steps.sum(axis=1, keepdims=True),
            (seen + 0.9) / (members.sum(axis=1) + 1),
        )


def _labels(take: Ticks) -> Integers:
    """(T,) the phase of each tick of a trimmed take."""
    ticks = np.arange(len(take))
    if held := take.held():
        stroke = held.start + np.arange(HOLD - STROKE + 1) * min(1, (held.stop - held.start) / 4)
        return np.searchsorted([held.start / 2, *stroke, held.stop], ticks, side="right")
    # Time alone would fail a quick operator, and path alone a distant one.
    steps = np.sqrt(np.minimum(take.speed, _FASTEST)) * take.activity + 1e-6
    return np.searchsorted(_DISTANCES, (np.cumsum(steps) - steps / 2) / steps.sum())
