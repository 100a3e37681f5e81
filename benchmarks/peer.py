"""The usual alternative: MediaPipe's landmarks, and one hmmlearn model for each action."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.storage.media.clips import read_clip
from benchmarks.streams import Change, Film, unchanged
from support.recordings import CHECKOUT

PYTHON = Path(os.environ.get("MEDIAPIPE_PYTHON", CHECKOUT / ".venv-mediapipe" / "bin" / "python"))
_RATE = 10.0
"""Frames a second that landmarks are found at, or a clip's own rate if that is lower."""
_STATES = 4
_SHOULDERS, _ARMS, _FINGERTIPS = [11, 12], [13, 14, 15, 16], [4, 8, 12, 16, 20]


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


def tracks(kind: str, paths: Sequence[Path], change: Change = unchanged) -> dict[Path, Floats]:
    """(frames with landmarks, features) of each clip after `change`, found on every processor."""

    def share(own: Sequence[tuple[int, Path]]) -> dict[Path, Floats]:
        with mediapipe(kind) as worker:
            return {p: _track(worker, kind, change(list(read_clip(p)), n)) for n, p in own}

    count, numbered = min(cpu_count(), 4), list(enumerate(paths))
    jobs = (delayed(share)(numbered[first::count]) for first in range(count))
    parts = Parallel(n_jobs=count, backend="threading")(jobs)
    return {path: track for part in parts for path, track in part.items()}


def _track(worker: MediaPipe, kind: str, film: Film) -> Floats:
    """Shape in body or hand units, then its velocity and that of the whole hand."""
    rate = (len(film) - 1) / (film[-1][0] - film[0][0])
    film = film[:: max(round(rate / _RATE), 1)]
    found = worker.measure([picture for _, picture in film])["landmarks"]
    times = [time for (time, _), points in zip(film, found, strict=True) if points]
    if len(times) < 2:
        return np.zeros((0, 0))
    points = np.array([points for points in found if points]) * film[0][1].shape[1::-1]
    ends, moving = (_SHOULDERS, _ARMS) if kind == "pose" else ([0, 9], _FINGERTIPS)
    unit = np.median(np.linalg.norm(points[:, ends[0]] - points[:, ends[1]], axis=1))
    origin = points[:, ends].mean(axis=1, keepdims=True)
    shape = (points[:, moving] - origin).reshape(len(times), -1) / unit
    movers = shape if kind == "pose" else origin[:, 0] / unit
    return np.hstack([shape, np.gradient(movers, times, axis=0)])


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
        """The action, or None where MediaPipe found nothing."""
        if not len(track) or not self._models:
            return None
        return max(self._models, key=lambda action: self._models[action].score(self._scaled(track)))

    def _scaled(self, track: Floats) -> Floats:
        return (track - self._centre) / self._spread
