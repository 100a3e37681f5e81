"""Teaching: the guided sitting against the clock, and the learning curve from right and wrong.

It also redraws docs/teaching.png. `python -m benchmarks.teaching curve` runs that half alone.
"""

import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure

from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.teaching.plan import DEFAULT_ACTIONS
from benchmarks.rows import Row, show
from support.recordings import CHECKOUT, RECORDINGS, present
from support.rig import Rig
from support.teaching_game import Curve, load_clips, play
from support.teaching_operator import ScriptedOperator, Terminal, drive

PLOT = CHECKOUT / "docs" / "teaching.png"
_SECONDS, _ACCURACY, _INTERACTIONS = 120, 0.95, 60
_SEEDS, _ROUNDS = 5, 4
_SPLITS = {"random split": False, "early takes teach, late ones test": True}


def measure() -> list[Row]:
    """All rows."""
    return [*sitting(), *learning_curves()]


def sitting() -> list[Row]:
    """`teach` with its defaults in real time, from the command to the exit; then `run`."""
    with Rig() as rig:
        model, start = rig.folder / "gestures.npz", time.monotonic()
        with Terminal(rig.environment, "-o", model, "--topic", "image_raw") as terminal:
            operator = ScriptedOperator(rig, terminal, real_time=True)
            operator.stand_until("Press Enter")
            operator.perform(operator.person.idle(1.0))
            terminal.press("\r")
            operator.follow()
            if terminal.finish():
                raise RuntimeError(terminal.screen)
        seconds = time.monotonic() - start
        gestures = DEFAULT_ACTIONS * _ROUNDS
        peaks = drive(rig, operator.camera, model, GeneratedOperator(seed=1), gestures)
    velocities = driving_settings(Parameters().of("policy_executor")).velocities
    wanted = [(velocities[name].linear, velocities[name].angular) for name in gestures]
    right = sum(peak == goal for peak, goal in zip(peaks, wanted, strict=True))
    wrong = sum(peak not in (goal, None) for peak, goal in zip(peaks, wanted, strict=True))
    return [
        Row(
            "`teach`, four generated gestures, training included",
            f"{seconds:.0f} s, {len(operator.asked)} takes",
            target=f"{_SECONDS} s",
            met=seconds <= _SECONDS,
        ),
        Row(
            "then `run`, on another day",
            f"{right}/{len(gestures)} obeyed at the first try, {wrong} wrong",
            target="all obeyed",
            met=right == len(gestures),
        ),
    ]


def learning_curves() -> list[Row]:
    """The feedback game on real swipes, for each split and seed."""
    if not present("swipes"):
        return []
    clips, curves = load_clips(RECORDINGS / "swipes"), {}
    for name, in_order in _SPLITS.items():
        with TemporaryDirectory() as folder:
            curves[name] = [
                play(clips, Path(folder) / str(seed), seed, _INTERACTIONS, in_order)
                for seed in range(_SEEDS)
            ]
    _plot(curves)
    return [row for name, games in curves.items() for row in _rows(name, games)]


def _rows(name: str, games: Sequence[Curve]) -> list[Row]:
    finals = [game.at(_INTERACTIONS) for game in games]
    last_under = max(n for g in games for n in range(_INTERACTIONS + 1) if g.at(n) < _ACCURACY)
    tries = [right for game in games for right in game.first_tries[-20:]]
    lasting = f"; all stay at 95% from {last_under + 1} on" if last_under < _INTERACTIONS else ""
    return [
        Row(
            f"swipes after {_INTERACTIONS} answers, {name}, {len(games)} seeds",
            f"mean {np.mean(finals):.1%}, worst {min(finals):.1%}{lasting}",
            target=f"{_ACCURACY:.0%}",
            met=min(finals) >= _ACCURACY,
        ),
        Row(
            "their last 20 gestures, right at the first try",
            f"{sum(tries)}/{len(tries)}; {sum(g.unseen for g in games)} gestures not noticed",
        ),
    ]


def _plot(curves: Mapping[str, Sequence[Curve]]) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    counts = np.arange(_INTERACTIONS + 1)
    panels = figure.subplots(1, len(curves), sharey=True)
    for axes, (name, games) in zip(panels, curves.items(), strict=True):
        shares = 100 * np.array([[game.at(count) for count in counts] for game in games])
        each = axes.step(counts, shares.T, where="post", color="#9dbfe0", linewidth=1)
        (mean,) = axes.step(counts, shares.mean(axis=0), where="post", color="#14508c", linewidth=2)
        target = axes.axhline(100 * _ACCURACY, color="#b5451b", linestyle=":")
        axes.set(title=name, xlabel="actions tried and answered", xlim=(0, _INTERACTIONS))
        axes.set(ylim=(0, 103))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("unseen swipes right, %")
    labels = ["one seed", f"mean of {len(games)}", "target"]
    panels[-1].legend([each[0], mean, target], labels, frameon=False)
    figure.savefig(PLOT, dpi=100)


if __name__ == "__main__":
    show(learning_curves() if sys.argv[1:] == ["curve"] else measure())
