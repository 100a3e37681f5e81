"""How well a model does on takes that it did not learn from.

Each such take is put to the model twice: whole, as `classify` does, and as a stream with no
boundaries, through the stages that drive the robot.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arrays import Flags, Integers
from behavior_pomdp.decision.policy import NO_COMMAND, Decision
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.errors import InputError, TrainingError
from behavior_pomdp.extraction import Footage, Progress, Recording, no_progress
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import Pipeline, classify_features
from behavior_pomdp.storage.takes import Take, Trial
from behavior_pomdp.training import Options, fit
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.tracker import Tracker

FOLDS = 5
_REST = 1.0
"""s of stillness after a take, in which a gesture that ends with it may still be answered."""
_NEVER = -1
"""The fold of a take that is never left out."""


@dataclass(frozen=True)
class Verdict:
    """What the model made of one take."""

    name: str
    bag: str
    meant: str
    """The action that the feedback called right."""
    taught: bool
    """Whether the model had learned from any take of that action."""
    chosen: str
    """The action for the take as a whole."""
    commands: tuple[str, ...]
    """What the live stages commanded during it."""
    seconds: float
    delay: float | None
    """From the start of the movement to the first right command, s."""

    @property
    def right(self) -> bool:
        """Whether the take as a whole got its action."""
        return self.chosen == self.meant


@dataclass(frozen=True)
class Evaluation:
    """The verdicts, and the figures that follow from them. None means nothing to measure on."""

    verdicts: tuple[Verdict, ...]
    untested: tuple[str, ...] = ()
    """Gestures of which no take met a model that had been taught them."""

    @cached_property
    def classified(self) -> tuple[Verdict, ...]:
        """Those that count towards the accuracy."""
        return tuple(verdict for verdict in self.verdicts if verdict.taught)

    @cached_property
    def gestures(self) -> tuple[Verdict, ...]:
        """Those that should give a command."""
        return tuple(verdict for verdict in self.classified if verdict.meant != NO_COMMAND)

    @cached_property
    def idle(self) -> tuple[Verdict, ...]:
        """Those that should give none."""
        return tuple(verdict for verdict in self.verdicts if verdict.meant == NO_COMMAND)

    @property
    def accuracy(self) -> float | None:
        """Share of whole takes that got their action."""
        return _mean([verdict.right for verdict in self.classified])

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The rows and columns of `confusion`."""
        return tuple(sorted({name for v in self.classified for name in (v.meant, v.chosen)}))

    @property
    def confusion(self) -> Integers:
        """(actions, actions) counts of takes: the row was meant, and the column chosen."""
        counts = np.zeros((len(self.actions),) * 2, int)
        for verdict in self.classified:
            counts[self.actions.index(verdict.meant), self.actions.index(verdict.chosen)] += 1
        return counts

    @property
    def confused(self) -> tuple[str, ...]:
        """The gestures on either side of a mistake, those in most mistakes first."""
        names = Counter(n for v in self.classified if not v.right for n in (v.meant, v.chosen))
        return tuple(name for name, _ in names.most_common() if name != NO_COMMAND)

    @property
    def spotted(self) -> float | None:
        """Share of streamed gestures that gave their command."""
        return _mean([verdict.meant in verdict.commands for verdict in self.gestures])

    @property
    def wrong_commands(self) -> int:
        """Commands for another action during streamed gestures."""
        return sum(command != v.meant for v in self.gestures for command in v.commands)

    @property
    def false_commands(self) -> int:
        """Commands during `none` takes."""
        return sum(len(verdict.commands) for verdict in self.idle)

    @property
    def idle_seconds(self) -> float:
        """Length of the `none` takes."""
        return sum((verdict.seconds for verdict in self.idle), 0.0)

    @property
    def false_commands_per_minute(self) -> float | None:
        """During `none` takes."""
        return 60 * self.false_commands / self.idle_seconds if self.idle_seconds else None

    def delay(self, quantile: float = 0.5) -> float | None:
        """From the start of a gesture's movement to its command, s; by default the median."""
        delays = [verdict.delay for verdict in self.gestures if verdict.delay is not None]
        return float(np.quantile(delays, quantile)) if delays else None


def cross_validate(
    footage: Footage,
    options: Options | None = None,
    by: Literal["take", "bag"] = "take",
    folds: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Leave out each fold in turn, learn from the rest, and test on it.

    By take there are FOLDS folds by default, each with its share of every action. By bag, each bag
    is a fold by default. A take that no feedback called right is learned from, and never tested.
    """
    if by not in ("take", "bag"):
        raise InputError(f"cross-validation goes by take or by bag, not by {by!r}")
    if folds is not None and folds < 2:
        raise InputError(f"cross-validation needs 2 folds or more, not {folds}")
    divide = _folds_by_take if by == "take" else _folds_by_bag
    places = divide(footage.recordings, folds)
    jobs = [
        delayed(_test_fold)(footage, places == fold, options)
        for fold in np.unique(places[places != _NEVER])
    ]
    results = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
    numbered = [pair for part in progress(results, "testing", len(jobs)) for pair in part]
    evaluation = _gathered([verdict for _, verdict in sorted(numbered)], footage.recordings)
    if not evaluation.gestures:
        raise TrainingError(
            f"no gesture is in more than one {by}, so none can be left out and tested: record more"
        )
    return evaluation


def score(
    model: GestureModel, takes: Sequence[Take], progress: Progress = no_progress
) -> Evaluation:
    """Test a trained model on takes, such as those of another day or another person."""
    answered = [take for take in takes if _answer(take.trials)]
    jobs = (delayed(_measured)(model, take) for take in answered)
    results = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
    recordings = list(progress(results, "measuring", len(answered)))
    evaluation = _gathered(_judged(model, recordings), recordings)
    if not evaluation.gestures and not evaluation.idle:
        known = ", ".join(model.actions)
        raise InputError(f"no take has one of the model's actions ({known}) as its right answer")
    return evaluation


def _answer(trials: Sequence[Trial]) -> Trial | None:
    return next((trial for trial in reversed(trials) if trial.right), None)


def _mean(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None


def _folds_by_take(recordings: Sequence[Recording], folds: int | None) -> Integers:
    """Deal out the takes, one action after another. A gesture's only take is never left out."""
    members: dict[str, list[int]] = {}
    for index, recording in enumerate(recordings):
        if answer := _answer(recording.trials):
            members.setdefault(answer.action, []).append(index)
    dealt = [i for name, own in members.items() if len(own) > 1 or name == NO_COMMAND for i in own]
    places = np.full(len(recordings), _NEVER)
    places[dealt] = np.arange(len(dealt)) % min(folds or FOLDS, len(recordings))
    return places


def _folds_by_bag(recordings: Sequence[Recording], folds: int | None) -> Integers:
    paths = [str(r.take.bag.resolve()) if r.take else "" for r in recordings]
    bags, places = np.unique(paths, return_inverse=True)
    if len(bags) < 2:
        raise InputError("cross-validation by bag needs two bags or more: give another")
    return np.asarray(places % min(folds or len(bags), len(bags)))


def _test_fold(
    footage: Footage, left_out: Flags, options: Options | None
) -> list[tuple[int, Verdict]]:
    try:
        model = fit(footage.chosen(np.flatnonzero(~left_out)), options, examples=False)
    except TrainingError as error:
        share = f"{left_out.sum()} of the {len(left_out)} takes"
        raise TrainingError(f"with a fold of {share} left out, {error}") from error
    tested = [int(i) for i in np.flatnonzero(left_out) if _answer(footage.recordings[i].trials)]
    return list(zip(tested, _judged(model, footage.chosen(tested).recordings), strict=True))


def _measured(model: GestureModel, take: Take) -> Recording:
    tracker = Tracker(model.vision, flip=take.mirrored != model.mirrored)
    features = tuple(tracker.step(picture, time) for time, picture in take.pictures())
    return Recording(features, take.trials, take)


def _judged(model: GestureModel, recordings: Iterable[Recording]) -> Iterator[Verdict]:
    pipeline, taught = Pipeline(model), {note.said for note in model.takes}
    for recording in recordings:
        answer, features, take = _answer(recording.trials), recording.features, recording.take
        assert answer is not None
        context = model.behaviour.context_index(answer.context)
        whole = classify_features(model, features, context)
        decisions = _streamed(model, pipeline, features, context)
        answered = next((d.time for d in decisions if d.action == answer.action), None)
        ticks, delay = ticks_of(features, model.repertoire.pace), None
        if answered is not None and ticks is not None:
            delay = max(answered - float(ticks.trimmed().time[0]), 0.0)
        yield Verdict(
            name=take.name if take else "",
            bag=take.bag.name if take else "",
            meant=answer.action,
            taught=answer.action in taught,
            chosen=whole[0] if whole else NO_COMMAND,
            commands=tuple(decision.action for decision in decisions),
            seconds=sum(f.interval for f in features),
            delay=delay,
        )


def _streamed(
    model: GestureModel, pipeline: Pipeline, features: Sequence[Features], context: int
) -> list[Decision]:
    if not features:
        return []
    last, tick = features[-1], model.repertoire.pace.tick
    still = replace(Features.blank(model.vision), interval=tick, operator_lost=last.operator_lost)
    rest = [replace(still, time=last.time + float(t)) for t in np.arange(tick, _REST, tick)]
    pipeline.reset()
    decisions = (pipeline.decide(step, context) for step in (*features, *rest))
    return [decision for decision in decisions if decision and not decision.continued]


def _gathered(verdicts: Iterable[Verdict], recordings: Sequence[Recording]) -> Evaluation:
    verdicts = tuple(verdicts)
    meant = {answer.action for r in recordings if (answer := _answer(r.trials))}
    tested = {verdict.meant for verdict in verdicts if verdict.taught}
    return Evaluation(verdicts, tuple(sorted(meant - tested - {NO_COMMAND})))
