"""CPU time from a BGR picture to a decision, beside MediaPipe Hands lite on the same pictures."""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from behavior_pomdp import api
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.sim.training_bag import write_training_bag
from behavior_pomdp.storage.media.clips import read_clip
from benchmarks import peer, splits, streams
from benchmarks.rows import Row, show
from benchmarks.streams import Film
from support.recordings import present

_SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080))
_TARGET_SIZE, _TARGET = (640, 480), 40
_PASSES = 3


def measure() -> list[Row]:
    """Ours at 30 fps and with flow on every picture, for each size and both kinds of camera."""
    source, model, films = _scene()
    pipeline = api.Pipeline(model)
    rows = [Row("pictures", f"{sum(map(len, films))} of {source}, who gestures throughout")]
    settings = None
    if peer.available():
        costs = {s: _theirs(films[:1], *s) for s in product((1, 2), (True, False))}
        settings = min(costs, key=costs.__getitem__)
        for (hands, pinned), cost in costs.items():
            where = "one processor" if pinned else "all processors"
            used = ", used below" if (hands, pinned) == settings else ""
            rows.append(Row(f"MediaPipe, max_num_hands={hands}, {where}", "", _ms(cost) + used))
    for camera, change in (("standing", streams.unchanged), ("moving", streams.moving_camera)):
        changed = [change(film, seed) for seed, film in enumerate(films)]
        for size in _SIZES:
            rows += _compared(pipeline, [_sized(film, size) for film in changed], camera, settings)
    return rows


def _scene() -> tuple[str, api.GestureModel, list[Film]]:
    """A model, and three gestures at 640×480 and 30 fps that it was not taught."""
    with TemporaryDirectory() as folder:
        if present("arm-gestures"):
            split = splits.people_left_out()[-1]
            model = api.train(splits.imported(split.taught, Path(folder)))
            clips = {clip.action: clip.path for clip in split.tested}.values()
            return "a real person", model, [list(read_clip(clip)) for clip in clips]
        write_training_bag(Path(folder) / "takes.bag")
        operator = GeneratedOperator(seed=1, size=_TARGET_SIZE, fps=30)
        films: list[Film] = [list(operator.take(action)) for action in ("left", "forward", "stop")]
        return "a generated operator", api.train(Path(folder) / "takes.bag"), films


def _sized(film: Film, size: tuple[int, int]) -> Film:
    """Scaled to the height, and widened with the mirror image of its sides."""
    width, height = size
    side = (width - height * 4 // 3) // 2
    scaled = ((time, cv2.resize(p, (width - 2 * side, height))) for time, p in film)
    return [(t, cv2.copyMakeBorder(p, 0, 0, side, side, cv2.BORDER_REFLECT)) for t, p in scaled]


def _compared(
    pipeline: api.Pipeline, films: Sequence[Film], camera: str, settings: tuple[int, bool] | None
) -> Iterator[Row]:
    height, width = films[0][0][1].shape[:2]
    theirs = _theirs(films, *settings) if settings else None
    judged = (width, height) == _TARGET_SIZE
    for rate, step in (("mean at 30 fps", 1), ("flow on every picture", 2)):
        work = f"{width}×{height}, {camera}, {rate}"
        ours = _ours(pipeline, [film[::step] for film in films])
        if theirs is None:
            yield Row(work, _ms(ours))
            continue
        ratio = theirs / ours
        target, met = (f"1/{_TARGET}", ratio >= _TARGET) if judged else ("", None)
        plotted = ratio if judged or camera == "standing" else None
        yield Row(work, f"{_ms(ours)}, 1/{ratio:.1f}", _ms(theirs), target, met, plotted)


def _ours(pipeline: api.Pipeline, films: Sequence[Film]) -> float:
    """CPU seconds a picture, over all threads: the median of a few passes."""
    passes = []
    for _ in range(_PASSES):
        start = time.process_time()
        for film in films:
            pipeline.reset()
            for stamp, picture in film:
                pipeline.step(picture, stamp)
        passes.append(time.process_time() - start)
    return float(np.median(passes)) / sum(map(len, films))


def _theirs(films: Sequence[Film], hands: int, pinned: bool) -> float:
    """The same on every second picture, without each film's first, on which it sets itself up."""
    with peer.mediapipe("hands", hands, pinned) as worker:
        runs = [worker.measure([picture for _, picture in film[::2]]) for film in films]
    return float(np.mean([seconds for run in runs for seconds in run["seconds"][1:]]))


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:.{2 if seconds < 0.01 else 1}f} ms"


if __name__ == "__main__":
    show(measure())
