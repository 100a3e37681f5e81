"""CPU time from a BGR picture to a decision, beside MediaPipe on the same pictures."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from behavior_pomdp import api
from behavior_pomdp.storage.media.clips import read_clip
from benchmarks import peer, people, splits, streams
from benchmarks.rows import Row, show
from benchmarks.streams import Film
from support.recordings import RECORDINGS, present

_RATE, _SECONDS = 30, 30
_PEER_PICTURES = 120


def measure() -> list[Row]:
    """Half a minute of each kind of scene, at 30 fps."""
    if not present(people.SET, "arm-gestures"):
        return []
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        five = splits.named_people(people.SET, people.LEFT_OUT, people.FIVE).taught
        body = api.train(splits.imported(five, Path(one)))
        arms = splits.people_left_out()[-1]
        flow = api.train(
            splits.imported(arms.taught, Path(other)), None, api.VisionSettings(front_end="flow")
        )
    folder = RECORDINGS / people.SET
    waving = _looped(folder / "greeting" / "s6_4m.avi", since=2.0)
    standing = _looped(min(folder.glob("none/s[68]_4m_static*")))
    swinging = _looped(arms.tested[0].path)
    wide = [(t, cv2.resize(p, (1440, 1080))) for t, p in waving[: 5 * _RATE]]
    return [
        _compared("body, waving without a break", body, waving, "pose", 10),
        _compared(
            "body, raising and lowering the arms without a break", body, swinging, "pose", 10
        ),
        _compared("body, standing", body, standing, "pose", 25),
        _compared("body, waving, 1440×1080", body, wide, "pose"),
        _compared("flow", flow, swinging, "hands", 50),
        _compared("flow, moving camera", flow, streams.moving_camera(swinging[:150]), "hands", 50),
    ]


def _looped(path: Path, since: float = 0.0) -> Film:
    """A clip played forwards and backwards at its own speed. Each picture is a copy of its own."""
    film = [(time, picture) for time, picture in read_clip(path) if time >= since]
    pictures, rate = [p for _, p in film + film[::-1]], len(film) / (film[-1][0] - film[0][0])
    times = np.arange(_RATE * _SECONDS) / _RATE
    return [(t, pictures[int(t * rate) % len(pictures)].copy()) for t in times.tolist()]


def _compared(work: str, model: api.GestureModel, film: Film, kind: str, target: int = 0) -> Row:
    pipeline, waits = api.Pipeline(model), []
    for stamp, picture in film:
        start = time.process_time()
        pipeline.step(picture, stamp)
        waits.append(time.process_time() - start)
    ours = float(np.mean(waits))
    text = f"{1000 * ours:.2f} ms, at most {1000 * max(waits):.0f} ms"
    if not peer.available():
        return Row(work, text)
    # One processor is its cheapest setting. On its first picture it sets itself up.
    with peer.mediapipe(kind, one_processor=True) as worker:
        theirs = np.mean(worker.measure([p for _, p in film[:_PEER_PICTURES]])["seconds"][1:])
    ratio = float(theirs / ours)
    goal, met = (f"1/{target}", ratio >= target) if target else ("", None)
    peers = f"{1000 * theirs:.1f} ms, {kind.title()}"
    return Row(work, f"{text}: 1/{ratio:.1f}", peers, goal, met, ratio)


if __name__ == "__main__":
    show(measure())
