"""How a gesture unfolds: a left-to-right chain of phases, each a mixture of the HMM's states.

Two phases of onset lead to three of the stroke. With the first of three phases of the hold the
gesture has been shown, and after them comes the end. A lifted hand is in the stroke once it has
arrived. Any other movement is divided by the distance that it has covered.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.displays.ticks import Ticks

STROKE, HOLD, END, PHASES = 2, 5, 8, 9
"""The first phase of each part after the onset, and their number."""
PHASE_TABLES = ("occupancy", "steps", "activity")
_SHOWN_SHARE, _SHOWN_TICKS = 0.45, 8
"""A movement is shown after this share of its distance, or after so many ticks if that is less."""
_END_SHARE = 0.9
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
    def expected(cls, chains: Chains, moving: int, pause: int) -> "Phases":
        """Those that the chains alone lead one to expect of so many ticks of movement and of rest.

        Where the rest comes is unknown, so any phase from the last of the stroke on may hold it.
        """
        joint = [chains.first_pose[:, None] * chains.first_motion]
        for _ in range(moving - 1):
            joint.append(np.einsum("wx,wxv,vxy->vy", joint[-1], *chains.tables[2:]))
        labels = _by_distance(np.ones(moving))
        stretch = np.where((labels >= HOLD - 1) & (labels < END), 1 + 2 * pause / moving, 1)
        ticks = np.repeat(
            np.arange(moving), np.diff(np.round(np.cumsum([0, *stretch]))).astype(int)
        )
        return cls._counted([labels[ticks]], np.array(joint)[ticks], 0.9 / stretch[ticks])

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
        stroke = held.start + np.arange(HOLD - STROKE) * min(1, (held.stop - held.start) / 4)
        hold = np.linspace(2 * stroke[-1] - stroke[-2], held.stop, END - HOLD + 1)
        return np.searchsorted([held.start / 2, *stroke, *hold], ticks, side="right")
    # Time alone would fail a quick operator, and path alone a distant one.
    return _by_distance(np.sqrt(np.minimum(take.speed, _FASTEST)) * take.activity + 1e-6)


def _by_distance(steps: Floats) -> Integers:
    shown = min(_SHOWN_SHARE, _SHOWN_TICKS / len(steps))
    bounds = [*np.arange(1, HOLD) * shown / HOLD, *np.linspace(shown, _END_SHARE, END - HOLD + 1)]
    return np.searchsorted(bounds, (np.cumsum(steps) - steps / 2) / steps.sum())
