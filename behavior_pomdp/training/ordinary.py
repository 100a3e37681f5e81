"""The postures of ordinary movement, which every model of the body front end knows untaught."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.coupled import Priors
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.seeding import KINDS
from behavior_pomdp.displays.ticks import Pace, Ticks, ticks_of
from behavior_pomdp.training.generated.performance import perform
from behavior_pomdp.training.generated.poses import ORDINARY
from behavior_pomdp.vision.settings import VisionSettings

_TAKES = 10
_OWN_SHAPE = 0.25
_TYPICAL = 1.2
"""Squared Mahalanobis distance a feature, within which a gesture simply is that posture."""


def ordinary_postures(
    vision: VisionSettings, priors: Priors, gestures: Sequence[Sequences]
) -> tuple[Gaussians, ...]:
    """For each block, a Gaussian of each posture with either arm, but for those that are taught.

    `gestures` holds the takes of each action that is a command.
    """
    postures = _generated(vision)
    kept = np.ones(len(postures[0].means), bool)
    places = [i for i, block in enumerate(vision.blocks) if block.kind in ("elbow", "wrist")]
    for takes in gestures:
        held = [takes.chosen(np.array([n])) for n in range(len(takes))]
        squares = []
        for block in places:
            points = [
                np.median(t.points[block + 1][t.ticks.held() or slice(None)], 0) for t in held
            ]
            offsets = np.array(points)[:, None] - postures[block].means
            squares.append(
                np.einsum("nsi,sij,nsj->ns", offsets, postures[block].precisions, offsets)
            )
        # Each arm must match. The first two blocks are the left arm's.
        worse = np.maximum(squares[0] + squares[1], squares[2] + squares[3])
        typical = worse < _TYPICAL * sum(vision.blocks[block].size for block in places[:2])
        kept &= ~np.tile(typical.reshape(len(held), 2, -1).any(axis=1).mean(axis=0) > 0.25, 2)
    # A posture is as vague as a taught state, or it would win by its other arm, which only hangs.
    return tuple(
        Gaussians(
            own.means[kept], (1 - _OWN_SHAPE) * prior.mode + _OWN_SHAPE * own.covariances[kept]
        )
        for own, prior in zip(postures, priors.states[1:], strict=True)
    )


@lru_cache(maxsize=2)
def _held(vision: VisionSettings) -> list[Ticks]:
    """The ticks of each posture with the left arm leading, and then with the right."""
    rng, pace, held = np.random.default_rng(0), Pace(vision.body.period, 1.5), []
    for movement in ORDINARY.values():
        takes = [ticks_of(perform(movement, 0, vision, rng), pace) for _ in range(_TAKES)]
        held.append(Ticks.joined([take[take.held() or slice(None)] for take in takes if take]))
    return held + [ticks.mirrored(vision.mirror) for ticks in held]


@lru_cache(maxsize=2)
def _generated(vision: VisionSettings) -> tuple[Gaussians, ...]:
    held = _held(vision)
    ends, postures = np.cumsum([0, *(block.size for block in vision.blocks)]), []
    for index, block in enumerate(vision.blocks):
        points = [ticks.values[:, ends[index] : ends[index + 1]] for ticks in held]
        floor = KINDS[block.kind].floor * np.eye(block.size)
        covariances = [np.atleast_2d(np.cov(own.T)) + floor for own in points]
        postures.append(
            Gaussians(np.array([own.mean(axis=0) for own in points]), np.array(covariances))
        )
    return tuple(postures)
