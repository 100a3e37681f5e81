"""Everything that was learned about how the displays look: P(video | display)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.coupled import CoupledHMM, Senses, Sequences
from behavior_pomdp.displays.ticks import Pace, Ticks

_FASTEST = 4.0
"""Multiple of the usual speed beyond which a tick adds no more to a path."""


@dataclass(frozen=True)
class Variant:
    """One way of making a display. A merge of two unlike gestures leaves a display with two."""

    display: int
    share: float
    """P(variant | display)."""
    model: CoupledHMM


@dataclass(frozen=True)
class Course:
    """How a variant usually runs, which tells a whole gesture from a piece of one."""

    paths: Floats
    """(X,) distance covered in each state and its kin, in ticks at the usual speed."""
    length: float
    """Distance covered in all."""
    pause: float
    """Longest rest within it, s."""
    ticks: float
    """Ticks of movement."""
    duration: float
    """s that its longer takes last."""
    log_size: float
    """Mean over the distance, in its smaller takes."""

    @classmethod
    def of(cls, model: CoupledHMM, takes: Sequences, pace: Pace) -> "Course":
        """Measure the course on the variant's own takes."""
        posterior = model.infer(takes, np.ones(len(takes)))
        moving, starts = takes.ticks.moving, takes.bounds[:-1]
        steps = np.array([*map(distance, takes.ticks.speed)]) * moving
        paths = np.add.reduceat(posterior.motion * steps[:, None], starts) @ kinship(model)
        lengths = np.add.reduceat(steps, starts)
        sizes = np.add.reduceat(steps * takes.ticks.log_size, starts) / (lengths + 1e-9)
        pauses = [
            np.diff(np.flatnonzero(takes[n].moving)).max(initial=1) for n in range(len(takes))
        ]
        return cls(
            paths=np.quantile(paths, 0.3, axis=0),
            length=float(np.quantile(lengths, 0.3)),
            pause=float(np.quantile(pauses, 0.9) - 1) * pace.tick,
            duration=float(np.quantile(np.diff(takes.bounds), 0.9)) * pace.tick,
            ticks=float(np.median(np.add.reduceat(moving, starts, dtype=float))),
            log_size=float(np.quantile(sizes, 0.2)),
        )


@dataclass(frozen=True)
class Repertoire:
    """A mixture of coupled HMMs, with the units and broad Gaussians that it was learned under."""

    pace: Pace
    senses: Senses
    variants: tuple[Variant, ...]
    courses: tuple[Course, ...]
    """One for each variant."""

    @property
    def owners(self) -> Integers:
        """(variants,) the display of each."""
        return np.array([variant.display for variant in self.variants])

    def log_likelihoods(self, takes: Sequence[Ticks]) -> Floats:
        """(takes, displays) log P(take | display), up to a term that all displays share."""
        sequences = Sequences.of(takes, self.senses)
        columns = [variant.model.infer(sequences).log_likelihoods for variant in self.variants]
        return by_display(self.variants, np.column_stack(columns))

    def sample(self, display: int, length: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Generate (length, d) flow coefficients and (length, k) poses of one display."""
        own = [variant for variant in self.variants if variant.display == display]
        chosen = own[rng.choice(len(own), p=[variant.share for variant in own])]
        flow, pose = chosen.model.sample(1, length, rng)
        return flow[0], pose[0]


def distance(speed: float) -> float:
    """How far a tick takes a gesture: the geometric mean of its time and its path.

    Time alone would fail a quick operator, and path alone a distant one.
    """
    return sqrt(min(speed, _FASTEST))


def kinship(model: CoupledHMM) -> Floats:
    """(X, X) from 0 to 1: how nearly two states' mean flow fields point the same way.

    States may be phases of a gesture, or one phase in several styles. Kin stand in for each other.
    """
    means = model.flow.means
    directions = means / (np.linalg.norm(means, axis=1, keepdims=True) + 1e-9)
    return np.asarray(np.maximum(directions @ directions.T, 0))


def by_display(variants: Sequence[Variant], log_likelihoods: Floats) -> Floats:
    """Sum (takes, variants) likelihoods, by their shares, into (takes, displays)."""
    totals = np.full((len(log_likelihoods), 1 + max(v.display for v in variants)), -np.inf)
    for variant, column in zip(variants, log_likelihoods.T, strict=True):
        own = totals[:, variant.display]
        np.logaddexp(own, column + np.log(variant.share), out=own)
    return totals
