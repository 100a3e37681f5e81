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

OUTLIERS = 0.02
"""ε: share of ticks that come from the broad Gaussian. It bounds what one bad channel costs."""


@dataclass(frozen=True)
class Channel:
    """What all displays share about one channel."""

    broad: Gaussians
    """One state, which covers all movement."""
    trust: float
    """Exponent on the likelihood, below 1 as ticks and channels are far from independent."""
    dynamic: bool
    """Whether the dynamics chain X emits it, or else the configuration chain W."""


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

    def log_gains(self, index: int, states: Gaussians) -> Floats:
        """(T, states) log(state / broad) in one channel."""
        return self._logs(index, states) - self._broad[index]

    def log_ratios(self, index: int, states: Gaussians) -> Floats:
        """(T, states) the log of the module's `ratio` in one channel."""
        return robust_ratios(self.log_gains(index, states), self.trust[index], OUTLIERS)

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
        return [quadratic_terms(np.ascontiguousarray(block)) for block in self._blocks]

    @cached_property
    def _broad(self) -> list[Floats]:
        return [self._logs(index, channel.broad) for index, channel in enumerate(self.channels)]

    def _logs(self, index: int, states: Gaussians) -> Floats:
        if index:
            return states.log_density(self._terms[index - 1])
        return states.log_evidence(self.ticks.precision, self.ticks.information)


@kernel
def robust_ratios(gains: Floats, trust: Floats, outliers: float) -> Floats:
    """log[(1 − ε)·exp(trust · gain) + ε], for (T, states) gains and (T,) trust."""
    out = np.zeros(gains.shape)
    for t in range(gains.shape[0]):
        for state in range(gains.shape[1] if trust[t] else 0):
            power = trust[t] * gains[t, state]
            if power > 30:
                out[t, state] = power + np.log(1 - outliers)
            else:
                out[t, state] = np.log((1 - outliers) * np.exp(power) + outliers)
    return out
