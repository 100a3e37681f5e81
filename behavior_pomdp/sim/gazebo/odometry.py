"""What Gazebo's odometry says that the robot did."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

HALF_VIEW = 0.54
"""Half the robot camera's field of view, rad."""
STANDING = "stop"

_LEAST_SPEED, _LEAST_TURN_RATE = 0.03, 0.04
_LEAST_TIME = 0.19
"""s for a motion to count. A reversal passes through a standstill in less."""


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
    runs = ((name, list(run)) for name, run in groupby(track, lambda sample: sample.motion))
    lasting = (name for name, run in runs if run[-1].time - run[0].time >= _LEAST_TIME)
    return [name for name, _ in groupby(lasting)]


def begun(track: Sequence[Odometry]) -> list[str]:
    """The motions that began after the first sample."""
    done = motions(track)
    return done[1:] if done[:1] == [track[0].motion] else done
