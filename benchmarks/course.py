"""The course in Gazebo over many seeds: .sim/venv/bin/python -m benchmarks.course [SEEDS]"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from behavior_pomdp.errors import SetupError
from behavior_pomdp.sim.controller import Controller
from behavior_pomdp.sim.gazebo.course import LONGEST, Outcome, drive_course
from behavior_pomdp.sim.gazebo.installation import gazebo_module
from behavior_pomdp.sim.gazebo.stepping import stepped_room
from behavior_pomdp.storage.models import load_model
from benchmarks.rows import Row, show

_SEEDS = 20


def drive(seed: int) -> Outcome:
    """One run with the starter model and the default parameters, stepped with the driver."""
    with TemporaryDirectory() as folder, stepped_room(Path(folder) / "gazebo.log") as room:
        room.controller = Controller(load_model(Path("starter")))
        room.wait(1.0)
        outcome = drive_course(room, np.random.default_rng(seed))
        # A robot that has lost the operator at the end stands still too.
        obeyed = [decision.action for decision, refusal in room.controller.gestures if not refusal]
        return replace(outcome, stopped=outcome.stopped and obeyed[-1:] == ["stop"])


def measure(seeds: int = _SEEDS) -> list[Row]:
    """Following a generated figure. Without Gazebo there are no rows."""
    try:
        gazebo_module("transport")
    except SetupError as error:
        print(f"The course is left out: {error}", file=sys.stderr)
        return []
    outcomes = []
    for seed in range(seeds):
        outcomes.append(outcome := drive(seed))
        print(f"seed {seed} {'passed' if outcome.passed else 'FAILED'}: {outcome}", flush=True)
    passed = sum(outcome.passed for outcome in outcomes)
    longest = max(outcome.seconds for outcome in outcomes)
    contacts = sum(outcome.clearance <= 0 for outcome in outcomes)
    return [
        Row(
            "Gazebo, generated figure: 10 m round a table and through a door, on two gestures",
            f"{passed} of {seeds} seeds",
            target="19 of 20",
            met=passed >= 0.95 * seeds if seeds >= _SEEDS else None,
        ),
        Row("the longest run", f"{longest:.0f} s", target=f"{LONGEST:g} s", met=longest < LONGEST),
        Row("runs with contact", f"{contacts} of {seeds}"),
    ]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
