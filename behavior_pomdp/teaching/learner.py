"""Training in another process, where it holds up neither the pictures nor the robot."""

import functools
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from behavior_pomdp.decision.task import Task
from behavior_pomdp.errors import TrainingError
from behavior_pomdp.evaluation import Evaluation, cross_validate
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import make_recognizer
from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.teaching.answers import Answers
from behavior_pomdp.teaching.from_starter import learn_beside_starter
from behavior_pomdp.training import Options, fit, read_footage
from behavior_pomdp.training.extraction import Footage, Recording
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.settings import FLOW, VisionSettings

Result = TypeVar("Result")
_NICENESS = 5
_FOLDS = 4
_GROUP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Learner:
    """One worker of low priority, which ends with this process however that ends."""

    def __init__(self) -> None:
        # A forked child would inherit the threads of DDS and of the camera in mid-stride.
        context = multiprocessing.get_context("spawn")
        lifeline, self._holding = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(1, context, _serve_while, (lifeline,))
        # These reach the whole process group. The worker inherits the block, to train after them.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, _GROUP_SIGNALS)
        try:
            self._pool.submit(_compile)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        """Have the worker make a call. `result_of` takes the result."""
        try:
            return self._pool.submit(function, *arguments)
        except BrokenExecutor as error:
            raise _ended() from error

    def __enter__(self) -> "Learner":
        return self

    def __exit__(self, *_: object) -> None:
        self._holding.close()
        self._pool.shutdown()


def result_of(future: "Future[Result]") -> Result:
    """What a call returned, or the error that it raised."""
    try:
        return future.result()
    except BrokenExecutor as error:
        raise _ended() from error


def learn(bags: tuple[Path, ...], vision: VisionSettings, task: Task | None = None) -> GestureModel:
    """What `train` makes of the bags."""
    return fit(_footage(bags, vision), Options(task))


def learn_from_starter(bags: tuple[Path, ...], vision: VisionSettings) -> GestureModel:
    """The same, with the starter model's gestures too."""
    return learn_beside_starter(_footage(bags, vision))


def assess(
    bags: tuple[Path, ...], vision: VisionSettings, task: Task | None = None
) -> Evaluation | None:
    """How takes fare when they are left out; None if there are too few to leave any out."""
    try:
        return cross_validate(_footage(bags, vision), Options(task), folds=_FOLDS)
    except TrainingError:
        return None


class Retraining:
    """Keeps a model up to date with a sitting's answers, on top of the takes in earlier `bags`.

    The answers must be measured as the bags are. Without bags, `mirrored` says how they are.
    """

    def __init__(
        self, learner: Learner, bags: tuple[Path, ...], vision: VisionSettings, mirrored: bool
    ) -> None:
        self._learner, self._earlier = learner, (bags, vision, mirrored)
        self._packed: list[bytes] = []
        self._submitted = 0
        self._job: Future[GestureModel | None] | None = None

    @property
    def busy(self) -> bool:
        """Whether some answer that `poll` has seen is not yet in a model."""
        return self._job is not None

    def poll(self, answers: Answers) -> GestureModel | None:
        """A new model, if one is ready."""
        model = None
        if self._job and self._job.done():
            model, self._job = result_of(self._job), None
        if self._job is None and self._submitted < answers.count:
            # Pickling every take anew would hold the interpreter, and so the executor, too long.
            settled = max(len(self._packed) - 1, 0)
            self._packed[settled:] = map(pickle.dumps, answers.recordings[settled:])
            self._submitted = answers.count
            bags, vision, mirrored = self._earlier
            problem = bags, vision if bags else answers.vision, mirrored
            self._job = self._learner.submit(_relearn, *problem, tuple(self._packed))
        return model


def _relearn(
    bags: tuple[Path, ...], vision: VisionSettings, mirrored: bool, packed: Sequence[bytes]
) -> GestureModel | None:
    earlier = _footage(bags, vision) if bags else Footage((), vision, mirrored)
    recordings = (*earlier.recordings, *map(pickle.loads, packed))
    try:
        return fit(replace(earlier, recordings=recordings))
    except TrainingError:
        return None  # The first answers may not support a model yet.


@functools.lru_cache(maxsize=1)
def _footage(bags: tuple[Path, ...], vision: VisionSettings) -> Footage:
    return read_footage(bags, vision)


def _compile() -> None:
    """Learn from noise, so that a first run compiles its kernels while the operator gestures."""
    vision, rng = VisionSettings(front_end=FLOW), np.random.default_rng(0)
    moving = replace(Features.blank(vision), interval=0.1, speed=1.0)
    moving = replace(moving, precision=np.eye(vision.flow_size), confidence=np.ones(1))
    take = tuple(
        replace(moving, time=0.1 * n, information=rng.normal(size=vision.flow_size))
        for n in range(12)
    )
    with suppress(TrainingError):
        make_recognizer(fit(Footage((Recording(take, (Trial("noise", True),)),), vision)))


def _serve_while(lifeline: Connection) -> None:
    def wait() -> None:
        lifeline.poll(None)
        os._exit(0)

    os.nice(_NICENESS)
    threading.Thread(target=wait, daemon=True).start()


def _ended() -> TrainingError:
    return TrainingError(
        "the training process was killed, perhaps for lack of memory: "
        "the takes are saved, so start `teach` again"
    )
