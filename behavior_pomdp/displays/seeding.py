"""Starting values, from the bottom up: single ticks, then takes, then one coupled HMM a group."""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.displays.coupled import CoupledHMM, Priors, Senses, Sequences, most_probable
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.ticks import Ticks
from behavior_pomdp.displays.weighting import StatePrior

MOTION_STATES = 6
POSE_STATES = 4
FLOW_TRUST = 0.6
POSE_TRUST = 0.42
_FLOW_FLOOR = 0.002
_POSE_FLOOR = 0.01
"""Variances added to the data's, so that a feature which never varied is not held to one value."""
_STATE_SPREAD = 0.28
"""A state's expected covariance, as a share of that of all ticks."""
_PRIOR_TICKS = 8.0
"""α."""
_ISOTROPY = 0.2
"""Share of the data's variance that is spread evenly, to cover directions that they lack."""
_CODEBOOK = 24


def shared_parts(
    takes: Sequence[Ticks], flow_trust: float, pose_trust: float
) -> tuple[Senses, Priors]:
    """The broad Gaussians and the priors, which both follow the spread of all the ticks."""
    ticks = Ticks.joined(takes)
    broad, priors = [], []
    for points, floor in ((ticks.flow(), _FLOW_FLOOR), (ticks.pose, _POSE_FLOOR)):
        d, centre = points.shape[1], points.mean(axis=0)
        covariance = (points - centre).T @ (points - centre) / len(points)
        covariance = (1 - _ISOTROPY) * covariance + (
            _ISOTROPY * np.trace(covariance) / d + floor
        ) * np.eye(d)
        broad.append(Gaussians(centre[None], covariance[None]))
        # The mode of the inverse-Wishart is αΣ* / (α + d + 1).
        spread = _STATE_SPREAD * covariance * (_PRIOR_TICKS + d + 1) / _PRIOR_TICKS
        priors.append(StatePrior(centre, spread, _PRIOR_TICKS, 1.0, np.trace(covariance) / d))
    return Senses(broad[0], broad[1], flow_trust, pose_trust), Priors(*priors)


def k_means(points: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """(count, d) centres and each point's centre: the best of a few runs of Lloyd's algorithm."""
    best: tuple[float, Floats, Integers] | None = None
    for _ in range(3):
        centres = points[rng.choice(len(points), count, replace=len(points) < count)]
        for _ in range(12):
            distances = (centres**2).sum(axis=1) - 2 * points @ centres.T
            labels = distances.argmin(axis=1)
            members = np.eye(count)[labels]
            sizes = members.sum(axis=0)[:, None]
            centres = np.where(sizes > 0, members.T @ points / np.maximum(sizes, 1), centres)
        cost = distances.min(axis=1).sum()
        if best is None or cost < best[0]:
            best = cost, centres, labels
    assert best is not None
    return best[1], best[2]


def signatures(sequences: Sequences, rng: np.random.Generator) -> Floats:
    """(sequences, n) unit vectors: which states of one shared mixture each visits, and when."""
    ticks, senses, parts = sequences.ticks, sequences.senses, []
    for points, trust in ((ticks.flow(), senses.flow_trust), (ticks.pose, senses.pose_trust)):
        centres, _ = k_means(points, _CODEBOOK, rng)
        distances = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T
        distances += (centres**2).sum(axis=1)
        nearest = distances.min(axis=1, keepdims=True)
        states = np.exp((nearest - distances) / (0.5 * nearest.mean() + 1e-9))
        states /= states.sum(axis=1, keepdims=True)
        visits = []
        for start, end in zip(sequences.bounds[:-1], sequences.bounds[1:], strict=True):
            path = np.minimum(ticks.speed[start:end], 1.5) + 1e-3
            late = np.cumsum(path)
            late /= late[-1]
            visits.append(np.sqrt(np.stack([path * late, path * (1 - late)]) @ states[start:end]))
        flat = np.reshape(visits, (len(sequences), -1))
        parts.append(trust * flat / np.linalg.norm(flat, axis=1, keepdims=True))
    joined = np.hstack(parts)
    return np.asarray(joined / np.linalg.norm(joined, axis=1, keepdims=True))


def seeded_model(group: Sequences, priors: Priors, rng: np.random.Generator) -> CoupledHMM:
    """A coupled HMM whose states are clusters of the group's ticks, fitted by a few EM steps."""
    states, labels = [], []
    for points, count, prior in (
        (group.ticks.flow(), MOTION_STATES, priors.flow),
        (group.ticks.pose, POSE_STATES, priors.pose),
    ):
        centres, assigned = k_means(points, count, rng)
        mode = prior.spread * prior.strength / (prior.strength + points.shape[1] + 1)
        states.append(Gaussians(centres, np.tile(mode, (count, 1, 1))))
        labels.append(assigned)
    x, w = labels
    nw, nx = POSE_STATES, MOTION_STATES
    counts = Chains(
        np.zeros(nw), np.zeros((nw, nx)), np.zeros((nw, nx, nw)), np.zeros((nw, nx, nx))
    )
    first = group.bounds[:-1]
    later = np.setdiff1d(np.arange(len(x)), first)
    np.add.at(counts.first_pose, w[first], 1)
    np.add.at(counts.first_motion, (w[first], x[first]), 1)
    np.add.at(counts.next_pose, (w[later - 1], x[later - 1], w[later]), 1)
    np.add.at(counts.next_motion, (w[later], x[later - 1], x[later]), 1)
    flow, pose = states
    weights = np.ones(flow.means.shape[1]), np.ones(pose.means.shape[1])
    model = CoupledHMM(most_probable(counts), flow, pose, *weights)
    for _ in range(3):
        model = priors.em_step(model, group, np.ones(len(group)))
    return model
