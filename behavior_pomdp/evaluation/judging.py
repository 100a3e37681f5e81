"""Putting takes to a model: whole, as `classify` does, and as a stream with no boundaries."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.decision.policy import NO_COMMAND, Decision
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.errors import InputError
from behavior_pomdp.evaluation.results import Evaluation, Verdict
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import Decider, classify_features
from behavior_pomdp.storage.bags.takes import Take, right_trial
from behavior_pomdp.training.extraction import Progress, Recording, measure_clip, no_progress
from behavior_pomdp.vision.features import Features, Scene

_REST = 1.0
"""s of stillness after a take, in which a gesture that ends with it may still be answered."""


def score(
    model: GestureModel, takes: Sequence[Take], progress: Progress = no_progress
) -> Evaluation:
    """Test a trained model on takes, such as those of another day or another person."""
    answered = [take for take in takes if right_trial(take.trials)]
    jobs = (delayed(_measured)(model, take) for take in answered)
    results = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
    recordings = list(progress(results, "measuring", len(answered)))
    evaluation = gather(judge(model, recordings), recordings)
    if not evaluation.gestures and not evaluation.idle:
        known = ", ".join(model.actions)
        raise InputError(f"no take has one of the model's actions ({known}) as its right answer")
    return evaluation


def judge(model: GestureModel, recordings: Iterable[Recording]) -> Iterator[Verdict]:
    """A verdict on each recording. Every one must have a `right_trial`."""
    decider, taught = Decider(model), {note.said for note in model.takes}
    for recording in recordings:
        answer, features, take = right_trial(recording.trials), recording.features, recording.take
        assert answer is not None
        context = model.behaviour.context_index(answer.context)
        whole = classify_features(model, features, context)
        decisions = _streamed(model, decider, features, context)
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


def gather(verdicts: Iterable[Verdict], recordings: Sequence[Recording]) -> Evaluation:
    """The verdicts, with the gestures among `recordings` that none of them tests."""
    verdicts = tuple(verdicts)
    meant = {answer.action for r in recordings if (answer := right_trial(r.trials))}
    tested = {verdict.meant for verdict in verdicts if verdict.taught}
    return Evaluation(verdicts, tuple(sorted(meant - tested - {NO_COMMAND})))


def _measured(model: GestureModel, take: Take) -> Recording:
    pictures = take.pictures(model.vision.grey)
    features = measure_clip(pictures, model.vision, flip=take.mirrored != model.mirrored)
    return Recording(features, take.trials, take)


def _streamed(
    model: GestureModel, decider: Decider, features: Sequence[Features], context: int
) -> list[Decision]:
    if not features:
        return []
    last, tick = features[-1], model.repertoire.pace.tick
    still = replace(Features.blank(model.vision), interval=tick, identity=last.identity)
    rest = [replace(still, time=last.time + float(t)) for t in np.arange(tick, _REST, tick)]
    decider.reset()
    decisions = (decider.step(Scene(f.time, (f,)), context) for f in (*features, *rest))
    return [decision for decision in decisions if decision and not decision.continued]
