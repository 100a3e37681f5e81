"""The second stage: finding gestures in a stream, with no boundaries given.

Each gesture's best path is scored against a background, tick by tick. The background is the best
of: movement in general, any taught state out of its order, what was taught as `none`, and the
rest of the gesture that was just found. A path counts as a gesture as far as it has covered
that gesture's course. For the rest it counts against its rivals, so the robot waits.
"""

import numpy as np

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.displays.coupled import robust_ratios
from behavior_pomdp.displays.evidence import Evidence
from behavior_pomdp.displays.gaussians import Gaussians, quadratic_terms
from behavior_pomdp.displays.paths import SCORE, Paths
from behavior_pomdp.displays.repertoire import Repertoire, distance, kinship
from behavior_pomdp.displays.ticks import Metronome, Ticks
from behavior_pomdp.vision.features import Features

NO_EVIDENCE = -50.0
"""Log odds of a display for which nothing speaks."""
_ENTRY = -7.0
"""Log prior odds that a gesture begins at a given tick."""
_GENERAL = 0.3
"""What movement in general earns over the broad Gaussians, nats a tick."""
_OUT_OF_ORDER = 4.6
"""What the background pays, nats a tick, to use a gesture's states."""
_UNTAUGHT = 2.0
"""What it pays to use the states of `none`."""
_SURE = 0.75
"""Share of the usual speed under which a tick's evidence fades, so that swaying adds up to none."""
_ENOUGH = 0.8
"""Share of its usual distance from which a state counts as covered."""
_LEAST_PROGRESS = 0.4
_DOUBT_MOVING = 5.3
_DOUBT_ENDED = 1.0
"""Nats for each tick that is missing from the course, while movement goes on and once it ends."""
_MOST_TICKS = 40
"""A longer course is the same movement repeated, and doubt grows no further."""
_WAITING = 25.0
"""Nats a second that a path loses by resting longer than its gesture does."""
_END_TIME = 0.3
"""s of rest that end a movement."""
_FOUND = 4.0
"""Log odds at which the search starts afresh."""
_TAIL_CREDIT = 8.0
"""Nats by which a found gesture may fall behind the background before it is over."""
_TAIL_REST = 0.75
"""s of rest after which the same movement is a new gesture."""


class Recognizer:
    """Turns features into evidence. `idle` (displays,) marks those that mean "no command"."""

    def __init__(self, repertoire: Repertoire, idle: Flags) -> None:
        self._repertoire, self._displays = repertoire, len(idle)
        models = [variant.model for variant in repertoire.variants]
        self._owners = repertoire.owners
        idle = idle[self._owners]
        self._flow = Gaussians.joined([repertoire.senses.flow, *(model.flow for model in models)])
        self._pose = Gaussians.joined([repertoire.senses.pose, *(model.pose for model in models)])
        courses = repertoire.courses
        self._needs = _ENOUGH * np.array([course.paths for course in courses]) + 1e-9
        self._kinship = np.array([kinship(model) for model in models])
        self._lengths = _ENOUGH * np.array([course.length for course in courses]) + 1e-9
        self._pauses = np.array([_END_TIME + course.pause for course in courses])
        self._longest = np.array([1.0 + 1.75 * course.duration for course in courses])
        self._stakes = np.array([min(course.ticks, _MOST_TICKS) for course in courses])
        self._entry = np.where(idle, -np.inf, _ENTRY)
        self._borrowing = np.where(idle, _UNTAUGHT, _OUT_OF_ORDER)
        self._paths = Paths([model.chains for model in models])
        self._metronome = Metronome(repertoire.pace)
        self.reset()

    def reset(self) -> None:
        """Forget the stream so far."""
        self._metronome.reset()
        self._paths.drop(np.ones(len(self._owners), bool))
        self._time, self._rest = -np.inf, np.inf
        self._tail: int | None = None
        """The variant that was found and may still be going on."""
        self._tail_odds = self._tail_onset = 0.0
        self._clear_evidence()

    def step(self, features: Features) -> Evidence:
        """Take in one picture's features."""
        if features.cut or features.operator_lost or not 0 <= features.time - self._time < 1.0:
            self.reset()
        self._time = features.time
        if not features.operator_lost:
            tail = self._tail
            for tick in self._metronome.step(features):
                self._take(tick)
                if tail is None and self._tail is not None:
                    break  # A later tick of the same picture must not hide the find.
        return Evidence(features.time, self._log_odds, self._onsets, features.operator_lost)

    def _clear_evidence(self) -> None:
        self._log_odds: Floats = np.full(self._displays, NO_EVIDENCE)
        self._onsets: Floats = np.zeros(self._displays)

    def _take(self, tick: Ticks) -> None:
        self._clear_evidence()
        if tick.moving[0]:
            self._rest = 0.0
            self._advance(tick)
            self._weigh(_DOUBT_MOVING)
            if self._tail is not None:
                self._report(self._tail, self._tail_odds, self._tail_onset)
            return
        before, self._rest = self._rest, self._rest + self._repertoire.pace.tick
        if before < _END_TIME <= self._rest:
            self._weigh(_DOUBT_ENDED)
        if self._rest > _TAIL_REST:
            self._end_tail()
        late = self._rest > self._pauses
        self._paths.tokens[late, :, :, SCORE] -= _WAITING * self._repertoire.pace.tick
        self._paths.drop(self._rest > 1.0 + 1.5 * self._pauses)

    def _advance(self, tick: Ticks) -> None:
        count, paths = len(self._owners), self._paths
        senses = self._repertoire.senses
        motion = self._flow.log_evidence(tick.precision, tick.information)
        motion = robust_ratios(motion, motion[:, 0], senses.flow_trust)[0, 1:].reshape(count, -1)
        pose = self._pose.log_density(quadratic_terms(tick.pose))
        pose = robust_ratios(pose, pose[:, 0], senses.pose_trust)[0, 1:].reshape(count, -1)
        borrowed = (motion.max(axis=1) + pose.max(axis=1) - self._borrowing).max()
        background = max(_GENERAL, borrowed)
        entry = self._entry.copy()
        earliest = tick.time[0] - self._longest
        if self._tail is not None:
            entry[self._tail] = earliest[self._tail] = -np.inf
            before = paths.tokens[self._tail, :, :, SCORE].max()
        step = float(distance(tick.speed)[0])
        sure = min(float(tick.speed[0]) / _SURE, 1.0)
        motion, pose = sure * (motion - background), sure * pose
        paths.advance(motion, pose, entry, earliest, float(tick.time[0]), step)
        if self._tail is not None:
            scores = paths.tokens[..., SCORE]
            credit = scores[self._tail].max()
            scores[np.arange(count) != self._tail] -= max(credit - before, 0.0)
            scores[self._tail] -= max(credit - _TAIL_CREDIT, 0.0)
            if credit < 0:
                self._end_tail()

    def _end_tail(self) -> None:
        if self._tail is not None:
            self._paths.drop(self._tail)
            self._tail = None

    def _weigh(self, doubt: float) -> None:
        """Odds = c·path / (1 + Σ (1 − c)·path of other displays), with c = P(it is whole).

        log c = −doubt · ticks · (1 − progress), so a very good match may decide early.
        """
        scores, onsets, progress = self._paths.best(self._kinship, self._needs, self._lengths)
        if self._tail is not None:
            scores[self._tail] = -np.inf
        log_whole = -doubt * self._stakes * (1 - progress)
        whole = np.where(progress > _LEAST_PROGRESS, scores + log_whole, -np.inf)
        if whole.max() <= 0:
            return
        unfinished = scores + np.log(1e-30 - np.expm1(log_whole))
        odds = np.full(len(scores), NO_EVIDENCE)
        for variant in np.flatnonzero(whole > 0).tolist():
            rivals = unfinished[self._owners != self._owners[variant]]
            odds[variant] = whole[variant] - np.logaddexp.reduce(rivals, initial=0.0)
            self._report(variant, odds[variant], onsets[variant])
        found = int(odds.argmax())
        lead = odds[found] - np.logaddexp.reduce(
            odds[self._owners != self._owners[found]], initial=0.0
        )
        if lead > _FOUND:
            self._tail, self._tail_odds, self._tail_onset = found, lead, onsets[found]
            self._paths.drop(np.arange(len(scores)) != found)
            self._paths.tokens[found, :, :, SCORE] += _TAIL_CREDIT - scores[found]

    def _report(self, variant: int, log_odds: float, onset: float) -> None:
        display = self._owners[variant]
        if log_odds > self._log_odds[display]:
            self._log_odds[display], self._onsets[display] = log_odds, onset
