"""The solvers at full size, and the whole of `reproduce` against its targets."""

import json
import subprocess
import sys
import time
import tracemalloc
from tempfile import TemporaryDirectory

import numpy as np

from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.decision.iohmm import Posterior, estimate
from behavior_pomdp.decision.simulation import play, random_player
from behavior_pomdp.decision.values import action_values
from behavior_pomdp.experiments.allies import HEAD, true_behaviour
from behavior_pomdp.storage.tasks import load_task
from benchmarks.rows import Row, show
from support.recordings import RECORDINGS

DISPLAYS = 8
_HAIR = 1e-9
"""Makes a limit strict."""


def measure() -> list[Row]:
    """This takes as long as `reproduce` does."""
    return [*card_game(), *experiments()]


def card_game() -> list[Row]:
    """From the tables of 8 displays to Q in all 20,736 contexts, at discount 0.95."""
    task, rng = load_task("cards"), np.random.default_rng(0)
    games = play(task, true_behaviour(task, HEAD).tables, random_player(task, rng), 50, 100, rng)
    displays = (games.displays + len(HEAD) * rng.integers(3, size=len(games.displays))) % DISPLAYS
    tables = estimate(task, games.episodes, Posterior.guessed(np.eye(DISPLAYS)[displays]))

    def solved() -> np.ndarray:
        return Behaviour(task, tables, tables.first, action_values(task, tables)).q_values

    start = time.perf_counter()
    contexts = len(solved())
    seconds = time.perf_counter() - start
    tracemalloc.start()
    solved()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    work = f"solve the card game, {contexts:,} contexts × {DISPLAYS} displays"
    return [
        Row(work, f"{seconds:.2f} s", target="under 2 s", met=seconds < 2),
        Row("its peak allocation", f"{megabytes:.0f} MB", target="under 1 GB", met=megabytes < 1e3),
    ]


def experiments() -> list[Row]:
    """Run the command as a user does. The peer is the paper's figure, on the paper's data."""
    command = [sys.executable, "-m", "behavior_pomdp", "reproduce", "--json"]
    command += ["--data", str(RECORDINGS)] if RECORDINGS.is_dir() else []
    start = time.perf_counter()
    with TemporaryDirectory() as plots:
        output = subprocess.run([*command, "-o", plots], stdout=subprocess.PIPE, check=True).stdout
    minutes = (time.perf_counter() - start) / 60
    results = {row["measure"]: row for row in map(json.loads, output.splitlines())}
    timing = Row("full `reproduce`", f"{minutes:.1f} min", target="under 30 min", met=minutes < 30)
    return [timing, *judged(results)]


def judged(results: dict[str, dict]) -> list[Row]:
    """The rows of `reproduce`, with each learning curve cut down to one point."""
    targets, rows = _targets(results), []
    for measure, row in results.items():
        if row.get("sequences", 50) != 50:
            continue
        work = f"{measure} ({row['data']}, {'real' if row['real'] else 'generated'})"
        target, least, most = targets.pop(measure, ("", 0, 0))
        met = bool(least <= row["value"] <= most) if target else None
        rows.append(Row(work, row["ours"], row["published"] or "", target, met))
    if targets:
        raise LookupError(f"`reproduce` gave no row for {', '.join(targets)}")
    return rows


def _targets(results: dict[str, dict]) -> dict[str, tuple[str, float, float]]:
    """Each target in words, and the least and the most that meet it."""
    targets = {
        "merging from 6 displays: right actions": ("47/48", 47 / 48, 1),
        "merging from 6 displays: folds that end with 4": ("all", 1, 1),
        "splitting from 1 display: folds that end with 4": ("all", 1, 1),
        "symmetry: finds just nod, shake and nothing": ("all", 1, 1),
        "tiger: value at discount 0.95": ("19.37 ± 0.02", 19.35, 19.39),
    }
    for count, miss in (3, 1.0 - _HAIR), (5, 1.1 - _HAIR):
        reward = f"{count} true, R_f 100: reward from 50 sequences"
        targets[reward] = "within 5% of the true model", 0.95 * results[reward]["optimum"], np.inf
        left = f"{count} true, R_f 100: displays left at 200"
        targets[left] = "nearer the truth than the paper", count - miss, count + miss
    predicted, earned = "symmetry: test actions predicted", "R_f 10: mean reward, "
    for measure, rival, words in (
        (predicted, f"no {predicted}", "more than with no symmetry"),
        (earned + "belief policy", earned + "MDP approximation", "more than the MDP's"),
    ):
        targets[measure] = words, results[rival]["value"] + _HAIR, np.inf
    return targets


if __name__ == "__main__":
    show(measure())
