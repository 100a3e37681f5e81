"""How long each command takes from the shell, on small and large generated inputs."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from behavior_pomdp.cli.main import COMMANDS
from behavior_pomdp.sim.operator import ACTIONS, GeneratedOperator
from behavior_pomdp.storage.media.video_writer import writing_video
from benchmarks.commands import command, python
from benchmarks.rows import Row, show
from support.recordings import CHECKOUT

_TIGER = CHECKOUT / "config" / "problems" / "tiger.pomdp"
_API = """
import sys
from behavior_pomdp import api
model = api.train(sys.argv[1])
api.classify(model, sys.argv[2])
list(api.replay(model, sys.argv[2]))
"""


@dataclass(frozen=True)
class Scale:
    """The size of a set of inputs."""

    size: tuple[int, int]
    copies: int
    """Of one take of each action."""
    seconds: int
    """Of the video to replay."""
    track_rows: int


_SMALL, _LARGE = Scale((320, 240), 2, 5, 500), Scale((1280, 720), 4, 20, 5000)


def measure() -> list[Row]:
    """The first compilation comes first, and the other commands use the code that it leaves."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        small, large = _inputs(folder / "small", _SMALL), _inputs(folder / "large", _LARGE)
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "compiled")}
        rows = [*_help(), _compilation(small, environment)]
        command("solve", _TIGER, environment=environment)  # it has kernels of its own
        for place, scale in ((small, _SMALL), (large, _LARGE)):
            for work, words in _lines(place, scale).items():
                rows.append(Row(work, str(python(*words, environment=environment))))
        return rows


def _help() -> Iterator[Row]:
    def quickest(*words: str) -> float:
        return min(command(*words, "--help").seconds for _ in range(3))

    each = {name: quickest(name) for name in COMMANDS}
    slowest = max(each, key=each.__getitem__)
    for work, seconds in (
        ("`--help`", quickest()),
        (f"slowest: `{slowest} --help`", each[slowest]),
    ):
        yield Row(work, f"{seconds:.2f} s", "", "0.3 s", seconds < 0.3)


def _compilation(folder: Path, environment: dict[str, str]) -> Row:
    """A new user's first `train` and `replay` compile all that driving needs."""
    bag, model = folder / "takes.bag", folder / "model.npz"
    command("import-clips", folder / "clips", "-o", bag)
    lines = ("train", bag, "-o", model), ("replay", model, folder / "video.mp4")
    costs = [command(*words, environment=environment) for words in lines]
    seconds = sum(cost.seconds for cost in costs)
    told = bool(re.search("compil", costs[0].messages, re.IGNORECASE))
    ours = f"{seconds:.1f} s, with {'a' if told else 'no'} message"
    work = "first `train` and `replay`, which compile"
    return Row(work, ours, "", "30 s, with a message", seconds < 30 and told)


def _lines(folder: Path, scale: Scale) -> dict[str, list[object]]:
    """Python's arguments for each piece of work, in an order in which each finds its input."""
    bag, model, video = folder / "takes.bag", folder / "model.npz", folder / "video.mp4"
    tracks, reactions = folder / "tracks.csv", folder / "reactions.npz"
    clips = sorted((folder / "clips").glob("*/0.mp4"))
    size = "×".join(map(str, scale.size))
    takes, film = f"{len(clips) * scale.copies} takes at {size}", f"{scale.seconds} s at {size}"
    rows = f"{scale.track_rows:,} rows"
    lines: dict[str, list[object]] = {
        f"`import-clips`, {takes}": ["import-clips", folder / "clips", "-o", bag],
        f"`train`, {takes}": ["train", bag, "-o", model],
        f"`evaluate`, {takes}": ["evaluate", bag],
        f"`inspect -o`, {takes}": ["inspect", model, "-o", folder / "report.html"],
        f"`classify`, {len(clips)} clips at {size}": ["classify", model, *clips],
        f"`replay`, {film}": ["replay", model, video],
        f"`replay -o`, {film}": ["replay", model, video, "-o", folder / "out.mp4"],
        f"`arl train`, {rows}": ["arl", "train", tracks, "-o", reactions],
        f"`arl predict`, {rows}": [
            *("arl", "predict", reactions, tracks),
            *("--horizon", 1, "-o", folder / "out.csv"),
        ],
    }
    if scale == _SMALL:
        lines["`solve`, the tiger problem"] = ["solve", _TIGER]
    every = {work: ["-m", "behavior_pomdp", *words] for work, words in lines.items()}
    return {**every, f"Python API: train, classify and replay, {takes}": ["-c", _API, bag, video]}


def _inputs(folder: Path, scale: Scale) -> Path:
    """Write clips/<action>/<take>.mp4, video.mp4 and tracks.csv."""
    operator, pictures = GeneratedOperator(seed=11, size=scale.size, fps=15, person=3), []
    for action in (*ACTIONS, "none"):
        first = folder / "clips" / action / "0.mp4"
        first.parent.mkdir(parents=True)
        with writing_video(first) as video:
            for time, picture in operator.take(action):
                video.add(time, picture)
                pictures.append(picture)
        for copy in range(1, scale.copies):
            first.with_stem(str(copy)).hardlink_to(first)
    with writing_video(folder / "video.mp4") as video:
        for number, picture in zip(range(15 * scale.seconds), cycle(pictures)):
            video.add(number / 15, picture)
    # One person wanders, and the other follows a third of a second later.
    steps = np.random.default_rng(0).normal(0, 0.01, (scale.track_rows + 5, 6))
    leader = np.sin(np.cumsum(steps + 0.05, axis=0))
    table = np.column_stack([np.arange(scale.track_rows) / 15, leader[5:], leader[:-5]])
    heads = ",".join(["time", *(f"{person}_{n}" for person in "ab" for n in range(6))])
    np.savetxt(folder / "tracks.csv", table, "%.5f", ",", header=heads, comments="")
    return folder


if __name__ == "__main__":
    show(measure())
