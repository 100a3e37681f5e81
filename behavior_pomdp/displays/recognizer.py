"""The second stage: from each subject's features to the likelihoods of the spotter's states."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.emissions import Emissions
from behavior_pomdp.displays.repertoire import Repertoire
from behavior_pomdp.displays.ticks import Resampler, Ticks
from behavior_pomdp.vision.features import Features, Scene

_LONGEST_GAP = 1.0
"""s between two measurements, beyond which no gesture spans them."""


@dataclass(frozen=True)
class SubjectEvidence:
    """The ticks that one subject has completed since the last picture, which may be none."""

    identity: int
    facing: bool
    cut: bool
    """They do not follow from the ticks before."""
    times: Floats
    """(ticks,) when each began, s."""
    log_likelihoods: Floats
    """(ticks, columns) of `Emissions`."""


@dataclass(frozen=True)
class Evidence:
    """What one picture adds, for everybody in view."""

    time: float
    """Stamp of the picture, s."""
    subjects: tuple[SubjectEvidence, ...]


class Recognizer:
    """Resamples and scores each subject apart."""

    def __init__(self, repertoire: Repertoire) -> None:
        self._pace, self._emissions = repertoire.pace, Emissions(repertoire)
        self.reset()

    def reset(self) -> None:
        """Forget the stream so far."""
        self._subjects: dict[int, tuple[float, Resampler]] = {}

    def step(self, scene: Scene) -> Evidence:
        """Take in one picture's features."""
        known, self._subjects = self._subjects, {}
        subjects = (self._scored(f, known.get(f.identity)) for f in scene.subjects)
        return Evidence(scene.time, tuple(subjects))

    def _scored(self, features: Features, known: tuple[float, Resampler] | None) -> SubjectEvidence:
        before, resampler = known or (-np.inf, Resampler(self._pace))
        self._subjects[features.identity] = features.time, resampler
        cut, ticks = False, None
        if features.time != before:
            cut = not (features.interval and 0 < features.time - before < _LONGEST_GAP)
            done = resampler.step(features)
            ticks = Ticks.joined(done) if done else None
        scored = (ticks.time, self._emissions(ticks)) if ticks else (np.zeros(0), np.zeros(0))
        return SubjectEvidence(features.identity, features.facing, cut, *scored)
