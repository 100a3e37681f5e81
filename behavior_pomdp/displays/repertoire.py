"""Everything that was learned about how the displays look: P(video | display)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.channels import Channel, Sequences
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.phases import Phases
from behavior_pomdp.displays.ticks import Pace, Ticks


@dataclass(frozen=True)
class Variant:
    """One way of making a display: another form of the gesture, or the other hand."""

    display: int
    share: float
    """P(variant | display)."""
    model: CoupledHMM


@dataclass(frozen=True)
class Calibration:
    """Turns a whole clip's scores s into log probabilities: τ·s, less τ·δ for "no display"."""

    temper: float = 3.0
    """τ."""
    reluctance: float = 0.7
    """δ. The spotter must doubt every gesture, while a clip is far more likely to show one."""

    def logs(self, scores: Floats) -> Floats:
        """For (…, displays + 1) scores, whose last is that of no display."""
        return self.temper * (scores - self.reluctance * np.eye(scores.shape[-1])[-1])


@dataclass(frozen=True)
class Repertoire:
    """A mixture of coupled HMMs, with the units and broad Gaussians that it was learned under."""

    pace: Pace
    channels: tuple[Channel, ...]
    variants: tuple[Variant, ...]
    phases: tuple[Phases, ...]
    """One for each variant."""
    calibration: Calibration
    postures: tuple[Gaussians, ...] = ()
    """For each channel after the flow, one state for each posture of ordinary movement."""

    @property
    def posture_count(self) -> int:
        """How many postures there are."""
        return len(self.postures[0].means) if self.postures else 0

    @property
    def owners(self) -> Integers:
        """(variants,) the display of each."""
        return np.array([variant.display for variant in self.variants])

    def log_likelihoods(self, takes: Sequence[Ticks]) -> Floats:
        """(takes, displays) log P(take | display), up to a term that all displays share."""
        sequences = Sequences.of(takes, self.channels)
        columns = [variant.model.infer(sequences).log_likelihoods for variant in self.variants]
        return by_display(self.variants, np.column_stack(columns))

    def sample(self, display: int, length: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Generate (length, d) flow coefficients and (length, k) other features of one display."""
        own = [variant for variant in self.variants if variant.display == display]
        chosen = own[rng.choice(len(own), p=[variant.share for variant in own])]
        flow, pose = chosen.model.sample(self.channels, 1, length, rng)
        return flow[0], pose[0]


def by_display(variants: Sequence[Variant], log_likelihoods: Floats) -> Floats:
    """Sum (takes, variants) likelihoods, by their shares, into (takes, displays)."""
    totals = np.full((len(log_likelihoods), 1 + max(v.display for v in variants)), -np.inf)
    for variant, column in zip(variants, log_likelihoods.T, strict=True):
        own = totals[:, variant.display]
        np.logaddexp(own, column + np.log(variant.share), out=own)
    return totals
