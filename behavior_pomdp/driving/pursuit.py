"""`follow` and `come`: the velocity that brings the robot to one person, and keeps them in view."""

import cmath
import math

import numpy as np

from behavior_pomdp.arrays import Places
from behavior_pomdp.driving import stops
from behavior_pomdp.driving.people import Person
from behavior_pomdp.driving.settings import COME, NEAREST, DrivingSettings
from behavior_pomdp.driving.velocity import Velocity

_SPEED_GAIN, _TURN_GAIN = 1.2, 1.8
"""1/s. With the 0.3 s by which pictures and smoothing lag, neither loop overshoots much."""
_SMOOTHING = 0.25
"""Time constant of the distance, s. A body's size in the picture is noisy."""
_SLACK, _ANGLE_SLACK = 0.08, 0.03
"""Errors that are left alone, in m and rad, so that the robot stands still while people sway."""
_BRAKING = 0.1
"""m that the robot travels before a picture takes effect."""
_LEGS = 0.35
"""m round a person within which echoes are theirs."""
_SIZES = 0.55, 1.35
"""True distances, as shares of that by body size: from a child to somebody very large."""
_LOOK_AHEAD, _BERTH = 1.3, 0.25
"""m. Echoes up to this far ahead are passed with this much room beside the guarded strip."""
_CROWDING = 4.0
"""rad of detour that a metre more of that room is worth."""
_VIEW_MARGIN = 0.1
"""rad that a detour leaves between the person and the edge of the picture."""


class Pursuit:
    """One `follow` or `come`. It never reverses, since the camera cannot see behind."""

    def __init__(self, settings: DrivingSettings, action: str, identity: int) -> None:
        self._settings, self._arrives, self.identity = settings, action == COME, identity
        self._wanted = settings.come_distance if self._arrives else settings.follow_distance
        self._time, self._distance, self._in_view_from = -math.inf, 0.0, 0.0
        self.velocity = Velocity()
        self.too_near = self.arrived = False
        self.remark = ""
        """Why the robot keeps further off than it was asked to."""

    def step(self, time: float, person: Person, echoes: Places) -> None:
        """Take in the picture stamped `time`, and the (n,) echoes of the newest scan."""
        settings, bearing = self._settings, cmath.phase(person.place)
        place = ranged(person, echoes)
        share = 1 - math.exp((self._time - time) / _SMOOTHING)
        self._time = time
        self._distance += share * (abs(place) - self._distance)
        self._in_view_from += share * (abs(place) * (1 - person.headroom) - self._in_view_from)
        # The slack keeps the remark from flickering.
        low = self._in_view_from > self._wanted + (0 if self.remark else 2 * _SLACK)
        self.remark = stops.LOW_CAMERA if low else ""
        # Either measure of the distance may be the wrong one, so the nearer holds the robot off.
        free = min(abs(place), abs(person.place)) - NEAREST - _BRAKING
        gap = min(self._distance - max(self._wanted, self._in_view_from), free)
        self.too_near = free <= 0
        if gap < (_SLACK / 2 if self.velocity.linear else _SLACK):
            speed, heading = 0.0, bearing
        else:
            stoppable = math.sqrt(settings.max_linear_acceleration * gap)
            speed = min(_SPEED_GAIN * gap, stoppable, settings.max_linear)
            heading = self._detour(person, place, echoes[abs(echoes - place) > _LEGS])
        error = math.copysign(max(abs(heading) - _ANGLE_SLACK, 0.0), heading)
        turn = min(max(_TURN_GAIN * error, -settings.max_angular), settings.max_angular)
        self.velocity = Velocity(speed * math.cos(heading) ** 2, turn if abs(turn) > 0.02 else 0.0)
        self.arrived = self._arrives and not speed and abs(bearing) < 3 * _ANGLE_SLACK

    def _detour(self, person: Person, place: complex, echoes: Places) -> float:
        """The heading nearest to the person that clears the echoes and keeps them in view, rad."""
        bearing = cmath.phase(place)
        right, left = _VIEW_MARGIN - person.spare_right, person.spare_left - _VIEW_MARGIN
        headings = np.append(bearing, np.arange(right, left, 0.02))
        seen = echoes * np.exp(-1j * headings)[:, None]
        before = (seen.real > 0) & (seen.real < min(_LOOK_AHEAD, abs(place) - _LEGS))
        wide = self._settings.half_width + _BERTH
        room = np.where(before, abs(seen.imag), wide).min(axis=1, initial=wide)
        return float(headings[np.argmin(abs(headings - bearing) - _CROWDING * room)])


def ranged(person: Person, echoes: Places) -> complex:
    """Their place, at the range of their legs if the scan has echoes that could be those."""
    distance = abs(person.place)
    along = echoes * person.place.conjugate() / distance
    least, most = (share * distance for share in _SIZES)
    fitting = along[(abs(along.imag) < _LEGS) & (along.real > least) & (along.real < most)]
    if not len(fitting):
        return person.place
    # A door post may lie in the same direction. Direction is measured far better than range is.
    best = fitting[np.argmin(abs(np.log(fitting.real / distance)) + abs(fitting.imag))]
    return person.place / distance * float(fitting.real[abs(fitting - best) < _LEGS].min())
