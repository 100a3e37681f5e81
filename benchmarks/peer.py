"""The usual alternatives: MediaPipe Pose with the nearest take, and Farneback flow with HMMs."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from joblib import Parallel, cpu_count, delayed
from scipy.spatial.distance import cdist

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.storage.media.clips import read_clip
from benchmarks.streams import Change, Film, unchanged
from support.recordings import CHECKOUT

PYTHON = Path(os.environ.get("MEDIAPIPE_PYTHON", CHECKOUT / ".venv-mediapipe" / "bin" / "python"))
_RATE = 10.0
"""Frames a second that landmarks are found at, or a clip's own rate if that is lower."""
_STATES = 4
_SHOULDERS, _ARMS = [11, 12], [13, 14, 15, 16, 19, 20]
"""Elbows, wrists and index fingers, each left and then right."""
_SIDES = {"left": "right", "right": "left"}


@cache
def available() -> bool:
    """Whether MediaPipe's environment exists. It says so once if not."""
    if not PYTHON.exists():
        print(f"Leaving MediaPipe out: {PYTHON} is absent; `make bench` makes it.", file=sys.stderr)
    return PYTHON.exists()


@dataclass(frozen=True)
class MediaPipe:
    """A running `mediapipe_worker`."""

    process: subprocess.Popen[str]
    folder: Path

    def measure(self, pictures: Sequence[Picture]) -> dict[str, Any]:
        """The `landmarks` (or None) and the CPU `seconds` of each BGR picture of one clip."""
        assert self.process.stdin and self.process.stdout
        np.save(self.folder / "clip.npy", np.stack(pictures))
        print(self.folder / "clip.npy", file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(f"MediaPipe failed:\n{(self.folder / 'log').read_text()[-2000:]}")
        return dict(json.loads(line))


@contextmanager
def mediapipe(kind: str, hands: int = 1, one_processor: bool = False) -> Iterator[MediaPipe]:
    """Start Hands lite or Pose, on one processor or on all."""
    worker = Path(__file__).with_name("mediapipe_worker.py")
    command = [str(word) for word in (PYTHON, "-I", worker, kind, hands, int(one_processor))]
    pipe = subprocess.PIPE
    with (
        TemporaryDirectory() as folder,
        (Path(folder) / "log").open("w") as log,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True) as process,
    ):
        yield MediaPipe(process, Path(folder))


def tracks(
    kind: str, paths: Sequence[Path], change: Change = unchanged, rate: float = _RATE
) -> dict[Path, Floats]:
    """(frames, features) of each clip after `change`, by `pose` or `flow`, on every processor."""

    def share(own: Sequence[tuple[int, Path]]) -> dict[Path, Floats]:
        films = ((p, _thinned(change(list(read_clip(p)), n), rate)) for n, p in own)
        if kind == "flow":
            return {path: _flow_track(film) for path, film in films}
        with mediapipe(kind) as worker:
            return {path: _pose_track(worker, film) for path, film in films}

    count, numbered = min(cpu_count(), 4), list(enumerate(paths))
    jobs = (delayed(share)(numbered[first::count]) for first in range(count))
    parts = Parallel(n_jobs=count, backend="threading")(jobs)
    return {path: track for part in parts for path, track in part.items()}


def _thinned(film: Film, rate: float) -> Film:
    return film[:: max(round((len(film) - 1) / (film[-1][0] - film[0][0]) / rate), 1)]


def _pose_track(worker: MediaPipe, film: Film) -> Floats:
    """The arms in shoulder widths, and how far they would go in 0.2 s."""
    found = worker.measure([picture for _, picture in film])["landmarks"]
    times = [time for (time, _), points in zip(film, found, strict=True) if points]
    if len(times) < 2:
        return np.zeros((0, 0))
    points = np.array([points for points in found if points]) * film[0][1].shape[1::-1]
    unit = np.median(np.linalg.norm(np.diff(points[:, _SHOULDERS], axis=1), axis=2))
    arms = points[:, _ARMS] - points[:, _SHOULDERS].mean(axis=1, keepdims=True)
    shape = arms.reshape(len(times), -1) / unit
    return np.hstack([shape, 0.2 * np.gradient(shape, times, axis=0)])


def _flow_track(film: Film) -> Floats:
    """Farneback flow at 64×64, averaged over the whole picture and over each of 3×3 cells."""
    greys = [cv2.cvtColor(cv2.resize(p, (64, 64)), cv2.COLOR_BGR2GRAY) for _, p in film]
    rows = []
    for old, new in pairwise(greys):
        flow = cv2.calcOpticalFlowFarneback(old, new, None, 0.5, 3, 9, 3, 5, 1.1, 0)
        cells = cv2.resize(flow, (3, 3), interpolation=cv2.INTER_AREA)
        rows.append(np.arcsinh(3 * np.append(cells, flow.mean(axis=(0, 1)))))
    return np.array(rows)


class NearestTake:
    """The action of the nearest take or mirrored take, under dynamic time warping."""

    def __init__(self, tracks: Sequence[Floats], actions: Sequence[str]) -> None:
        self._takes = [(t, a) for t, a in zip(tracks, actions, strict=True) if len(t)]
        self._takes += [
            ((t.reshape(len(t), -1, 2, 2)[:, :, ::-1] * (-1, 1)).reshape(t.shape), _SIDES.get(a, a))
            for t, a in self._takes
        ]

    def classify(self, track: Floats) -> str | None:
        """The action, or None where MediaPipe found nothing."""
        if not len(track):
            return None
        return min(self._takes, key=lambda take: _warped_distance(track, take[0]))[1]


def _warped_distance(first: Floats, second: Floats) -> float:
    best = np.append(0, np.full(len(second), np.inf))
    for costs in cdist(first, second):
        # Steps along the row are a running minimum, once the row's own costs are taken out.
        sums = np.cumsum(costs)
        entering = costs + np.minimum(best[1:], best[:-1])
        best = np.append(np.inf, sums + np.minimum.accumulate(entering - sums))
    return float(best[-1] / (len(first) + len(second)))


class Classifier:
    """A Gaussian HMM for each action, on standardised features. The likeliest one wins."""

    def __init__(self, tracks: Sequence[Floats], actions: Sequence[str]) -> None:
        from hmmlearn.hmm import GaussianHMM

        logging.getLogger("hmmlearn").setLevel(logging.ERROR)
        usable = [(t, a) for t, a in zip(tracks, actions, strict=True) if len(t) >= _STATES]
        self._models = {}
        if usable:
            frames = np.vstack([track for track, _ in usable])
            self._centre, self._spread = frames.mean(axis=0), frames.std(axis=0) + 1e-9
        for action in sorted({action for _, action in usable}):
            own = [self._scaled(track) for track, name in usable if name == action]
            # Without these priors, a few short takes give variances and transitions of zero.
            priors = {"covars_prior": 2.0, "transmat_prior": 1.1, "startprob_prior": 1.1}
            model = GaussianHMM(_STATES, n_iter=20, random_state=0, means_weight=0.1, **priors)
            self._models[action] = model.fit(np.vstack(own), [len(track) for track in own])

    def classify(self, track: Floats) -> str | None:
        """The action, or None for an empty track."""
        if not len(track) or not self._models:
            return None
        return max(self._models, key=lambda action: self._models[action].score(self._scaled(track)))

    def _scaled(self, track: Floats) -> Floats:
        return (track - self._centre) / self._spread
