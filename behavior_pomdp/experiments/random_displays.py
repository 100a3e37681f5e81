"""The random coupled HMMs of section 5.3.1, and feature sequences drawn from them."""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.factors import normalised
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.displays.channels import Channel, Sequences
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.ticks import Ticks
from behavior_pomdp.vision.settings import Block

FRAMES = 20
_STATES = 2
_FEATURES = 4
_UNIT = 10.0
"""The paper's deviation. Features are divided by it, to be of the size of measured ones."""
_EXACT = 1e4
"""The precision of a flow that is given and not measured."""
_BROAD = Gaussians(np.zeros((1, _FEATURES)), 2 * np.eye(_FEATURES)[None])
BLOCKS = (Block("shape", _FEATURES),)
CHANNELS = Channel(_BROAD, 1.0, dynamic=True), Channel(_BROAD, 1.0, dynamic=False)


def random_display(spread: float, rng: np.random.Generator) -> CoupledHMM:
    """A display whose feature weights τ² are drawn up to `spread`, the paper's R_f."""
    weights = rng.uniform(0, spread, (2, _FEATURES)) / _UNIT**2
    flow, pose = (
        Gaussians(
            rng.normal(0, np.sqrt(variances), (_STATES, _FEATURES)),
            rng.normal(1, 1 / _UNIT, (_STATES, _FEATURES, 1)) ** 2 * np.eye(_FEATURES),
        )
        for variances in weights
    )
    stay, cube = 30 * np.eye(_STATES), (_STATES,) * 3
    chains = Chains(
        normalised(rng.random(_STATES)),
        normalised(rng.random((_STATES, _STATES))),
        normalised(rng.random(cube) + stay[:, None]),
        normalised(rng.random(cube) + stay),
    )
    return CoupledHMM(chains, (flow, pose), tuple(weights))


def sampled_ticks(
    models: Sequence[CoupledHMM], displays: Integers, rng: np.random.Generator
) -> Ticks:
    """One sequence of FRAMES ticks for each of the (n,) displays, laid end to end."""
    flow, pose = np.empty((2, len(displays), FRAMES, _FEATURES))
    for display, model in enumerate(models):
        own = displays == display
        flow[own], pose[own] = model.sample(CHANNELS, int(own.sum()), FRAMES, rng)
    count = len(displays) * FRAMES
    precision = np.tile(_EXACT * np.eye(_FEATURES), (count, 1, 1))
    information = _EXACT * flow.reshape(count, -1)
    values, known = pose.reshape(count, -1), np.ones((count, 1))
    speed, lift, facing, time = np.repeat([[6.0], [0.0], [1.0], [0.0]], count, axis=1)
    return Ticks(precision, information, values, known, speed, lift, facing, time)


def as_sequences(ticks: Ticks, channels: tuple[Channel, ...] = CHANNELS) -> Sequences:
    """Cut ticks into sequences of FRAMES."""
    return Sequences(ticks, np.arange(0, len(ticks) + 1, FRAMES), channels)


def log_likelihoods(models: Sequence[CoupledHMM], sequences: Sequences) -> Floats:
    """(sequences, models)."""
    return np.column_stack([model.infer(sequences).log_likelihoods for model in models])
