"""Turns gestures into velocities, and stops when in doubt.

Two clocks meet here. `now` is steady, and bounds every motion and every silence. Picture time
comes from the camera's stamps, may run at any rate, and orders gestures and faults.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.health import Health
from behavior_pomdp.driving.people import People
from behavior_pomdp.driving.pursuit import Pursuit
from behavior_pomdp.driving.settings import COME, FOLLOW, PURSUITS, DrivingSettings
from behavior_pomdp.driving.turn_guard import TurnGuard
from behavior_pomdp.driving.velocity import ZERO, Velocity

# A gesture that outlasts a fault seems to begin with the first pictures after it. So the action
# that was cut short must begin at least this much later to count as new, s of picture time.
_FRESH_START = 0.3
# Turning back follows a loss this soon after a turn, s; it waits, s; and goes this far, rad.
_LOST_BY_TURNING = 1.5
_TURN_BACK_PAUSE = 1.0
_TURN_BACK_LIMIT = 0.8
# `follow` and `come` wait this long for an operator who is out of view, s of picture time.
_RETURN_TIME = 3.0
_PURSUIT_TIMES = {FOLLOW: math.inf, COME: 60.0}


@dataclass(frozen=True)
class _Motion:
    action: str
    """Empty for a turn back, which no gesture asked for."""
    velocity: Velocity
    begins: float
    ends: float
    pursuit: Pursuit | None = None
    """If there is one, it gives the velocity."""


class Driver:
    """The executor's whole logic. Tell it what happens, and ask `command` at the command rate."""

    def __init__(self, settings: DrivingSettings) -> None:
        self.settings = settings
        self.health = Health(settings)
        self.velocity = ZERO
        """The last command."""
        self.last_stop = ""
        self.operator: int | None = None
        """The identity of whoever alone may command."""
        self.people = People(-math.inf, False, ())
        self.errand = ""
        """The action whose call is a ROS action that should be running. Any other is cancelled."""
        self._due_call = ""
        self._located_at = self._changed_at = self._pursued_at = -math.inf
        self._turn_guard = TurnGuard()
        self._motion: _Motion | None = None
        self._commanded_at = -math.inf
        self._zeros_until = -math.inf
        self._picture_time = -math.inf
        self._new_since = -math.inf
        """Gestures that began before this picture time are old; inf until a fault has passed."""
        self._cut_short = ""
        self._turned = 0.0
        self._turned_at = -math.inf

    @property
    def moving(self) -> bool:
        """Whether the robot is under way, or about to be."""
        return self._motion is not None or bool(self.velocity)

    @property
    def turning_back(self) -> bool:
        """Whether the motion is a search for the operator."""
        return self._motion is not None and not self._motion.action

    @property
    def action(self) -> str:
        """The action under way, or an empty string."""
        return self._motion.action if self._motion else ""

    def hindrance(self, now: float) -> str:
        """What holds `follow` or `come` back for the moment, or an empty string."""
        pursuit, timeout = self._pursuit, self.settings.picture_timeout
        if not pursuit:
            return ""
        if not self.people.find(pursuit.identity) or now - self._located_at > timeout:
            return stops.OPERATOR_LOST
        if now - self._changed_at > timeout and pursuit.velocity:
            return stops.FROZEN
        return stops.OBSTACLE if self.health.obstructs(pursuit.velocity) else pursuit.remark

    def commanding(self, now: float) -> bool:
        """Whether commands are due. Between them there is silence, so others can drive."""
        return self.moving or now < self._zeros_until

    def locate(self, now: float, people: People) -> None:
        """Note where everybody is. The tracker says so before the picture's belief comes."""
        self.people, self._located_at = people, now
        if people.changed:
            self._changed_at = now
        if not (motion := self._motion):
            return
        if motion.pursuit:
            self._pursue(now, motion.pursuit)
        elif self._turn_guard.forbids(people.find(self.operator), motion.velocity.angular):
            self._end(now, stops.EDGE_OF_VIEW)

    def see(
        self,
        now: float,
        time: float,
        operator_lost: bool,
        same_model: bool = True,
        clocks: Sequence[float] = (),
    ) -> None:
        """Note that the picture stamped `time` has passed every stage, when `clocks` were read."""
        self.check(now)  # A late picture must not hide the silence before it.
        if time == self._picture_time or not math.isfinite(time):
            return
        if time < self._picture_time:
            self.halt(now, stops.TIME_JUMP)
        newly_lost = operator_lost and not self.health.operator_lost
        self._picture_time = time
        self.health.picture_at = now
        self.health.pictures.step(now, time, clocks)
        self.health.operator_lost = operator_lost
        self.health.same_model = same_model
        if self.turning_back and not operator_lost:
            self.halt(now, stops.FINISHED)
        turned_lately = now - self._turned_at < _LOST_BY_TURNING
        self.check(now)
        fault = self.health.fault(now)
        if fault in (stops.LATE_PICTURES, stops.LATE_SCANS):
            self._new_since = math.inf
        elif not fault and self._new_since == math.inf:
            # Pictures that are still on their way were taken while the fault held.
            self._new_since = time + max(self.health.pictures.delay, 0.0)
        if newly_lost and turned_lately and fault == stops.OPERATOR_LOST:
            self._turn_back(now)

    def obey(
        self, now: float, action: str, onset: float, continued: bool, served: bool = True
    ) -> str:
        """Act on a gesture that began at picture time `onset`. Returns why not, if it does not.

        `served` says whether anybody would answer the action's call.
        """
        self.check(now)
        settings, fault = self.settings, self.health.fault(now)
        wanted, is_call = settings.velocities.get(action), action in settings.calls
        # No fault and no age makes a stop unsafe. One that is held spares its own call.
        busy = self.action or {self.errand, self._due_call} - {"", action}
        if wanted == ZERO and (busy or self.turning_back or not continued):
            self._end(now, stops.GESTURE)
        if fault or (wanted == ZERO and not is_call):
            return fault
        if wanted is None and not is_call and action not in PURSUITS:
            # Other programs act on this answer, so it is given only where a motion could start.
            return stops.NO_VELOCITY if onset >= self._new_since else stops.OLD_GESTURE
        if continued:
            return "" if wanted == ZERO else self._extend(action)
        if not onset >= self._new_since + (_FRESH_START if action == self._cut_short else 0.0):
            return stops.OLD_GESTURE
        if is_call:
            if self.moving:
                self._end(now, stops.CALLED)
            self._due_call = action if served else ""
            return "" if served else stops.NO_SERVER
        return self._start_pursuit(now, action) if wanted is None else self._move(now, action)

    def take_call(self, now: float) -> str:
        """The action whose call is to be made now, once. Our last zeros would fight its motion."""
        self.check(now)
        if not self._due_call or self.commanding(now):
            return ""
        action, self._due_call, self.last_stop = self._due_call, "", stops.CALLED
        if self.settings.calls[action].kind == "action":
            self.errand = action
        return action

    def halt(self, now: float, reason: str) -> None:
        """Stop at once, with no ramp. Only a gesture that begins afterwards moves the robot."""
        if self.moving:
            self._zeros_until = now + self.settings.zero_time
        self._cut_short = self.action
        self._motion, self.velocity = None, ZERO
        self.errand = self._due_call = ""
        self._new_since = math.inf
        self._turned_at = -math.inf
        self.last_stop = reason

    def latch(self, now: float, reason: str) -> None:
        """Halt, send zeros even if standing, and refuse every gesture until `release`."""
        if reason not in self.health.latches:
            self.health.latches.add(reason)
            self.halt(now, reason)
            self._zeros_until = now + self.settings.zero_time

    def release(self, reason: str) -> None:
        """Undo `latch`. This moves nothing."""
        self.health.latches.discard(reason)

    def command(self, now: float) -> Velocity | None:
        """The velocity to send now, or None for silence."""
        self.check(now)
        if not self.commanding(now):
            return None
        settings, elapsed = self.settings, now - self._commanded_at
        self._commanded_at = now
        if not self.moving:
            return ZERO
        if not self.velocity:
            # One step of the ramp, however long the robot has stood.
            elapsed = 1 / settings.command_rate
        if self.velocity.angular and self.action and not self._pursuit:
            self._turned += self.velocity.angular * elapsed
            self._turned_at = now
        if self._motion and now >= self._motion.ends:
            self._motion, self.last_stop = None, stops.FINISHED
        self.velocity = self.velocity.towards(
            self._target(now),
            settings.max_linear_acceleration * elapsed,
            settings.max_angular_acceleration * elapsed,
        )
        self._zeros_until = now + settings.zero_time
        return self.velocity

    def next_command(self, now: float) -> float:
        """When `command` is next due: after one period, or as soon as the pictures time out."""
        regular = now + 1 / self.settings.command_rate
        stale = self.health.picture_at + self.settings.picture_timeout + 1e-3
        return min(regular, stale) if self.moving else regular

    def check(self, now: float) -> None:
        """Halt if the robot is moving and should not be."""
        fault = self.health.fault(now)
        if fault and self._due_call:
            self._due_call, self.last_stop = "", fault
        if not self.moving:
            return
        if (self.turning_back or self._pursuit) and fault == stops.OPERATOR_LOST:
            fault = ""
        if now - self._commanded_at > self.settings.watchdog_timeout:
            # The watchdog has taken over by now, and its stop must not be undone.
            self.halt(now, stops.EXECUTOR_LATE)
        elif fault:
            self.halt(now, fault)
        elif self._pursuit:
            self._hold_back(now, self._pursuit)
        elif self.health.obstructs(self.velocity) or (
            self._motion and self.health.obstructs(self._motion.velocity)
        ):
            self.halt(now, stops.OBSTACLE)

    @property
    def _pursuit(self) -> Pursuit | None:
        return self._motion.pursuit if self._motion else None

    def _target(self, now: float) -> Velocity:
        if not self._motion or now < self._motion.begins:
            return ZERO
        if not (pursuit := self._pursuit):
            return self._motion.velocity
        hindrance = self.hindrance(now)
        if hindrance in (stops.OPERATOR_LOST, stops.FROZEN):
            return ZERO
        return (
            Velocity(0.0, pursuit.velocity.angular)
            if hindrance == stops.OBSTACLE
            else pursuit.velocity
        )

    def _hold_back(self, now: float, pursuit: Pursuit) -> None:
        """Stop with no ramp, but keep the pursuit: whoever crosses its path is soon gone."""
        if self.hindrance(now) in (stops.OPERATOR_LOST, stops.FROZEN):
            self.velocity = ZERO
        elif pursuit.too_near or self.health.obstructs(self.velocity):
            self.velocity = Velocity(angular=self.velocity.angular)
        if max(self.people.time, self._picture_time) - self._pursued_at > _RETURN_TIME:
            self.halt(now, stops.OPERATOR_LOST)

    def _pursue(self, now: float, pursuit: Pursuit) -> None:
        if person := self.people.find(pursuit.identity):
            self._pursued_at = self.people.time
            pursuit.step(self.people.time, person, self.health.echoes, self.velocity)
            if pursuit.arrived:
                self._end(now, pursuit.remark or stops.ARRIVED)

    def _start_pursuit(self, now: float, action: str) -> str:
        if not (person := self.people.find(self.operator)):
            return stops.NO_BODY
        pursuit = Pursuit(self.settings, action, person.identity)
        ends = now + self.settings.times.get(action, _PURSUIT_TIMES[action])
        self._start(now, _Motion(action, ZERO, now, ends, pursuit))
        self._turned_at = -math.inf
        self._pursue(now, pursuit)
        return ""

    def _move(self, now: float, action: str) -> str:
        settings, wanted = self.settings, self.settings.velocities[action]
        # In both cases the operator wants something else than what the robot is doing.
        if self.health.obstructs(wanted):
            self.halt(now, stops.OBSTACLE)
            return stops.OBSTACLE
        rate = wanted.within(settings.max_linear, settings.max_angular).angular
        if self._turn_guard.forbids(self.people.find(self.operator), rate):
            self._end(now, stops.EDGE_OF_VIEW)
            return stops.EDGE_OF_VIEW
        if action != self.action:
            self._turned = 0.0
        ends = now + settings.times.get(action, settings.motion_time)
        self._start(now, _Motion(action, wanted, now, ends))
        return ""

    def _extend(self, action: str) -> str:
        """A pose that is held keeps its motion going, for as long as the pictures are alive."""
        if self._motion is None or self._motion.action != action:
            return stops.OLD_GESTURE
        if not self._pursuit:
            ends = max(self._motion.ends, self._changed_at + self.settings.extension_time)
            self._motion = replace(self._motion, ends=ends)
        return ""

    def _start(self, now: float, motion: _Motion) -> None:
        settings = self.settings
        if not self.moving:
            self._commanded_at = now
        allowed = motion.velocity.within(settings.max_linear, settings.max_angular)
        self._motion = replace(motion, velocity=allowed)
        self.errand = self._due_call = ""

    def _end(self, now: float, reason: str) -> None:
        """End the motion with a ramp, as nothing is wrong, and any call that zeros would fight."""
        self._motion, self.last_stop = None, reason
        self.errand = self._due_call = ""
        self._turned_at = -math.inf
        self._zeros_until = now + self.settings.zero_time

    def _turn_back(self, now: float) -> None:
        """Undo the last turn slowly, after a pause, in case it took the operator out of view."""
        if self.settings.turn_back:
            speed, begins = self.settings.turn_back_speed, now + _TURN_BACK_PAUSE
            duration = min(abs(self._turned), _TURN_BACK_LIMIT) / speed
            velocity = Velocity(angular=-math.copysign(speed, self._turned))
            self._start(now, _Motion("", velocity, begins, begins + duration))
