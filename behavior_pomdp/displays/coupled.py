"""One way of making a display: a coupled HMM over flow and pose, and its EM step."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.compiled import kernel
from behavior_pomdp.displays.chains import Chains, Posterior, forward_backward
from behavior_pomdp.displays.gaussians import Gaussians, quadratic_terms
from behavior_pomdp.displays.ticks import Ticks
from behavior_pomdp.displays.weighting import StatePrior

_OUTLIERS = 0.02
"""ε: share of ticks that come from the broad Gaussian. It bounds what one bad tick costs."""
_PSEUDO_COUNT = 0.1
_STAY_COUNT = 1.0


@dataclass(frozen=True)
class Senses:
    """What all displays share: a broad Gaussian for each chain, and how far each is trusted."""

    flow: Gaussians
    """One state, which covers all movement. Every likelihood is a ratio to it."""
    pose: Gaussians
    flow_trust: float
    """Exponent on the likelihood, below 1 as neighbouring ticks are far from independent."""
    pose_trust: float


@dataclass(frozen=True)
class Sequences:
    """Stretches of ticks laid end to end, with what can be worked out once for all displays."""

    ticks: Ticks
    bounds: Integers
    """(sequences + 1,) where each begins, and where the last ends."""
    senses: Senses

    @classmethod
    def of(cls, parts: Sequence[Ticks], senses: Senses) -> "Sequences":
        """Join `parts`, none of which is empty."""
        return cls(Ticks.joined(parts), np.cumsum([0, *map(len, parts)]), senses)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> Ticks:
        return self.ticks[self.bounds[index] : self.bounds[index + 1]]

    def chosen(self, indices: Integers) -> "Sequences":
        """Only these sequences."""
        return Sequences.of([self[i] for i in indices], self.senses)

    @cached_property
    def pose_terms(self) -> Floats:
        """`quadratic_terms` of the poses."""
        return quadratic_terms(self.ticks.pose)

    @cached_property
    def _broad(self) -> tuple[Floats, Floats]:
        return self._logs(self.senses.flow, self.senses.pose)

    def _logs(self, flow: Gaussians, pose: Gaussians) -> tuple[Floats, Floats]:
        evidence = flow.log_evidence(self.ticks.precision, self.ticks.information)
        return evidence, pose.log_density(self.pose_terms)

    def log_ratios(self, flow: Gaussians, pose: Gaussians) -> tuple[Floats, Floats]:
        """(T, X) and (T, W): `robust_ratios` in each chain."""
        motion, poses = self._logs(flow, pose)
        return (
            robust_ratios(motion, self._broad[0][:, 0], self.senses.flow_trust),
            robust_ratios(poses, self._broad[1][:, 0], self.senses.pose_trust),
        )


@kernel
def robust_ratios(logs: Floats, broad: Floats, trust: float) -> Floats:
    """log[(1 − ε)·(state / broad)^trust + ε], from (T, states) and (T,) log-likelihoods."""
    out = np.empty(logs.shape)
    for t in range(logs.shape[0]):
        for state in range(logs.shape[1]):
            inlier = trust * (logs[t, state] - broad[t]) + np.log(1 - _OUTLIERS)
            larger = max(inlier, np.log(_OUTLIERS))
            out[t, state] = larger + np.log1p(np.exp(inlier + np.log(_OUTLIERS) - 2 * larger))
    return out


@dataclass(frozen=True)
class CoupledHMM:
    """X emits flow and W emits pose."""

    chains: Chains
    flow: Gaussians
    pose: Gaussians
    flow_weights: Floats
    """(d,) τ²: how far the states' means differ along each feature."""
    pose_weights: Floats
    """(k,)."""

    def infer(self, sequences: Sequences, weights: Floats | None = None) -> Posterior:
        """Forward-backward; without `weights`, the likelihoods alone."""
        weights = np.zeros(len(sequences)) if weights is None else weights
        ratios = sequences.log_ratios(self.flow, self.pose)
        return forward_backward(self.chains, *ratios, sequences.bounds, weights)

    def sample(self, count: int, length: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Generate (count, length, d) flow coefficients and (count, length, k) poses."""

        def draw(rows: Floats) -> Integers:
            return np.asarray(rng.multinomial(1, rows).argmax(axis=1))

        def emitted(gaussians: Gaussians, states: Integers) -> Floats:
            means = gaussians.means[states]
            roots = np.linalg.cholesky(gaussians.covariances)[states]
            return means + (roots @ rng.standard_normal((*means.shape, 1)))[..., 0]

        poses = [draw(np.tile(self.chains.first_pose, (count, 1)))]
        motions = [draw(self.chains.first_motion[poses[0]])]
        for _ in range(length - 1):
            poses.append(draw(self.chains.next_pose[poses[-1], motions[-1]]))
            motions.append(draw(self.chains.next_motion[poses[-1], motions[-1]]))
        return emitted(self.flow, np.transpose(motions)), emitted(self.pose, np.transpose(poses))


@dataclass(frozen=True)
class Priors:
    """The priors on a coupled HMM's parameters, and the M-step under them."""

    flow: StatePrior
    pose: StatePrior

    def log_density(self, model: CoupledHMM) -> float:
        """Up to a constant."""
        pairs = zip(_pseudo_counts(model.chains).tables, model.chains.tables, strict=True)
        return (
            sum(float((counts * np.log(table)).sum()) for counts, table in pairs)
            + self.flow.log_density(model.flow, model.flow_weights)
            + self.pose.log_density(model.pose, model.pose_weights)
        )

    def em_step(self, model: CoupledHMM, sequences: Sequences, weights: Floats) -> CoupledHMM:
        """Raise Σ_n weights[n] · log P(sequence n) + log prior."""
        motion, pose = sequences.log_ratios(model.flow, model.pose)
        posterior = forward_backward(model.chains, motion, pose, sequences.bounds, weights)
        # A tick teaches a state only as far as it is no outlier, and as far as it is trusted.
        motion = posterior.motion * (1 - _OUTLIERS * np.exp(-motion)) * sequences.senses.flow_trust
        pose = posterior.pose * (1 - _OUTLIERS * np.exp(-pose)) * sequences.senses.pose_trust
        ticks = sequences.ticks
        flow_seen = model.flow.posterior_moments(ticks.precision, ticks.information, motion)
        pose_seen = model.pose.moments(sequences.pose_terms, pose)
        flow, flow_weights = self.flow.updated(model.flow, model.flow_weights, flow_seen)
        poses, pose_weights = self.pose.updated(model.pose, model.pose_weights, pose_seen)
        return CoupledHMM(most_probable(posterior.counts), flow, poses, flow_weights, pose_weights)


def most_probable(counts: Chains) -> Chains:
    """The tables of greatest posterior density, given counts of starts and transitions."""
    pairs = zip(counts.tables, _pseudo_counts(counts).tables, strict=True)
    totals = [seen + prior for seen, prior in pairs]
    return Chains(*(table / table.sum(axis=-1, keepdims=True) for table in totals))


def _pseudo_counts(like: Chains) -> Chains:
    """Dirichlet parameters less 1. They allow every transition, and favour staying."""
    poses, motions = like.first_motion.shape
    counts = Chains(*(np.full_like(table, _PSEUDO_COUNT) for table in like.tables))
    counts.next_pose[...] += _STAY_COUNT * np.eye(poses)[:, None, :]
    counts.next_motion[...] += _STAY_COUNT * np.eye(motions)
    return counts
