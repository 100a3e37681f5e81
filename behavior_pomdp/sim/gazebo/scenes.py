"""What the figures act out: teaching, single gestures and steps aside."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from behavior_pomdp.arrays import Floats, Picture, Places
from behavior_pomdp.sim.drawn_moves import STARTER_MOVES
from behavior_pomdp.sim.gazebo.figure import DRIVING, HOMES, STEP, TEACHING, Figure
from behavior_pomdp.sim.gazebo.odometry import STANDING, Odometry, begun, motions
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial

if TYPE_CHECKING:
    from behavior_pomdp.nodes.sim_director import Director

_REST = 0.25
"""Seconds before and after the movement in a take."""
_REACTION = 0.6
"""Seconds after a gesture's end by which the robot must have obeyed."""
_LONGEST_MOTION = 10.0


class Stage:
    """A running room, in which a script moves the figures and waits in simulated time."""

    def __init__(self) -> None:
        self.caption = ""
        """What the operator is doing, for a video."""
        self.forget()

    def forget(self) -> None:
        """Begin again, as the simulation has."""
        self.operator, self.visitor = Figure("operator"), Figure("visitor")
        self.track: list[Odometry] = []
        self._paths = {name: [(0.0, home)] for name, home in HOMES.items()}

    @property
    def robot(self) -> Odometry:
        """The latest odometry."""
        return self.track[-1]

    @property
    def now(self) -> float:
        """Simulated seconds."""
        return self.robot.time

    @property
    def stands(self) -> bool:
        """Whether the robot has stood for a fifth of a second."""
        recent = [sample for sample in self.track[-8:] if sample.time > self.now - 0.21]
        return motions(recent) == [STANDING]

    def places(self, figure: Figure, times: Floats) -> Places:
        """(n,) where a figure was sent to be at these times."""
        moments, places = zip(*self._paths[figure.name], strict=True)
        return np.asarray(np.interp(times, moments, places))

    def move(self, figure: Figure, rows: Floats) -> float:
        """Start a figure on a trajectory, and return the seconds that it will take."""
        raise NotImplementedError

    def wait(self, duration: float, until: Callable[[], object] = lambda: False) -> bool:
        """Wait `duration` simulated seconds at most. Returns whether `until` came true."""
        raise NotImplementedError

    def _note_move(self, figure: Figure, rows: Floats) -> float:
        places = HOMES[figure.name] + rows[:, 0] + 1j * rows[:, 1]
        self._paths[figure.name] += zip(self.now + STEP * np.arange(len(rows)), places, strict=True)
        return len(rows) * STEP


@dataclass(frozen=True)
class Attempt:
    """A gesture from `start` to `end`, simulated s, and the motions that odometry then showed."""

    action: str
    start: float
    end: float
    motions: tuple[str, ...]

    @property
    def obeyed(self) -> bool:
        """Whether the robot did that and nothing else. A motion may then have run out."""
        return self.motions in ((self.action,), (self.action, STANDING))

    @property
    def strayed(self) -> bool:
        """Whether the robot moved in a way that was not asked for."""
        return bool(set(self.motions) - {self.action, STANDING})

    def __str__(self) -> str:
        did = ", ".join(self.motions) or "nothing new"
        return f"{self.start:6.1f} s  {self.action:<9}the robot did: {did}"


def record_takes(
    director: "Director",
    bag: Path,
    topic: str,
    random: np.random.Generator,
    progress: Callable[[list[str]], Iterable[str]] = iter,
    rounds: int = 5,
) -> None:
    """Write a training bag of the operator's gestures and fidgets, as a camera sees them."""
    actions, home = (*STARTER_MOVES, "none"), director.operator.place
    frames: list[tuple[float, Picture]] = []
    with TakeWriter(bag) as writer, director.watching(topic, lambda *frame: frames.append(frame)):
        director.expect(lambda: frames, "pictures from Gazebo")
        for index, meant in enumerate(progress([*actions] * rounds)):
            if index % len(actions) == 0:
                step_to(director, home + complex(*random.uniform(-0.2, 0.2, 2)))
            frames.clear()
            director.wait(_REST)
            gesture = director.operator.gesture(meant, TEACHING, random)
            director.wait(director.move(director.operator, gesture) + _REST)
            trials = [Trial(action, action == meant) for action in actions]
            writer.add_take(f"{meant}/{index // len(actions) + 1}", frames, trials)
    step_to(director, home)


def step_to(stage: Stage, place: complex) -> None:
    """The operator goes to another place without turning."""
    stage.wait(stage.move(stage.operator, stage.operator.walk([place], 0.7, True)) + 0.2)


def show(stage: Stage, action: str, random: np.random.Generator, hold: float = 1.0) -> Attempt:
    """Make one gesture, and watch until the robot should have obeyed."""
    first, start = len(stage.track) - 1, stage.now
    stage.caption = action
    stage.wait(stage.move(stage.operator, stage.operator.gesture(action, DRIVING, random, hold)))
    end, stage.caption = stage.now, ""
    stage.wait(_REACTION)
    return Attempt(action, start, end, tuple(begun(stage.track[first:] or stage.track)))


def come_to_rest(stage: Stage) -> bool:
    """Wait until the robot has stood for a moment. False if it goes on and on."""
    return stage.wait(_LONGEST_MOTION, lambda: stage.stands)


def cross_room(stage: Stage, x: float) -> float:
    """Send the visitor across the robot's view, `x` m from its start. Returns the seconds."""
    visitor = stage.visitor
    if visitor.place.imag > 0:
        way = [0.4 + 0.8j, complex(x, 0.6), complex(x, -2.5)]
    else:
        way = [complex(x, -2.5), complex(x, 0.6), 0.4 + 0.8j, HOMES["visitor"]]
    way = [place for place in way if place != visitor.place]
    return stage.move(visitor, visitor.walk(way, speed=1.3))
