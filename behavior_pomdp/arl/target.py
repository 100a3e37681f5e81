"""The target pose: where a person would be now, from their partner's moves and the start alone.

A player that is fed its own steps piles up their errors. The target never sees the avatar's moves,
so it is as good in a closed loop as on recordings, and the avatar is pulled towards it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arl.channels import Channels, View, partner_of
from behavior_pomdp.arrays import Floats

LAGS = np.array([0, 2, 6, 15])
"""Steps back at which the partner is looked at."""

_LAG_WEIGHTS = np.array([[2.0], [1.0], [0.5]])
_ONSET_STEPS = 6.0
_AGE_WEIGHT = 2.0
_NOVEL_PULL = 0.2
"""The least pull where the partner does something wholly new, and the target is the stance."""


@dataclass(frozen=True)
class Cues:
    """What is known at n moments, in standard units. Only the partner's `recent` counts."""

    start: Floats
    """(n, c) both people when the partner arrived."""
    recent: Floats
    """(n, 4, c) the frames `LAGS` steps ago."""
    ages: Floats
    """(n,) steps since the start."""


@dataclass(frozen=True)
class Encoder:
    """Turns cues into the regression's input z, and the stance that its answer is added to."""

    channels: Channels
    person: str
    mirror: bool
    """Whether scenes are mirrored so that a starts on the left."""
    retention: float
    """The share of the start that is still remembered a step later."""
    rest: Floats
    """(c,) the usual frame, which takes the start's place as that fades."""
    bounds: Floats
    """(2, c) the least and the greatest value in training."""

    def encode(self, cues: Cues) -> tuple[Floats, Floats, Floats]:
        """(n, d) z, the person's (n, k) stance, and the (n, k) factors on the regression."""
        channels = self.channels
        own, other = channels.of(self.person), channels.of(partner_of(self.person))
        frames, signs = self._view.turn(np.concatenate([cues.start[:, None], cues.recent], axis=1))
        frames[:, 0] += (1 - self.retention ** cues.ages[:, None]) * (self.rest - frames[:, 0])
        stance, onset = frames[:, 0, own], -np.expm1(-cues.ages[:, None] / _ONSET_STEPS)
        frames[:, 1:, own] = stance[:, None]
        poses = frames @ channels.from_head
        moves = (poses[:, 1:2, other] - poses[:, 2:, other]) * _LAG_WEIGHTS
        # Somebody who stands where nobody did in training is not doing anything new.
        heads = channels.heads
        poses[:, :, heads] = np.clip(poses[:, :, heads], *self.bounds[:, heads])
        parts = [
            poses[:, 1],
            (poses[:, 1] - poses[:, 0])[:, other],
            moves.reshape(len(moves), -1),
            poses[:, :2] @ channels.apart,
            _AGE_WEIGHT * onset,
        ]
        return np.concatenate(parts, axis=1), stance * signs[:, own], onset * signs[:, own]

    @cached_property
    def _view(self) -> View:
        return self.channels.views(("mirror",) if self.mirror else ())[0]


def kernel(z: Floats, centres: Floats, width: float) -> Floats:
    """(n, m) exp(−|z − centre| / width)."""
    squares = (z**2).sum(axis=1)[:, None] + np.einsum("md,md->m", centres, centres)
    squares -= 2 * z @ centres.T
    return np.exp(np.sqrt(np.maximum(squares, 0)) / -width)


@dataclass(frozen=True)
class Target:
    """pose = stance + (1 − novelty) · onset · Σ_m k(z, centre_m) weights_m: kernel ridge."""

    encoder: Encoder
    centres: Floats
    """(m, d) inputs from training."""
    width: float
    weights: Floats
    """(m, k)."""
    radius: float
    """Nearly all held-out inputs were this near to a centre. At twice as far, novelty is 1."""
    pull: float = 0.0
    """The share of the way to the target that the avatar goes after each of its own steps."""

    def predict(self, cues: Cues) -> tuple[Floats, Floats]:
        """(n, k) poses, and (n, 1) how unlike all training the cues are, from 0 to 1."""
        z, stance, factors = self.encoder.encode(cues)
        similarities = kernel(z, self.centres, self.width)
        nearest = -self.width * np.log(similarities.max(axis=1, keepdims=True) + 1e-30)
        novelty = np.clip(nearest / self.radius - 1, 0, 1)
        return stance + (1 - novelty) * factors * (similarities @ self.weights), novelty

    def steer(self, poses: Floats, steps: Floats, cues: Cues) -> Floats:
        """The avatar's next (n, k) poses: the player's steps, as far as trusted, then the pull."""
        targets, novelty = self.predict(cues)
        poses = poses + (1 - novelty) * steps
        return poses + np.maximum(self.pull, _NOVEL_PULL * novelty) * (targets - poses)
