"""`follow` and `come`: the velocity that brings the robot to one person, and keeps them in view."""

import cmath
import math

import numpy as np

from behavior_pomdp.arrays import Places
from behavior_pomdp.driving import stops
from behavior_pomdp.driving.people import RAISED_PALM, Person
from behavior_pomdp.driving.settings import COME, NEAREST, DrivingSettings
from behavior_pomdp.driving.velocity import Velocity

_SPEED_GAIN, _TURN_GAIN = 1.5, 1.8
"""1/s. With the 0.3 s by which pictures and smoothing lag, neither loop overshoots much."""
_SMOOTHING, _HEIGHT_SMOOTHING = 0.25, 1.0
"""Time constants of the distance and of the person's height, s. Both measures are noisy."""
_FASTEST_PAN = 0.35
"""rad/s at which a turn may move the person across the picture. The tracker loses faster ones."""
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
_VIEW_MARGIN, _LEAST_VIEW_MARGIN = 0.08, 0.04
"""rad that the trail, and a detour, leave between the person and the edge of the picture."""
_CARROT, _TRAIL_STEP, _TRAIL_LENGTH = 0.5, 0.1, 100
"""The robot aims at the first place on the person's trail that is this far off, m. The trail has
a place every so many m, and so many places."""
_CLOSING_UP = 0.72
"""Share of the distance that is kept in a corner, where only their head must stay in view."""
_HEAD = 0.3
"""m above the shoulders."""
_WALK_SMOOTHING, _FASTEST_DRIFT = 0.4, 0.4
"""Time constant of the drift of their bearing, s, and the most that is believed, rad/s. Somebody
who crosses in front drags the track along for a moment."""


class Pursuit:
    """One `follow` or `come`. It never reverses, since the camera cannot see behind.

    Where the person has walked is free, so the robot keeps to their trail as far as its view of
    them allows. The trail is carried along by the commands, which is exact enough for a few metres.
    """

    def __init__(self, settings: DrivingSettings, action: str, identity: int) -> None:
        self._settings, self._arrives, self.identity = settings, action == COME, identity
        self._wanted = settings.come_distance if self._arrives else settings.follow_distance
        self._time, self._distance, self._in_view_from = -math.inf, 0.0, 0.0
        self._trail: Places = np.zeros(0, complex)
        self._bearing = self._drift = 0.0
        """rad, and the rad/s at which it would change if the robot did not turn."""
        self.velocity = Velocity()
        self.too_near = self.arrived = False
        self.remark = ""
        """Why the robot keeps further off than it was asked to."""

    def step(self, time: float, person: Person, echoes: Places, command: Velocity) -> None:
        """Take in the picture stamped `time`, the scan's (n,) echoes and the last command."""
        settings, bearing = self._settings, cmath.phase(person.place)
        place, elapsed = ranged(person, echoes), time - self._time
        if elapsed <= 0:
            return
        if elapsed > settings.picture_timeout:
            # The last places before a loss may be those of whoever stepped in between.
            self._drift, self._trail = 0.0, self._trail[:0]
        else:
            turned = command.angular * elapsed
            self._trail = (self._trail - command.linear * elapsed) * cmath.rect(1, -turned)
            drift = (bearing - self._bearing + turned) / elapsed
            drift = min(max(drift, -_FASTEST_DRIFT), _FASTEST_DRIFT)
            self._drift += (1 - math.exp(-elapsed / _WALK_SMOOTHING)) * (drift - self._drift)
        self._time, self._bearing, share = time, bearing, 1 - math.exp(-elapsed / _SMOOTHING)
        self._distance += share * (abs(place) - self._distance)
        change = abs(place) * (1 - person.headroom) - self._in_view_from
        self._in_view_from += (1 - math.exp(-elapsed / _HEIGHT_SMOOTHING)) * change
        self._extend_trail(cmath.rect(self._distance, bearing))
        # The slack keeps the remark from flickering.
        low = self._in_view_from > self._wanted + (0 if self.remark else 2 * _SLACK)
        self.remark = stops.LOW_CAMERA if low else ""
        # Either measure of the distance may be the wrong one, so the nearer holds the robot off.
        free = min(abs(place), abs(person.place)) - NEAREST - _BRAKING
        kept = max(self._wanted, self._in_view_from)
        # Round a corner the way is longer than the line of sight, and the robot closes up.
        smoothed, corner = cmath.rect(self._distance, bearing), self._trail[len(self._trail) // 2]
        corner *= min(1.0, self._distance / abs(corner))
        way = max(abs(corner) + abs(smoothed - corner) - _SLACK, self._distance)
        above = max(person.above, 0.0)
        head_room = 1 - (1 - person.headroom) * (above + _HEAD) / (above + RAISED_PALM)
        gap = min(way - kept, self._distance - _CLOSING_UP * kept, head_room * abs(place), free)
        self.too_near = free <= 0
        if gap < (_SLACK / 2 if self.velocity.linear else _SLACK):
            speed, heading = 0.0, math.copysign(max(abs(bearing) - _ANGLE_SLACK, 0.0), bearing)
        else:
            stoppable = math.sqrt(settings.max_linear_acceleration * gap)
            speed = min(_SPEED_GAIN * gap, stoppable, settings.max_linear)
            heading = self._heading(person, place, echoes[abs(echoes - place) > _LEGS])
        turn = min(max(_TURN_GAIN * heading, -_FASTEST_PAN), _FASTEST_PAN)
        turn += self._drift if heading else 0.0
        turn = min(max(turn, -settings.max_angular), settings.max_angular)
        self.velocity = Velocity(speed * math.cos(heading) ** 2, turn if abs(turn) > 0.02 else 0.0)
        self.arrived = self._arrives and not speed and abs(bearing) < 3 * _ANGLE_SLACK

    def _extend_trail(self, place: complex) -> None:
        """Add their place, and drop what the robot has passed and what they have walked back on."""
        trail = self._trail[-_TRAIL_LENGTH:]
        passed = np.flatnonzero((abs(trail) < _CARROT) | (trail.real < 0))
        trail = trail[passed.max(initial=-1) + 1 :]
        trail = trail[abs(trail) < abs(place) + _LEGS]
        moved = not len(trail) or abs(trail[-1] - place) > _TRAIL_STEP
        self._trail = np.append(trail, place) if moved else trail

    def _heading(self, person: Person, place: complex, echoes: Places) -> float:
        """The one nearest to the trail that clears the echoes and keeps the person in view, rad."""
        bearing = cmath.phase(place)
        aim = bearing if self._arrives else cmath.phase(self._trail[0])
        right, left = -person.spare_right, person.spare_left
        if left - right <= 2 * _VIEW_MARGIN:
            return bearing
        aim = min(max(aim, right + _VIEW_MARGIN), left - _VIEW_MARGIN)
        detours = np.linspace(right + _LEAST_VIEW_MARGIN, left - _LEAST_VIEW_MARGIN, 40)
        headings = np.append(aim, detours)
        seen = echoes * np.exp(-1j * headings)[:, None]
        before = (seen.real > 0) & (seen.real < min(_LOOK_AHEAD, abs(place) - _LEGS))
        wide = self._settings.half_width + _BERTH
        room = np.where(before, abs(seen.imag), wide).min(axis=1, initial=wide)
        return float(headings[np.argmin(abs(headings - aim) - _CROWDING * room)])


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
