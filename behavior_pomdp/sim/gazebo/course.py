"""The course: a wave, a walk round the table and through the door, and a raised palm."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Places
from behavior_pomdp.driving.settings import NEAREST
from behavior_pomdp.sim.gazebo.figure import HOMES, STEP
from behavior_pomdp.sim.gazebo.scenes import Stage, show

WAY = (4.6 + 0j, 4.6 + 2.8j, -3.2 + 2.8j)
"""The operator's corners and end, as x + iy in metres. It is 12.2 m from their home."""
FURNITURE = {
    "table": (2.4 + 1.35j, 1.6 + 0.8j),
    "short_wall": (1 + 1.75j, 0.1 + 1.1j),
    "long_wall": (1 + 3.65j, 0.1 + 0.7j),
}
"""The centre and the size of what worlds/room.sdf has beside the way, m."""
LONGEST, SHORTEST, FURTHEST = 45.0, 10.0, 2.5
"""Seconds for the course, metres that the robot must drive, and metres by which it may end off."""
_ROBOT, _FIGURE = 0.25, 0.2
"""Radii of the circles round them, m."""
_AHEAD_OF_VISITOR = 0.35
"""m by which the operator has passed the visitor, when the visitor sets off behind them."""


@dataclass(frozen=True)
class Outcome:
    """What Gazebo's odometry says of one run. Lengths are in metres."""

    seconds: float
    driven: float
    clearance: float
    """The least room between the robot and furniture or a figure. Contact makes it negative."""
    nearest: float
    last: float
    """The least and the last distance from the operator."""
    stopped: bool
    """After the palm, the robot let the operator walk away."""

    @property
    def passed(self) -> bool:
        """Whether the robot followed all the way, in time and without contact, and stopped."""
        arrived = self.driven >= SHORTEST and self.last <= FURTHEST and self.seconds < LONGEST
        return arrived and self.clearance > 0 and self.nearest >= NEAREST and self.stopped

    def __str__(self) -> str:
        return (
            f"drove {self.driven:.1f} m in {self.seconds:.0f} s, cleared everything by "
            f"{self.clearance:.2f} m, kept {self.nearest:.1f} m or more from the operator, ended "
            f"{self.last:.1f} m from them and {'obeyed' if self.stopped else 'did not obey'} stop"
        )


def drive_course(stage: Stage, random: np.random.Generator) -> Outcome:
    """Act the course out with one gesture at each end, whatever the robot does."""
    operator, visitor, start = stage.operator, stage.visitor, stage.now
    show(stage, "follow", random)
    way = [corner + complex(*random.uniform(-0.1, 0.1, 2)) for corner in WAY]
    rows = operator.walk(way, random.uniform(0.4, 0.48))
    ends = stage.now + stage.move(operator, rows)
    passed = HOMES["operator"].real + rows[:, 0] < visitor.place.real - _AHEAD_OF_VISITOR
    stage.wait(STEP * passed.argmax() + random.uniform(-0.3, 0.3))
    stage.move(visitor, visitor.walk([visitor.place - 3j], random.uniform(0.9, 1.3)))
    stage.wait(ends - stage.now)
    stage.wait(stage.move(operator, operator.face(stage.robot.place)) + 0.5)
    show(stage, "stop", random)
    end, halted, last = stage.now, stage.robot.place, abs(operator.place - stage.robot.place)
    # A robot that has caught up stands still anyway, so only a step back shows that it has stopped.
    stage.wait(stage.move(operator, operator.walk([operator.place - 0.8], 0.6, True)) + 0.5)

    track = [sample for sample in stage.track if start <= sample.time <= end]
    times, places = np.array([s.time for s in track]), np.array([s.place for s in track])
    to_operator, to_visitor = (abs(places - stage.places(f, times)) for f in (operator, visitor))
    rooms = [to_operator - _FIGURE, to_visitor - _FIGURE]
    rooms += [_distances(places, *box) for box in FURNITURE.values()]
    return Outcome(
        end - start,
        float(abs(np.diff(places)).sum()),
        float(np.min(rooms)) - _ROBOT,
        float(to_operator.min()),
        last,
        abs(stage.robot.place - halted) < 0.05,
    )


def _distances(places: Places, centre: complex, size: complex) -> Floats:
    """(n,) from a box that lies along the axes."""
    x, y = abs((places - centre).real) - size.real / 2, abs((places - centre).imag) - size.imag / 2
    return np.asarray(np.hypot(np.maximum(x, 0), np.maximum(y, 0)))
