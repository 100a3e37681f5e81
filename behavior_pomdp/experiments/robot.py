"""Section 5.2, the robot gestures; and the same gestures found by splitting one display."""

from collections.abc import Sequence
from dataclasses import replace

from behavior_pomdp import training
from behavior_pomdp.errors import TrainingError
from behavior_pomdp.experiments.footage import measured, real_clips, real_footage
from behavior_pomdp.experiments.results import Result, Run, Source, share_of
from behavior_pomdp.pipeline import classify_features
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.training.extraction import Footage

TAKES = 12
_GESTURES = 4
_FIRST_DISPLAYS = 6


def run_robot(run: Run) -> list[Result]:
    """Leave out one take of each gesture in turn. Every action is tried on every other take."""
    takes = 6 if run.quick else TAKES
    footage, source = _footage(run, takes)
    merging = training.Options(displays=_FIRST_DISPLAYS, seed=run.seed)
    splitting = training.Options(split=True, seed=run.seed)
    merged, split = (
        run.each(label, _tested, [(footage, options, fold) for fold in range(folds)])
        for label, options, folds in (
            ("merging", merging, 2 if run.quick else takes),
            ("splitting", splitting, 1 if run.quick else takes),
        )
    )
    return [
        *_scores(f"merging from {_FIRST_DISPLAYS} displays", merged, source, (47, 48), (12, 12)),
        *_scores("splitting from 1 display", split, source, None, None),
    ]


def _footage(run: Run, takes: int) -> tuple[Footage, Source]:
    if run.data:
        clips = real_clips(run.data / "swipes", takes)
        footage, source = real_footage(clips), Source("hand swipes", real=True)
        actions = [clip.parent.name for clip in clips]
    else:
        actions = ["forward", "left", "right", "stop"] * takes
        operator = GeneratedOperator(seed=run.seed)
        footage, source = measured(map(operator.take, actions)), Source("drawn operator")
    recordings = (
        replace(recording, trials=tuple(Trial(a, a == meant) for a in actions[:_GESTURES]))
        for recording, meant in zip(footage.recordings, actions, strict=True)
    )
    return replace(footage, recordings=tuple(recordings)), source


def _tested(footage: Footage, options: training.Options, fold: int) -> tuple[int, list[bool]]:
    """How many displays the other folds give, and whether each take of this one is obeyed."""
    others = footage.chosen(i for i in range(len(footage.recordings)) if i // _GESTURES != fold)
    try:
        model, hits = training.fit(others, options, examples=False), []
    except TrainingError:  # Two gestures ended in one display.
        return 0, [False] * _GESTURES
    for recording in footage.recordings[fold * _GESTURES : (fold + 1) * _GESTURES]:
        answer = classify_features(model, recording.features)
        hits.append(answer is not None and Trial(answer[0], True) in recording.trials)
    return model.display_count, hits


def _scores(
    method: str,
    folds: Sequence[tuple[int, list[bool]]],
    source: Source,
    published_hits: tuple[int, int] | None,
    published_folds: tuple[int, int] | None,
) -> list[Result]:
    hits = [hit for _, fold in folds for hit in fold]
    exact = [count == _GESTURES for count, _ in folds]
    return [
        share_of(f"{method}: right actions", hits, source, published_hits),
        share_of(f"{method}: folds that end with 4", exact, source, published_folds),
    ]
