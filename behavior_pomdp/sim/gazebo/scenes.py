"""What the figures act out: teaching, single gestures, the course and walks through the room."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.sim.drawn_moves import ACTIONS
from behavior_pomdp.sim.gazebo.course import MARKS, STANDING, begun, next_gesture
from behavior_pomdp.sim.gazebo.figure import DRIVING, HOMES, TEACHING
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial

if TYPE_CHECKING:
    from behavior_pomdp.nodes.sim_director import Director

MOST_GESTURES = 40
"""For the course, which needs about ten, and more on a machine that falls behind its pace."""
_TEACHING_PLACES = {"robot": 3.5 + 0j, "fixed": HOMES["operator"]}
_REST = 0.25
"""Seconds before and after the movement in a take."""
_REACTION = 1.0
"""Seconds after a gesture's end by which the robot must have obeyed."""
_LONGEST_MOTION = 10.0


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
        outcome = (
            "obeyed"
            if self.obeyed
            else f"the robot did: {', '.join(self.motions) or 'nothing new'}"
        )
        return f"{self.start:6.1f} s  {self.action:<9}{outcome}"


def record_takes(
    director: "Director",
    bag: Path,
    camera: str,
    topic: str,
    random: np.random.Generator,
    progress: Callable[[list[str]], Iterable[str]] = iter,
    rounds: int = 5,
) -> None:
    """Write a training bag of the operator's gestures and fidgets, as a camera sees them."""
    actions, home = (*ACTIONS, "none"), director.operator.place
    frames: list[tuple[float, Picture]] = []
    with TakeWriter(bag) as writer, director.watching(topic, lambda *frame: frames.append(frame)):
        director.expect(lambda: frames, "pictures from Gazebo")
        for index, meant in enumerate(progress([*actions] * rounds)):
            if index % len(actions) == 0:
                step_to(director, _TEACHING_PLACES[camera] + complex(*random.uniform(-0.2, 0.2, 2)))
            frames.clear()
            director.wait(_REST)
            gesture = director.operator.gesture(meant, TEACHING, random)
            director.wait(director.move(director.operator, gesture) + _REST)
            trials = [Trial(action, action == meant) for action in actions]
            writer.add_take(f"{meant}/{index // len(actions) + 1}", frames, trials)
    step_to(director, home)


def step_to(director: "Director", place: complex) -> None:
    """The operator goes to another place, and keeps facing the robot's end of the room."""
    director.wait(
        director.move(director.operator, director.operator.walk([place], 0.7, True)) + 0.2
    )


def show(director: "Director", action: str, random: np.random.Generator) -> Attempt:
    """Make one gesture, and watch until the robot obeys or should have."""
    before, start = director.robot, director.now
    director.caption = action
    gesture = director.operator.gesture(action, DRIVING, random)
    director.wait(director.move(director.operator, gesture))
    end = director.now
    director.caption = ""

    def since() -> list[str]:
        return begun([before, *(sample for sample in director.track[-400:] if sample.time > start)])

    director.wait(2 * _REST)
    director.wait(_REACTION - 2 * _REST, lambda: action in since())
    return Attempt(action, start, end, tuple(since()))


def come_to_rest(director: "Director") -> bool:
    """Wait until the robot has stood for a moment. False if it goes on and on."""
    return director.wait(_LONGEST_MOTION, lambda: director.stands)


def drive_course(director: "Director", random: np.random.Generator) -> Iterator[Attempt | complex]:
    """Steer the robot from mark to mark, from one spot. Yields the attempts and the marks."""
    marks = list(MARKS)
    for _ in range(MOST_GESTURES):
        while not (action := next_gesture(director.robot, marks[0], director.operator.place)):
            yield marks.pop(0)
            if not marks:
                return
        attempt = show(director, action, random)
        come_to_rest(director)
        yield attempt


def cross_room(director: "Director", in_front: bool = False) -> float:
    """Start the visitor off from one door to the other, and return the seconds that it takes."""
    side = math.copysign(1, director.visitor.place.imag)
    door = HOMES["visitor"]
    middle = director.operator.place.real - 0.8 if in_front else door.real
    way = [complex(middle, 1.5 * side), complex(middle, -1.5 * side)]
    way.append(complex(door.real, -side * door.imag))
    return director.move(director.visitor, director.visitor.walk(way, speed=1.3))
