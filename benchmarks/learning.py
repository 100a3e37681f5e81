"""What learning costs: an EM iteration, training from video, and how it grows and spreads."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from joblib import cpu_count, parallel_config

from behavior_pomdp import api
from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.chains import Chains, forward_backward
from behavior_pomdp.displays.coupled import most_probable
from behavior_pomdp.displays.gaussians import Gaussians, quadratic_terms
from behavior_pomdp.displays.weighting import StatePrior
from behavior_pomdp.evaluation.model_summary import counted
from behavior_pomdp.sim.training_bag import write_training_bag
from benchmarks import peer, splits
from benchmarks.commands import command
from benchmarks.rows import Row, show
from support.recordings import present

_ITERATIONS = 5
_PASSES = 2


@dataclass(frozen=True)
class Problem:
    """A plain HMM, and sequences of one length laid end to end."""

    transitions: Floats
    states: Gaussians
    points: Floats
    length: int

    @classmethod
    def generated(cls, states: int, features: int, sequences: int, length: int) -> "Problem":
        """A random model and its own samples. The states overlap, so that EM has work to do."""
        rng = np.random.default_rng(0)
        transitions = (np.eye(states) + rng.dirichlet(np.ones(states), states)) / 2
        means = rng.normal(0, 0.5, (states, features))
        roots = np.eye(features) + rng.normal(0, 0.3 / features**0.5, (*means.shape, features))
        path = []
        for step in range(sequences * length):
            path.append(rng.choice(states, p=transitions[path[-1]] if step % length else None))
        noise = rng.normal(size=(len(path), features))
        points = means[path] + np.einsum("tij,tj->ti", roots[path], noise)
        return cls(transitions, Gaussians(means, roots @ roots.transpose(0, 2, 1)), points, length)


def our_em(problem: Problem) -> float:
    """Run EM on a coupled HMM whose other chain has one state. Return the first log-likelihood."""
    (frames, d), count = problem.points.shape, len(problem.transitions)
    first = np.full((1, count), 1 / count)
    chains = Chains(np.ones(1), first, np.ones((1, count, 1)), problem.transitions[None])
    states = Gaussians(problem.states.means, problem.states.covariances)  # with nothing cached
    prior = StatePrior(problem.points.mean(axis=0), np.cov(problem.points.T), 1.0, 1.0, 1.0)
    terms, weights, totals = quadratic_terms(problem.points), np.ones(d), []
    bounds = np.arange(0, frames + 1, problem.length)
    for _ in range(_ITERATIONS):
        logs, other = states.log_density(terms), np.zeros((frames, 1))
        posterior = forward_backward(chains, logs, other, bounds, np.ones(len(bounds) - 1))
        states, weights = prior.updated(states, weights, states.moments(terms, posterior.motion))
        chains = most_probable(posterior.counts)
        totals.append(posterior.log_likelihoods.sum())
    return float(totals[0] - frames * d / 2 * np.log(2 * np.pi))


def hmmlearn_em(problem: Problem, implementation: str) -> float:
    """The same in hmmlearn."""
    from hmmlearn.hmm import GaussianHMM

    count = len(problem.transitions)
    model = GaussianHMM(
        count,
        "full",
        n_iter=_ITERATIONS,
        tol=-np.inf,
        init_params="",
        implementation=implementation,
    )
    model.startprob_, model.transmat_ = np.full(count, 1 / count), problem.transitions.copy()
    model.means_, model.covars_ = problem.states.means.copy(), problem.states.covariances.copy()
    model.fit(problem.points, [problem.length] * (len(problem.points) // problem.length))
    return float(model.monitor_.history[0])


def measure() -> list[Row]:
    """Without the recordings, a generated operator stands in where no peer is needed."""
    rows = [*_iteration(144), *_iteration(1)]
    with TemporaryDirectory() as name:
        folder, bag = Path(name), Path(name) / "generated.bag"
        write_training_bag(bag)
        command("train", bag, "-o", folder / "model.npz")  # so that all is compiled
        if present("swipes"):
            rows += _from_video("swipes", 11, "flow", folder / "swipes")
            bag = folder / "swipes" / "takes.bag"
        if present("arm-gestures"):
            rows += _from_video("arm-gestures", 6, "pose", folder / "arms")
        return [*rows, *_scaling(bag, folder)]


def _timed(
    work: Callable[[], Any], clock: Callable[[], float], passes: int = 1
) -> tuple[Any, float]:
    """The result, and the least time of any pass."""
    seconds = []
    for _ in range(passes):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return result, min(seconds)


def _iteration(sequences: int) -> Iterator[Row]:
    """hmmlearn pays for each sequence, so one long sequence is its best case."""
    from threadpoolctl import threadpool_limits

    problem, clock = Problem.generated(16, 36, sequences, 4320 // sequences), time.process_time
    with threadpool_limits(1):
        likelihood, ours = _timed(lambda: our_em(problem), clock, _PASSES)
        peers = {
            name: _timed(lambda name=name: hmmlearn_em(problem, name), clock, _PASSES)
            for name in ("scaling", "log")
        }
    faster = min(peers, key=lambda name: peers[name][1])
    (expected, theirs), unit = peers[faster], 1000 / _ITERATIONS
    yield _beside(
        f"EM iteration, {counted(sequences, 'sequence')}",
        f"{ours * unit:.1f} ms",
        f"{theirs * unit:.1f} ms ({faster})",
        theirs / ours,
    )
    same = bool(np.isclose(likelihood, expected, rtol=1e-9))
    yield Row("its log-likelihood", f"{likelihood:.3f}", f"{expected:.3f}", "the same", same)


def _beside(work: str, ours: str, theirs: str, ratio: float, least: int = 2) -> Row:
    return Row(work, f"{ours}, {ratio:.1f}× as fast", theirs, f"{least}×", ratio >= least, ratio)


def _from_video(name: str, takes: int, kind: str, folder: Path) -> Iterator[Row]:
    """`import-clips` and `train` as new processes, against landmarks and an HMM an action."""
    clips, bag = splits.first_takes(takes, name).taught, folder / "takes.bag"
    folder.mkdir()
    importing = command("import-clips", clips[0].path.parents[1], "--first", takes, "-o", bag)
    learning = command("train", bag, "-o", folder / "model.npz")
    work = f"`train`, {len(clips)} {name}"
    if name == "swipes":
        met = learning.seconds < 10 and learning.megabytes < 500
        yield Row(work, str(learning), "", "10 s, 500 MB", met)
    else:
        yield Row(work, str(learning))
    if not peer.available():
        return

    def train_peer() -> peer.Classifier:
        tracks = peer.tracks(kind, [clip.path for clip in clips])
        return peer.Classifier([tracks[c.path] for c in clips], [c.action for c in clips])

    ours, theirs = importing.seconds + learning.seconds, _timed(train_peer, time.perf_counter)[1]
    work = f"training from video, {len(clips)} {name}"
    yield _beside(work, f"{ours:.1f} s", f"{theirs:.1f} s ({kind.title()})", theirs / ours, 1)


def _scaling(bag: Path, folder: Path) -> Iterator[Row]:
    from distributed import Client, get_task_stream

    model, once = _timed(lambda: api.train(bag), time.perf_counter, _PASSES)
    takes = len(model.takes)
    copies = [shutil.copytree(bag, folder / f"copy{number}.bag") for number in range(10)]
    _, tenfold = _timed(lambda: api.train(copies), time.perf_counter)
    ours = f"{tenfold:.1f} s against {once:.1f} s, {tenfold / once:.1f}×"
    yield Row(f"{10 * takes} takes against {takes}", ours, "", "at most 11×", tenfold <= 11 * once)

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    _, alone = _timed(lambda: api.train(bag), time.perf_counter, _PASSES)
    os.sched_setaffinity(0, cores)
    work, gain = f"{cpu_count()} cores against one", alone / once
    yield Row(work, f"{once:.1f} s against {alone:.1f} s, {gain:.2f}×", "", "1.2×", gain >= 1.2)

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        Client(n_workers=2, threads_per_worker=1, worker_dashboard_address="127.0.0.1:0", **local),
        parallel_config("dask"),
        get_task_stream() as tasks,
    ):
        same = api.train(bag).fingerprint == model.fingerprint
    workers = len({task["worker"] for task in tasks.data})
    ours = f"{'the same' if same else 'another'} model, with tasks on {workers} workers"
    yield Row("on Dask, two local workers", ours, "", "the same model", same and workers == 2)


if __name__ == "__main__":
    show(measure())
