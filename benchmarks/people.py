"""The main job, on the people of body-commands on whom nothing was tuned.

python -m benchmarks.people [--ours-only]
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from behavior_pomdp import api, training
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.pipeline import Decider, classify_features
from behavior_pomdp.storage.importing import Clip, find_clips
from behavior_pomdp.storage.media.clips import is_clip, read_clip
from behavior_pomdp.training.extraction import Footage, Recording
from behavior_pomdp.vision.body.tracker import BodyTracker
from behavior_pomdp.vision.features import Scene, main_subject
from benchmarks import peer, splits
from benchmarks.rows import Row, share, show
from benchmarks.splits import Split
from support import scenes
from support.recordings import RECORDINGS, present

SET, LEFT_OUT = "body-commands", ("s6", "s8")
FIVE = ("greeting", "left", "right", "shrug", "stop", "none")
_QUIET_SETS = ("everyday", "bystanders", "pair-videos")
_STARTER = {"left": "left", "right": "right", "stop": "stop", "greeting": "follow", "none": "none"}
_VISION = api.VisionSettings(front_end="body")


@cache
def _recordings() -> dict[Clip, Recording]:
    """Every clip, taken through a bag as `train` takes it."""
    clips = tuple(find_clips([RECORDINGS / SET]))
    with TemporaryDirectory() as folder:
        footage = training.read_footage([splits.imported(clips, Path(folder))])
    assert footage.vision == _VISION
    return {clips[int(Path(r.take.name).stem)]: r for r in footage.recordings}


@cache
def _model(taught: tuple[Clip, ...]) -> api.GestureModel:
    actions, recordings = {clip.action for clip in taught}, [_recordings()[c] for c in taught]
    own = [replace(r, trials=tuple(t for t in r.trials if t.action in actions)) for r in recordings]
    return training.fit(Footage(tuple(own), _VISION), examples=False)


@cache
def _scenes(path: Path) -> list[Scene]:
    """What the first stage of `classify` and `replay` gives, whichever the model."""
    tracker = BodyTracker(_VISION)
    return [tracker.step(picture, time) for time, picture in read_clip(path)]


def _decisions(model: api.GestureModel, path: Path) -> list[api.Decision]:
    steps = map(Decider(model).step, _scenes(path))
    return [decision for decision in steps if decision and not decision.continued]


@cache
def _landmarks() -> dict[Path, np.ndarray]:
    return peer.tracks("pose", [clip.path for clip in find_clips([RECORDINGS / SET])])


def _answers(folds: Sequence[Split]) -> list[tuple[Clip, str, float]]:
    return [
        (clip, *classify_features(_model(fold.taught), main_subject(_scenes(clip.path))))
        for fold in folds
        for clip in fold.tested
    ]


def _whole_clips(work: str, folds: Sequence[Split], least: float, peers: bool) -> Row:
    def summed(answers: Sequence[tuple[Clip, str | None]]) -> tuple[str, float]:
        gestures, idle = (
            [a == c.action for c, a in answers if (c.action == "none") == kind] for kind in (0, 1)
        )
        return f"{share(gestures)}; `none` {sum(idle)}/{len(idle)}", float(np.mean(gestures))

    ours, right = summed([(clip, action) for clip, action, _ in _answers(folds)])
    theirs = []
    for fold in folds if peers else ():
        taught = [_landmarks()[clip.path] for clip in fold.taught]
        nearest = peer.NearestTake(taught, [clip.action for clip in fold.taught])
        theirs += [(clip, nearest.classify(_landmarks()[clip.path])) for clip in fold.tested]
    return Row(work, ours, summed(theirs)[0] if peers else "", f"{least:.0%}", right >= least)


def _streams(
    work: str, cases: Sequence[tuple[api.GestureModel, Clip]], least: float, wrong: int = 1
) -> Iterator[Row]:
    spotted, moves, stops, delays = [], 0, 0, {True: [], False: []}
    for model, clip in cases:
        found = _decisions(model, clip.path)
        own = [d.time for d in found if d.action == clip.action]
        moves += sum(d.action not in (clip.action, "stop") for d in found)
        stops += sum(d.action == "stop" != clip.action for d in found)
        spotted += [bool(own)] * (clip.action != "none")
        if own:
            ticks = ticks_of(main_subject(_scenes(clip.path)), model.repertoire.pace)
            delays[clip.action == "stop"].append(own[0] - ticks.trimmed().time[0])
    yield Row(f"{work}: spotted", share(spotted), "", f"{least:.0%}", np.mean(spotted) >= least)
    ours = f"{moves} in {len(cases)} clips, and {stops} wrong stops"
    yield Row("wrong moves", ours, "", f"at most {wrong}", moves <= wrong)
    move, stop = np.median(delays[False]), np.median(delays[True])
    met = move <= 1.0 and stop <= 0.8
    yield Row("median delay", f"{move:.1f} s; `stop` {stop:.1f} s", "", "1.0 s; 0.8 s", met)


def _false_moves(work: str, model: api.GestureModel) -> Row:
    paths = [p for name in _QUIET_SETS for p in (RECORDINGS / name).rglob("*.*") if is_clip(p)]
    moves = [sum(d.action != "stop" for d in _decisions(model, path)) for path in paths]
    minutes = sum(_scenes(path)[-1].time for path in paths) / 60
    ours = (
        f"{np.count_nonzero(moves)} of {len(paths)} clips; {60 * sum(moves) / minutes:.0f} an hour"
    )
    return Row(work, f"{ours}, from {minutes:.1f} min", "", "none", not any(moves))


def _hard_scenes(split: Split) -> Iterator[Row]:
    model = _model(split.taught)
    films = {
        (splits.person_of(clip), clip.action): list(read_clip(clip.path))
        for clip in split.tested
        if clip.path.stem.endswith("_4m")
    }

    def commands(film: scenes.Film) -> list[str]:
        return [decision.action for decision in api.replay(model, film)]

    alone = [
        commands(change(film, seed)) == [action]
        for seed, ((_, action), film) in enumerate(films.items())
        for change in scenes.DISTURBANCES
        if action in ("greeting", "left", "stop")
    ]
    work = "under a shadow, light bands, dusk or a fan: that command and no other"
    yield Row(work, share(alone), "", "11 of 12", np.mean(alone) >= 11 / 12)
    turns = [
        commands(scenes.side_by_side(films[a, first], films[b, second], delay=4)) == expected
        for a, b in (LEFT_OUT, LEFT_OUT[::-1])
        for first in ("greeting", "shrug")
        for second, expected in (("left", [first]), ("stop", [first, "stop"]))
    ]
    yield Row(
        "two people in turn: the first, and either's `stop`", share(turns), "", "all", all(turns)
    )


def measure(peers: bool = True) -> list[Row]:
    """Whole clips, then streams."""
    if not present(SET, *_QUIET_SETS):
        return []
    peers = peers and peer.available()
    new, thirteen = (splits.named_people(SET, LEFT_OUT, actions) for actions in (FIVE, ()))
    own, starter = splits.distances_left_out(new.tested), api.load_model("starter")
    sure = [(clip.action == action, p > 0.95) for clip, action, p in _answers([thirteen])]
    right = [own for own, is_sure in sure if is_sure]
    ours = f"{share(right)}, with {len(right) / len(sure):.0%} of the clips that sure"
    calibrated = np.mean(right) >= 0.92 and 4 * len(right) >= len(sure)
    untaught = [replace(c, action=_STARTER[c.action]) for c in new.tested if c.action in _STARTER]
    return [
        _whole_clips("five, one person, an untaught distance", own, 0.97, peers),
        _whole_clips("five, new people", [new], 0.90, peers),
        _whole_clips("13 commands, new people", [thirteen], 0.64, peers),
        Row("of those, right where over 95% sure", ours, "", "92%, with 25%", calibrated),
        *_streams("five, one person", [(_model(s.taught), c) for s in own for c in s.tested], 0.92),
        *_streams("five, new people", [(_model(new.taught), c) for c in new.tested], 0.85),
        _false_moves("moves where nobody commands", _model(new.taught)),
        *_hard_scenes(new),
        *_streams("`starter`", [(starter, clip) for clip in untaught], 0.85),
        _false_moves("moves where nobody commands, `starter`", starter),
    ]


if __name__ == "__main__":
    show(measure("--ours-only" not in sys.argv))
