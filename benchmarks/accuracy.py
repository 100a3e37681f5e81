"""Recognition of real and generated videos, through import, training, `classify` and `replay`.

python -m benchmarks.accuracy [--ours-only] [swipes] [shapes] [signs] [arms] [far] [fidgets]
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp import api, training
from behavior_pomdp.arrays import Floats
from behavior_pomdp.evaluation.model_summary import summarise
from behavior_pomdp.sim.operator import ACTIONS, GeneratedOperator
from behavior_pomdp.sim.training_bag import write_training_bag
from behavior_pomdp.storage.files import visible_entries
from behavior_pomdp.storage.importing import Clip, find_clips
from behavior_pomdp.storage.media.sources import read_pictures
from behavior_pomdp.training.extraction import Footage
from benchmarks import peer, splits, streams
from benchmarks.rows import Row, show
from benchmarks.splits import Split
from benchmarks.streams import Change, Film
from support.recordings import RECORDINGS, present


@lru_cache(maxsize=20)
def _film(path: Path) -> Film:
    return list(read_pictures(path))


@cache
def _footage(clips: tuple[Clip, ...]) -> Footage:
    with TemporaryDirectory() as folder:
        return training.read_footage([splits.imported(clips, Path(folder))])


@cache
def _model(clips: tuple[Clip, ...]) -> api.GestureModel:
    return training.fit(_footage(clips), examples=False)


def _share(right: int, total: int) -> str:
    return f"{right}/{total} ({right / total:.1%})"


def _right(folds: Sequence[Split], change: Change = streams.unchanged) -> int:
    tested = [(_model(fold.taught), clip) for fold in folds for clip in fold.tested]
    return sum(
        api.classify(model, change(_film(clip.path), seed))[0] == clip.action
        for seed, (model, clip) in enumerate(tested)
    )


@dataclass
class Rival:
    """The peer. It measures each clip once."""

    kind: str | None
    """`flow` or `pose`; None leaves the peer out."""
    known: dict[Path, Floats] = field(default_factory=dict)

    def result(self, folds: Sequence[Split], change: Change) -> str:
        """Its share of the tested clips, and in how many it found no landmarks."""
        if self.kind is None:
            return ""
        new = {c.path for fold in folds for c in (*fold.taught, *fold.tested)} - set(self.known)
        if new:
            self.known |= peer.tracks(self.kind, sorted(new))
        paths, seen = [clip.path for fold in folds for clip in fold.tested], self.known
        if change is not streams.unchanged:
            seen = peer.tracks(self.kind, paths, change)
        right, kind = 0, peer.NearestTake if self.kind == "pose" else peer.Classifier
        for fold in folds:
            taught = [self.known[clip.path] for clip in fold.taught]
            classifier = kind(taught, [clip.action for clip in fold.taught])
            right += sum(classifier.classify(seen[c.path]) == c.action for c in fold.tested)
        blank = sum(not len(seen[path]) for path in paths)
        remark = f"; no landmarks in {blank}" if blank else ""
        return f"{_share(right, len(paths))}, {self.kind}{remark}"


def _classified(
    work: str,
    folds: Sequence[Split],
    least: float,
    rival: Rival | None = None,
    change: Change = streams.unchanged,
) -> Row:
    right, total = _right(folds, change), sum(len(fold.tested) for fold in folds)
    theirs = rival.result(folds, change) if rival else ""
    target = "8 of 9" if least == 8 / 9 else f"{least:.0%}"
    return Row(work, _share(right, total), theirs, target, right / total >= least)


def _streamed(
    work: str,
    folds: Sequence[Split],
    least: int | None = None,
    change: Change = streams.unchanged,
) -> Row:
    """A gesture is spotted if its command comes before the pause after its clip is over."""
    total, wrong, repeated, delays = 0, 0, 0, []
    for fold in folds:
        clips = [fold.tested[i] for i in np.random.default_rng(0).permutation(len(fold.tested))]
        stream, spans = streams.joined([change(_film(c.path), n) for n, c in enumerate(clips)])
        decisions = list(api.Pipeline(_model(fold.taught)).gestures(stream))
        wrong += len(decisions)
        for clip, (start, end) in zip(clips, spans, strict=True):
            own = [d.time for d in decisions if d.action == clip.action]
            own = [time - start for time in own if start <= time <= end + streams.PAUSE]
            total += clip.action != "none"
            wrong -= len(own)
            repeated += len(own[1:])
            delays += own[:1]
    ours = f"{len(delays)}/{total} spotted, {wrong} wrong, {repeated} repeated"
    if delays:
        ours += f"; delay {np.median(delays):.1f} s, at most {max(delays):.1f} s"
    if least is None:
        return Row(work, ours)
    met = len(delays) >= least and wrong <= 1
    return Row(work, ours, "", f"{least} spotted, at most 1 wrong", met)


def _swipes(rival: Rival) -> Iterator[Row]:
    split = splits.first_takes(11, "swipes")
    yield _classified("swipes, first 11 takes", [split], 0.98, rival)
    facts = summarise(_model(split.taught))
    first, last = facts["initial_displays"], facts["displays"]
    met = first >= 6 and last == 4
    yield Row("swipes, displays left", f"{last}, from {first}", "", "4, from 6 or more", met)
    yield _classified("swipes, first 3 takes", [splits.first_takes(3, "swipes")], 0.98, rival)
    later = tuple(find_clips([RECORDINGS / "swipes-later"]))
    for count in (11, 3):
        folds = [Split(splits.first_takes(count, "swipes").taught, later)]
        yield _classified(f"swipes-later, from {count} takes (left out)", folds, 0.98, rival)
    sixty = tuple(c for c in splits.first_takes(26, "swipes").taught if c in split.tested)
    yield _streamed("60 swipes as one stream", [Split(split.taught, sixty)], 57)
    folds = [splits.misfiled(alike) for alike in (False, True)]
    yield _classified("swipes, one take in six misfiled", folds, 0.97, rival)
    slips, flags = [], []
    for fold in folds:
        for note in _model(fold.taught).takes:
            clip = fold.taught[int(Path(note.name).stem)]
            slips.append(clip.action != clip.path.parent.name)
            flags.append(note.suspect)
    found, others = sum(np.logical_and(slips, flags)), sum(np.greater(flags, slips))
    ours = f"{found}/{sum(slips)}, and {others} others"
    yield Row("misfiled takes that are called suspect", ours, "", "all", found == sum(slips))


def _shapes(rival: Rival) -> Iterator[Row]:
    folds = [splits.first_takes(11, "swipes", "hand-shapes")]
    yield _classified("swipes and hand-shapes, 8 gestures, first 11 takes", folds, 0.97, rival)
    yield _streamed("8 gestures as one stream", folds)
    yield _classified("two unlike gestures for one action", [splits.unlike_gestures()], 0.98, rival)


def _signs(rival: Rival) -> Iterator[Row]:
    split = splits.named_people("close-signs", [f"p{number:03}" for number in range(8, 14)])
    yield _classified("close-signs, 6 new people (left out)", [split], 0.85, rival)


def _arms(rival: Rival) -> Iterator[Row]:
    folds = splits.people_left_out()
    yield _classified("arm-gestures, a person left out", folds, 1.0, rival)
    moving = "a new person, nearer, with pan, zoom and shake"
    yield _classified(moving, folds, 8 / 9, rival, streams.moving_camera)
    yield _classified("taught at 30 fps, shown at 10", folds, 8 / 9, None, streams.every_third)
    yield _classified("taught at 30 fps, half dropped", folds, 8 / 9, None, streams.dropping)
    least = -(-8 * sum(len(fold.tested) for fold in folds) // 9)
    yield _streamed("a new person as one stream", folds, least)
    yield _streamed("the same at 10 fps", folds, least, streams.every_third)
    yield _streamed("the same with pan, zoom and shake", folds, None, streams.moving_camera)
    everybody = (*folds[0].taught, *folds[0].tested)
    models = [_model(clips) for clips in (everybody, *(fold.taught for fold in folds))]
    commands, seconds = 0, 0.0
    for folder in (RECORDINGS / "bystanders", RECORDINGS / "far-hand" / "none"):
        for path in visible_entries(folder):
            film = list(read_pictures(path))
            commands += sum(len(list(api.replay(model, film))) for model in models)
            seconds += film[-1][0] * len(models)
    ours = f"{commands} commands in {seconds / 60:.1f} min"
    yield Row("bystanders and far-hand/none, arm-gestures models", ours, "", "none", not commands)


def _far(rival: Rival) -> Iterator[Row]:
    folds = splits.conditions_left_out()
    yield _classified("far-hand, a condition left out", folds, 1.0, rival)
    yield _streamed("far-hand as one stream", folds)


def _fidgets(_: Rival) -> Iterator[Row]:
    people = range(4, 8)
    for label, actions in (("without", ACTIONS), ("with", (*ACTIONS, "none"))):
        commands, spotted = 0, 0
        for person in people:
            with TemporaryDirectory() as folder:
                bag = Path(folder, "takes.bag")
                write_training_bag(bag, 4, actions, GeneratedOperator(person=person))
                pipeline = api.Pipeline(api.train(bag))
            operator = GeneratedOperator(seed=1, person=person)
            for meant in (each for action in ACTIONS * 2 for each in ("none",) * 3 + (action,)):
                frames = chain(operator.take(meant), operator.idle(1))
                found = [decision.action for decision in pipeline.gestures(frames)]
                spotted += meant in found
                commands += sum(action != meant for action in found)
        count = 2 * len(ACTIONS) * len(people)
        ours = f"{commands} commands in {3 * count} fidgets; {spotted}/{count} gestures spotted"
        yield Row(f"generated fidgets, {label} `none` takes", ours, "", "none", not commands)


_GROUPS = {
    "swipes": (_swipes, "flow", ["swipes", "swipes-later"]),
    "shapes": (_shapes, "flow", ["swipes", "hand-shapes"]),
    "signs": (_signs, "flow", ["close-signs"]),
    "arms": (_arms, "pose", ["arm-gestures", "bystanders", "far-hand"]),
    "far": (_far, "pose", ["far-hand"]),
    "fidgets": (_fidgets, "pose", []),
}
"""The rows, the peer for them, and the recordings that they need."""


def measure(names: Sequence[str] = (), peers: bool = True) -> list[Row]:
    """The named groups of rows, or all. Hands and whole people are measured side by side."""
    chosen = [n for n in _GROUPS if (n in names or not names) and present(*_GROUPS[n][2])]
    peers = peers and bool(chosen) and peer.available()
    jobs = [
        delayed(_rows)(own, Rival(kind if peers else None))
        for kind in ("flow", "pose")
        if (own := [name for name in chosen if _GROUPS[name][1] == kind])
    ]
    return [row for part in Parallel(n_jobs=max(len(jobs), 1))(jobs) for row in part]


def _rows(names: Sequence[str], rival: Rival) -> list[Row]:
    return [row for name in names for row in _GROUPS[name][0](rival)]


if __name__ == "__main__":
    # Worker processes find these functions by their module's own name.
    from benchmarks import accuracy

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(_GROUPS)} (default: all)")
    parser.add_argument("--ours-only", action="store_true", help="leave MediaPipe out")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(_GROUPS):
        parser.error(f"there is no group {', '.join(sorted(unknown))}")
    show(accuracy.measure(arguments.groups, not arguments.ours_only))
