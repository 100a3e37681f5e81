"""The course, the operator's choice of gestures along it, and what odometry says was done."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

MARKS = (0.87 + 0.27j, 1.73 + 0j)
"""The discs on the floor of worlds/room.sdf, as x + iy in metres."""
MARK_RADIUS = 0.2
HALF_VIEW = 0.54
"""Half the robot camera's field of view, rad."""
STANDING = "stop"

_TURN = 0.3
"""What one gesture turns the robot by default, rad."""
_BODY = 0.08
"""Angle to leave between the operator's middle and the picture's edge, rad."""
_LEAST_SPEED, _LEAST_TURN_RATE = 0.03, 0.04
_LEAST_SAMPLES = 5
"""Of odometry, for a motion to count. A reversal passes through a standstill in fewer."""


@dataclass(frozen=True)
class Odometry:
    """The robot's true state, in s, m and rad."""

    time: float
    place: complex
    heading: float
    speed: float
    turn_rate: float

    def seen(self, place: complex) -> complex:
        """A place as metres ahead + i · metres to the left."""
        return (place - self.place) * cmath.rect(1, -self.heading)

    def bearing(self, place: complex) -> float:
        """How far to the left a place lies, rad."""
        return cmath.phase(self.seen(place))

    @property
    def motion(self) -> str:
        """The action that the robot is carrying out. A mixture of two names both."""
        words = []
        if abs(self.speed) > _LEAST_SPEED:
            words.append("forward" if self.speed > 0 else "backward")
        if abs(self.turn_rate) > _LEAST_TURN_RATE:
            words.append("left" if self.turn_rate > 0 else "right")
        return " and ".join(words) or STANDING


def motions(track: Sequence[Odometry]) -> list[str]:
    """What the robot did, in order, without the passages from one motion to the next."""
    runs = groupby(sample.motion for sample in track)
    lasting = (name for name, run in runs if len(list(run)) >= _LEAST_SAMPLES)
    return [name for name, _ in groupby(lasting)]


def begun(track: Sequence[Odometry]) -> list[str]:
    """The motions that began after the first sample."""
    done = motions(track)
    return done[1:] if done[:1] == [track[0].motion] else done


def next_gesture(robot: Odometry, mark: complex, operator: complex) -> str | None:
    """What brings the robot nearer to `mark` and keeps `operator` in view. None once there."""
    target = robot.seen(mark)
    if abs(target) < MARK_RADIUS:
        return None
    way = 1 if target.real > 0 else -1
    error = cmath.phase(way * target)
    turn = _TURN if error > 0 else -_TURN
    misses = abs(target.imag) > 0.7 * MARK_RADIUS and abs(error) > _TURN / 2
    if misses and abs(robot.bearing(operator) - turn) < HALF_VIEW - _BODY:
        return "left" if turn > 0 else "right"
    return "forward" if way > 0 else "backward"
