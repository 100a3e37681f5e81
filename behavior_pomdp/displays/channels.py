"""What the states emit, channel by channel: the flow first, and then each block of features.

A state's likelihood is a product over its chain's channels. Each factor is a ratio to a broad
Gaussian, so a channel that is unknown in a tick gives 1 and drops out:

    ratio = (1 − ε) · (state / broad)^(trust · confidence) + ε
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.compiled import kernel
from behavior_pomdp.displays.gaussians import Gaussians, Moments, quadratic_terms
from behavior_pomdp.displays.ticks import Ticks

_TAIL_WIDTH, _TAIL_SHARE = 6.0, 0.05


@dataclass(frozen=True)
class Channel:
    """What all displays share about one channel."""

    broad: Gaussians
    """One state, which covers all movement."""
    trust: float
    """Exponent on the likelihood, below 1 as ticks and channels are far from independent."""
    dynamic: bool
    """Whether the dynamics chain X emits it, or else the configuration chain W."""
    outliers: float = 0.02
    """ε: share of ticks that come from the broad Gaussian. It bounds what one bad channel costs."""
    near_width: float = 1.0
    near_outliers: float = 0.02
    """The multiple of its covariance, and the ε, that a state has in a near miss."""

    @cached_property
    def baseline(self) -> Gaussians:
        """The broad Gaussian and its tail, without which a wild tick favours any wide state."""
        widths = np.array([1.0, _TAIL_WIDTH])[:, None, None]
        return Gaussians(np.repeat(self.broad.means, 2, axis=0), widths * self.broad.covariances)


@dataclass(frozen=True)
class Sequences:
    """Stretches of ticks laid end to end, with what can be worked out once for all displays."""

    ticks: Ticks
    bounds: Integers
    """(sequences + 1,) where each begins, and where the last ends."""
    channels: tuple[Channel, ...]

    @classmethod
    def of(cls, parts: Sequence[Ticks], channels: tuple[Channel, ...]) -> "Sequences":
        """Join `parts`, none of which is empty."""
        return cls(Ticks.joined(parts), np.cumsum([0, *map(len, parts)]), channels)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> Ticks:
        return self.ticks[self.bounds[index] : self.bounds[index + 1]]

    def chosen(self, indices: Integers) -> "Sequences":
        """Only these sequences."""
        return Sequences.of([self[i] for i in indices], self.channels)

    @cached_property
    def points(self) -> list[Floats]:
        """For each channel, (T, its size) the features; for the flow, its most probable value."""
        return [self.ticks.flow(), *self._blocks]

    @cached_property
    def trust(self) -> Floats:
        """(channels, T) trust · confidence."""
        known = np.vstack([np.ones(len(self.ticks)), self.ticks.confidence.T])
        return np.array([[channel.trust] for channel in self.channels]) * known

    def logs(self, index: int, states: Gaussians) -> Floats:
        """(T, states) log-likelihoods in one channel, up to a term that all states share."""
        if index:
            return states.log_density(self._terms[index - 1])
        return states.log_evidence(self.ticks.precision, self.ticks.information)

    def log_ratios(self, index: int, states: Gaussians) -> Floats:
        """(T, states) the log of the module's `ratio` in one channel."""
        logs, outliers = self.logs(index, states), self.channels[index].outliers
        total = np.zeros(logs.shape)
        add_log_ratios(total, logs, 0, self._baselines[index], self.trust[index], outliers)
        return total

    def by_chain(self, logs: Sequence[Floats]) -> tuple[Floats, Floats]:
        """Sum one (T, states) array a channel into (T, X) and (T, W)."""
        pairs = list(zip(self.channels, logs, strict=True))
        motion = sum(own for channel, own in pairs if channel.dynamic)
        pose = sum(own for channel, own in pairs if not channel.dynamic)
        return np.asarray(motion), np.asarray(pose)

    def moments(self, index: int, states: Gaussians, responsibilities: Floats) -> Moments:
        """The statistics of one channel under (T, states) responsibilities."""
        if index:
            return states.moments(self._terms[index - 1], responsibilities)
        ticks = self.ticks
        return states.posterior_moments(ticks.precision, ticks.information, responsibilities)

    @cached_property
    def _blocks(self) -> list[Floats]:
        ends = np.cumsum([0, *(channel.broad.means.shape[1] for channel in self.channels[1:])])
        return [self.ticks.values[:, a:b] for a, b in pairwise(ends)]

    @cached_property
    def _terms(self) -> list[Floats]:
        return [quadratic_terms(block.copy()) for block in self._blocks]

    @cached_property
    def _baselines(self) -> list[Floats]:
        return [self.logs(index, channel.baseline) for index, channel in enumerate(self.channels)]


@kernel
def add_log_ratios(
    total: Floats, logs: Floats, first: int, baseline: Floats, trust: Floats, outliers: float
) -> None:
    """Add log[(1 − ε)·(state / broad)^trust + ε] to the (T, states) `total`.

    The states are the columns of `logs` from `first`. The last two columns of `baseline` are the
    log-likelihoods of `Channel.baseline`, and `trust` is (T,).
    """
    for t in range(len(total)):
        body, tail = (
            baseline[t, -2] + np.log(1 - _TAIL_SHARE),
            baseline[t, -1] + np.log(_TAIL_SHARE),
        )
        broad = np.logaddexp(body, tail)
        for state in range(total.shape[1] if trust[t] else 0):
            power = trust[t] * (logs[t, first + state] - broad)
            if power > 30:
                total[t, state] += power + np.log(1 - outliers)
            else:
                total[t, state] += np.log((1 - outliers) * np.exp(power) + outliers)
