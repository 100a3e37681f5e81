"""The second stage: finding gestures in a stream, with no boundaries given.

Each gesture's best path is scored against a background, tick by tick. The background is the best
of: movement in general, any taught state out of its order, what was taught as `none`, and the
rest of the gesture that was just found. A path counts as a gesture as far as it has covered
that gesture's course. For the rest it counts against its rivals, so the robot waits.
"""

import numpy as np

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.displays.evidence import Evidence
from behavior_pomdp.displays.gaussians import Gaussians, quadratic_terms
from behavior_pomdp.displays.odds import against_background, gesture_odds
from behavior_pomdp.displays.paths import SCORE, Paths
from behavior_pomdp.displays.repertoire import Repertoire, distance, kinship
from behavior_pomdp.displays.stature import Stature
from behavior_pomdp.displays.ticks import MOVING, Metronome, Tick
from behavior_pomdp.vision.features import Features

NO_EVIDENCE = -50.0
"""Log odds of a display for which nothing speaks."""
_ENTRY = -7.0
"""Log prior odds that a gesture begins at a given tick."""
_OUT_OF_ORDER = 4.6
"""What the background pays, nats a tick, to use a gesture's states."""
_UNTAUGHT = 2.0
"""What it pays to use the states of `none`."""
_SURE = 0.5
"""Share of the usual speed under which a tick's evidence fades, so that swaying adds up to none."""
_ENOUGH = 0.75
"""Share of its usual distance from which a state counts as covered."""
_DOUBT_MOVING = 5.3
_DOUBT_ENDED = 0.9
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
    """Turns features into evidence. `idle` (displays,) marks those that mean "no command".

    With `any_size`, a gesture may have any size, as that of a hand held close may.
    """

    def __init__(self, repertoire: Repertoire, idle: Flags, any_size: bool = False) -> None:
        self._repertoire, self._any_size = repertoire, any_size
        self._no_evidence = np.full(len(idle), NO_EVIDENCE), np.zeros(len(idle))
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
        self._forgotten = 1.0 + 1.5 * self._pauses.max()
        self._longest = np.array([1.0 + 1.75 * course.duration for course in courses])
        self._stakes = np.array([min(course.ticks, _MOST_TICKS) for course in courses])
        self._sizes = np.array([course.log_size for course in courses])
        self._idle, self._entry = idle, np.full(len(models), _ENTRY)
        self._borrowing = np.where(idle, _UNTAUGHT, _OUT_OF_ORDER)
        self._paths = Paths([model.chains for model in models])
        self._metronome = Metronome(repertoire.pace)
        self.reset()

    def reset(self) -> None:
        """Forget the stream so far."""
        self._stature = Stature()
        self._interrupt()

    def _interrupt(self) -> None:
        """No gesture spans this moment."""
        self._metronome.reset()
        self._stature.forget_nearness()
        self._paths.drop(np.ones(len(self._owners), bool))
        self._time, self._rest = -np.inf, np.inf
        self._tail: int | None = None
        """The variant that was found and may still be going on."""
        self._tail_odds = self._tail_onset = self._tail_rest = 0.0
        self._log_odds, self._onsets = self._no_evidence

    def step(self, features: Features) -> Evidence:
        """Take in one picture's features."""
        if features.cut or features.operator_lost or not 0 <= features.time - self._time < 1.0:
            self._interrupt()
        self._time = features.time
        if not features.operator_lost:
            tail = self._tail
            for tick in self._metronome.step(features):
                self._take(tick)
                if tail is None and self._tail is not None:
                    break  # A later tick of the same picture must not hide the find.
        return Evidence(features.time, self._log_odds, self._onsets, features.operator_lost)

    def _take(self, tick: Tick) -> None:
        self._log_odds, self._onsets = self._no_evidence
        if tick.speed > MOVING:
            self._rest = 0.0
            self._advance(tick)
            self._weigh(_DOUBT_MOVING)
            if self._tail is not None:
                self._report(self._tail, self._tail_odds, self._tail_onset)
            return
        before, self._rest = self._rest, self._rest + self._repertoire.pace.tick
        if before < _END_TIME <= self._rest:
            self._weigh(_DOUBT_ENDED)
        if self._rest > self._tail_rest:
            self._end_tail()
        if before < self._forgotten:
            late = self._rest > self._pauses
            self._paths.tokens[late, :, :, SCORE] -= _WAITING * self._repertoire.pace.tick
            scores = self._paths.tokens[..., SCORE]
            # A path with no lead over a fresh start would only lend the next gesture a false onset.
            scores[scores < _ENTRY] = -np.inf
            self._paths.drop(self._rest > 1.0 + 1.5 * self._pauses)

    def _advance(self, tick: Tick) -> None:
        senses = self._repertoire.senses
        motion, pose = against_background(
            self._flow.log_evidence(tick.precision[None], tick.information[None]),
            self._pose.log_density(quadratic_terms(tick.pose[None])),
            senses.flow_trust,
            senses.pose_trust,
            self._borrowing,
            min(tick.speed / _SURE, 1.0),
        )
        entry, longest, tail = self._entry, self._longest, self._tail
        if tail is not None:
            entry, longest = entry.copy(), longest.copy()
            entry[tail], longest[tail] = -np.inf, np.inf
            before = self._paths.tokens[tail, :, :, SCORE].max()
        step = distance(tick.speed)
        self._paths.advance(motion, pose, entry, longest, tick.time, step, tick.log_size)
        if tail is not None and self._paths.favour(tail, before, _TAIL_CREDIT) < 0:
            self._end_tail()

    def _end_tail(self) -> None:
        if self._tail is not None:
            self._paths.drop(self._tail)
            self._tail = None

    def _weigh(self, doubt: float) -> None:
        """Report the paths that may be whole gestures, and start afresh if one surely is."""
        best = self._paths.best(self._kinship, self._needs, self._lengths)
        tail = -1 if self._tail is None else self._tail
        odds = gesture_odds(best, doubt, self._stakes, self._owners, self._idle, tail)
        candidates = [variant for variant, own in enumerate(odds.tolist()) if own > -np.inf]
        if not candidates:
            return
        scores, onsets, sizes, progress = best
        sizes -= self._sizes
        if not self._any_size:
            self._doubt_sizes(candidates, odds, sizes, onsets)
        for variant in candidates:
            self._report(variant, odds[variant], onsets[variant])
        found = int(odds.argmax())
        rivals = odds[self._owners != self._owners[found]]
        lead = odds[found] - np.logaddexp.reduce(rivals, initial=0.0)
        if lead > _FOUND:
            self._stature.follow(sizes[found])
            self._tail, self._tail_odds, self._tail_onset = found, lead, onsets[found]
            # A gesture that was found before its end may yet hold still, as it was taught.
            hold = self._repertoire.courses[found].pause if progress[found] < 1 else 0.0
            self._tail_rest = _TAIL_REST + hold
            self._paths.drop(np.arange(len(scores)) != found)
            self._paths.tokens[found, :, :, SCORE] += _TAIL_CREDIT - scores[found]

    def _doubt_sizes(
        self, variants: list[int], odds: Floats, sizes: Floats, onsets: Floats
    ) -> None:
        """Lower the odds of those of an unlikely size. None gains from the doubt about a better."""
        doubt = 0.0
        for variant in sorted(variants, key=lambda variant: -odds[variant]):
            display = self._owners[variant]
            doubt = max(doubt, self._stature.doubt(display, sizes[variant], onsets[variant]))
            if _FOUND < odds[variant] <= _FOUND + doubt:
                self._stature.hold_back(display, self._time)
            odds[variant] -= doubt

    def _report(self, variant: int, log_odds: float, onset: float) -> None:
        display = self._owners[variant]
        if log_odds > self._log_odds[display]:
            # Copies, as the evidence of earlier pictures holds these arrays.
            self._log_odds, self._onsets = self._log_odds.copy(), self._onsets.copy()
            self._log_odds[display], self._onsets[display] = log_odds, onset
