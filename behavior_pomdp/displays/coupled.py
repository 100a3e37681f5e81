"""One way of making a display: a coupled HMM over flow and pose, and its EM step."""

from dataclasses import dataclass, replace

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.chains import Chains, Posterior, forward_backward
from behavior_pomdp.displays.channels import Channel, Sequences
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.weighting import StatePrior
from behavior_pomdp.vision.settings import Mirror

_PSEUDO_COUNT = 0.1
_STAY_COUNT = 1.0


@dataclass(frozen=True)
class CoupledHMM:
    """X emits the dynamic channels, and W the others."""

    chains: Chains
    states: tuple[Gaussians, ...]
    """For each channel, one Gaussian for each state of its chain."""
    weights: tuple[Floats, ...]
    """For each channel, τ²: how far the states' means differ along each feature."""

    @property
    def flow(self) -> Gaussians:
        """The states of the first channel."""
        return self.states[0]

    def infer(self, sequences: Sequences, weights: Floats | None = None) -> Posterior:
        """Forward-backward; without `weights`, the likelihoods alone."""
        weights = np.zeros(len(sequences)) if weights is None else weights
        ratios = sequences.by_chain([sequences.log_ratios(*own) for own in enumerate(self.states)])
        return forward_backward(self.chains, *ratios, sequences.bounds, weights)

    def mirrored(self, mirror: Mirror) -> "CoupledHMM":
        """The model of the mirror image."""
        ends = np.cumsum([len(weights) for weights in self.weights[1:-1]], dtype=int)
        sources = [0, *(1 + mirror.blocks)]
        orders = [np.arange(len(mirror.flow_signs))]
        orders += [own - own.min() for own in np.split(mirror.order, ends)]
        signs = [mirror.flow_signs, *np.split(mirror.signs, ends)]
        states, weights = [], []
        for source, order, sign in zip(sources, orders, signs, strict=True):
            old = self.states[source]
            covariances = old.covariances[:, order][:, :, order] * np.outer(sign, sign)
            states.append(Gaussians(old.means[:, order] * sign, covariances))
            weights.append(self.weights[source][order])
        return replace(self, states=tuple(states), weights=tuple(weights))

    def sample(
        self, channels: tuple[Channel, ...], count: int, length: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Generate (count, length, d) flow coefficients and (count, length, k) other features."""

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
        flow, *blocks = (
            emitted(states, np.transpose(motions if channel.dynamic else poses))
            for channel, states in zip(channels, self.states, strict=True)
        )
        return flow, np.concatenate(blocks, axis=2)


@dataclass(frozen=True)
class Priors:
    """The priors on a coupled HMM's parameters, and the M-step under them."""

    states: tuple[StatePrior, ...]
    """For each channel."""
    shape: tuple[int, int]
    """How many states W and X have."""

    def log_density(self, model: CoupledHMM) -> float:
        """Up to a constant."""
        pairs = zip(_pseudo_counts(model.chains).tables, model.chains.tables, strict=True)
        own = zip(self.states, model.states, model.weights, strict=True)
        return sum(float((counts * np.log(table)).sum()) for counts, table in pairs) + sum(
            prior.log_density(states, weights) for prior, states, weights in own
        )

    def em_step(self, model: CoupledHMM, sequences: Sequences, weights: Floats) -> CoupledHMM:
        """Raise Σ_n weights[n] · log P(sequence n) + log prior."""
        ratios = [sequences.log_ratios(*own) for own in enumerate(model.states)]
        logs = sequences.by_chain(ratios)
        posterior = forward_backward(model.chains, *logs, sequences.bounds, weights)
        updated = []
        for index, channel in enumerate(sequences.channels):
            # A tick teaches a state only as far as it is no outlier, and as far as it is trusted.
            shares = (1 - channel.outliers * np.exp(-ratios[index])) * sequences.trust[
                index, :, None
            ]
            shares *= posterior.motion if channel.dynamic else posterior.pose
            states = model.states[index]
            seen = sequences.moments(index, states, shares)
            updated.append(self.states[index].updated(states, model.weights[index], seen))
        return CoupledHMM(most_probable(posterior.counts), *zip(*updated, strict=True))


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
