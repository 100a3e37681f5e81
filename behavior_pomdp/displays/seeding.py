"""Starting values, from the bottom up: single ticks, then takes, then one coupled HMM a group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.displays.channels import Channel, Sequences
from behavior_pomdp.displays.coupled import CoupledHMM, Priors, most_probable
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.ticks import Ticks
from behavior_pomdp.displays.weighting import StatePrior
from behavior_pomdp.vision.settings import BODY, FLOW, Block

FLOW_TRUST = 0.6
POSE_TRUST = 0.42
STATES = {FLOW: (4, 6), BODY: (5, 3)}
"""How many states W and X have under each front end."""
_CODEBOOK = 24


class Kind(NamedTuple):
    """What is assumed of a kind of channel before any take is seen."""

    trust: float
    """As a multiple of its chain's trust."""
    floor: float
    """Variance added to the data's, so that a feature which never varied is not held to it."""
    spread: float = 0.4
    """A state's expected covariance, as a share of that of all ticks."""
    ticks: float = 30.0
    """α: how many ticks that expectation is worth."""
    isotropy: float = 0.2
    """Share of the data's variance that is spread evenly, to cover directions that they lack."""
    outliers: tuple[float, float] = (0.02, 0.02)
    """`Channel.outliers` and `Channel.near_outliers`."""
    near_width: float = 1.0


KINDS = {
    FLOW: Kind(1.0, 0.002, outliers=(0.15, 0.6)),
    "shape": Kind(1.0, 0.01, outliers=(0.02, 0.08)),
    "edges": Kind(0.25, 0.001),
    BODY: Kind(0.15, 0.002, outliers=(0.2, 0.2)),
    "elbow": Kind(0.35, 0.03, outliers=(0.02, 0.05), near_width=2.0),
    "wrist": Kind(0.65, 0.03, outliers=(0.02, 0.05), near_width=2.0),
    "hand": Kind(0.65, 0.02, outliers=(0.05, 0.08), near_width=2.0),
    "velocity": Kind(0.45, 0.05, outliers=(0.05, 0.08), near_width=2.0),
    "flutter": Kind(0.6, 0.05, outliers=(0.2, 0.2)),
}
"""The flow channel goes by its front end's name."""


def shared_parts(
    ticks: Ticks, front_end: str, layout: Sequence[Block], trusts: tuple[float, float]
) -> tuple[tuple[Channel, ...], Priors]:
    """The broad Gaussians and the priors, which follow the spread of all the ticks.

    `trusts` are those of the dynamics chain and of the configuration chain.
    """
    blocks = np.split(ticks.values, np.cumsum([block.size for block in layout])[:-1], axis=1)
    kinds = [(front_end, True), *((block.kind, block.dynamic) for block in layout)]
    known = [np.ones(len(ticks)), *ticks.confidence.T + 1e-6]
    channels, priors = [], []
    for (name, dynamic), points, weights in zip(kinds, [ticks.flow(), *blocks], known, strict=True):
        kind, d, centre = KINDS[name], points.shape[1], np.average(points, 0, weights)
        covariance = (points - centre).T * weights @ (points - centre) / weights.sum()
        even = kind.isotropy * np.trace(covariance) / d + kind.floor
        covariance = (1 - kind.isotropy) * covariance + even * np.eye(d)
        trust = kind.trust * trusts[not dynamic]
        channels.append(
            Channel(
                Gaussians(centre[None], covariance[None]),
                trust,
                dynamic,
                kind.outliers[0],
                kind.near_width,
                kind.outliers[1],
            )
        )
        # The mode of the inverse-Wishart is αΣ* / (α + d + 1).
        spread = kind.spread * covariance * (kind.ticks + d + 1) / kind.ticks
        priors.append(StatePrior(centre, spread, kind.ticks, 1.0, np.trace(covariance) / d))
    return tuple(channels), Priors(tuple(priors), STATES[front_end])


def k_means(points: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """At most `count` centres, and each point's centre."""
    # Imported here, as SciPy would slow the start of driving.
    from scipy.cluster.vq import kmeans, vq

    starts = points[rng.choice(len(points), count, replace=len(points) < count)]
    centres, _ = kmeans(points, starts, thresh=1e-3, check_finite=False)
    return centres, vq(points, centres, check_finite=False)[0]


def _standardised(sequences: Sequences, dynamic: bool) -> Floats:
    """(T, n) one chain's features, scaled so that distances follow the likelihood."""
    parts = [
        (points - channel.broad.means) * np.sqrt(trust / variance)[:, None]
        for channel, points, trust in zip(
            sequences.channels, sequences.points, sequences.trust, strict=True
        )
        if channel.dynamic == dynamic
        for variance in [np.trace(channel.broad.covariances[0]) / points.shape[1]]
    ]
    return np.hstack(parts)


def signatures(sequences: Sequences, rng: np.random.Generator) -> Floats:
    """(sequences, n) unit vectors: which states of one shared mixture each visits, and when."""
    ticks, parts = sequences.ticks, []
    for dynamic in (True, False):
        points = _standardised(sequences, dynamic)
        if not points.any():
            continue
        centres, _ = k_means(points, _CODEBOOK, rng)
        distances = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T
        distances += (centres**2).sum(axis=1)
        nearest = distances.min(axis=1, keepdims=True)
        states = np.exp((nearest - distances) / (0.5 * nearest.mean() + 1e-9))
        states /= states.sum(axis=1, keepdims=True)
        visits = []
        for start, end in zip(sequences.bounds[:-1], sequences.bounds[1:], strict=True):
            path = np.minimum(np.maximum(ticks.speed, 3 * ticks.lift)[start:end], 9) + 1e-2
            late = np.cumsum(path)
            late /= late[-1]
            visits.append(np.sqrt(np.stack([path * late, path * (1 - late)]) @ states[start:end]))
        flat = np.reshape(visits, (len(sequences), -1))
        trust = max(c.trust for c in sequences.channels if c.dynamic == dynamic)
        parts.append(trust * flat / np.linalg.norm(flat, axis=1, keepdims=True))
    joined = np.hstack(parts)
    return np.asarray(joined / np.linalg.norm(joined, axis=1, keepdims=True))


def seeded_model(group: Sequences, priors: Priors, rng: np.random.Generator) -> CoupledHMM:
    """A coupled HMM whose states are clusters of the group's ticks, fitted by a few EM steps."""
    nw, nx = priors.shape
    _, x = k_means(_standardised(group, True), nx, rng)
    _, w = k_means(_standardised(group, False), nw, rng)
    states = []
    for channel, prior, points, trust in zip(
        group.channels, priors.states, group.points, group.trust, strict=True
    ):
        members = (np.eye(nx)[x] if channel.dynamic else np.eye(nw)[w]).T * trust
        means = (members @ points + 1e-3 * prior.centre) / (members.sum(axis=1)[:, None] + 1e-3)
        states.append(Gaussians(means, np.tile(prior.mode, (len(means), 1, 1))))
    counts = Chains(
        np.zeros(nw), np.zeros((nw, nx)), np.zeros((nw, nx, nw)), np.zeros((nw, nx, nx))
    )
    first = group.bounds[:-1]
    later = np.setdiff1d(np.arange(len(x)), first)
    np.add.at(counts.first_pose, w[first], 1)
    np.add.at(counts.first_motion, (w[first], x[first]), 1)
    np.add.at(counts.next_pose, (w[later - 1], x[later - 1], w[later]), 1)
    np.add.at(counts.next_motion, (w[later], x[later - 1], x[later]), 1)
    weights = tuple(np.ones(len(prior.centre)) for prior in priors.states)
    model = CoupledHMM(most_probable(counts), tuple(states), weights)
    for _ in range(3):
        model = priors.em_step(model, group, np.ones(len(group)))
    return model
