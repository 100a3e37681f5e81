"""The third stage: filtering a belief over what each subject shows."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.displays.recognizer import Evidence, SubjectEvidence
from behavior_pomdp.displays.repertoire import Repertoire
from behavior_pomdp.displays.spotter import Spotter, Track


@dataclass(frozen=True)
class SubjectBelief:
    """What one subject is thought to be showing."""

    identity: int
    facing: bool
    probabilities: Floats
    """(displays + 1,) that each display is being shown. The last is that none is."""
    resemblances: Floats
    """(displays,) that the movement looks like it, but is not whole or not close enough."""
    onsets: Floats
    """(displays,) when each would have begun, s."""
    holding: Floats
    """(displays,) that each is still under way, and not ending or just over."""


@dataclass(frozen=True)
class Belief:
    """Everybody in view."""

    time: float
    """Stamp of the newest picture, s."""
    subjects: tuple[SubjectBelief, ...]
    context: int

    @property
    def probabilities(self) -> Floats:
        """Those of the subject who is likeliest to be showing anything; empty if nobody is seen."""
        own = (subject.probabilities for subject in self.subjects)
        return min(own, key=lambda chances: chances[-1], default=np.zeros(0))

    @property
    def operator_lost(self) -> bool:
        """Nobody is in view. Only the policy knows whether the operator is among those who are."""
        return not self.subjects


class BeliefUpdater:
    """Runs the spotter's forward filter for each subject, with the learned P(D′ | D, C, A)."""

    def __init__(self, repertoire: Repertoire, behaviour: Behaviour) -> None:
        self._spotter, self._behaviour = Spotter(repertoire), behaviour
        self._transitions = lru_cache(maxsize=8)(self._transitions_after)
        self.reset()

    def reset(self) -> None:
        """Forget the stream so far."""
        self._subjects: dict[int, tuple[Track, SubjectBelief]] = {}
        self._action: int | None = None

    def acted(self, action: str) -> None:
        """Note the robot's latest action, on which the next display may depend."""
        if action in self._behaviour.task.actions:
            self._action = self._behaviour.task.actions.index(action)

    def step(self, evidence: Evidence, context: int = 0) -> Belief:
        """Take in one picture's evidence."""
        self._subjects = {s.identity: self._filtered(s, context) for s in evidence.subjects}
        return Belief(evidence.time, tuple(own for _, own in self._subjects.values()), context)

    def _filtered(self, subject: SubjectEvidence, context: int) -> tuple[Track, SubjectBelief]:
        known = None if subject.cut else self._subjects.get(subject.identity)
        if known and not len(subject.times) and known[1].facing == subject.facing:
            return known
        spotter = self._spotter
        track = known[0] if known else Track(spotter)
        for time, logs in zip(subject.times, subject.log_likelihoods, strict=True):
            track.step(self._transitions(context, self._action), float(time), logs)
        showing = track.belief @ spotter.showing
        chances = np.append(showing, max(1 - showing.sum(), 0))
        resemblances = track.belief @ spotter.resembling
        return track, SubjectBelief(
            subject.identity,
            subject.facing,
            chances,
            resemblances,
            track.onsets(),
            track.belief @ spotter.holding,
        )

    def _transitions_after(self, context: int, action: int | None) -> tuple[Floats, Floats]:
        return self._spotter.transitions(self._behaviour.following(context, action))
