"""Dividing takes into folds, and testing each fold on a model of the others."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arrays import Flags, Integers
from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.errors import InputError, TrainingError
from behavior_pomdp.evaluation.judging import gather, judge
from behavior_pomdp.evaluation.results import Evaluation, Verdict
from behavior_pomdp.storage.bags.takes import right_trial
from behavior_pomdp.training import Options, fit
from behavior_pomdp.training.extraction import Footage, Progress, Recording, no_progress

FOLDS = 5
_NEVER = -1
"""The fold of a take that is never left out."""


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
    evaluation = gather([verdict for _, verdict in sorted(numbered)], footage.recordings)
    if not evaluation.gestures:
        raise TrainingError(
            f"no gesture is in more than one {by}, so none can be left out and tested: record more"
        )
    return evaluation


def _folds_by_take(recordings: Sequence[Recording], folds: int | None) -> Integers:
    """Deal out the takes, one action after another. A gesture's only take is never left out."""
    members: dict[str, list[int]] = {}
    for index, recording in enumerate(recordings):
        if answer := right_trial(recording.trials):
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
    tested = [int(i) for i in np.flatnonzero(left_out) if right_trial(footage.recordings[i].trials)]
    return list(zip(tested, judge(model, footage.chosen(tested).recordings), strict=True))
