"""Turns gestures into velocities, and stops when in doubt.

Two clocks meet here. `now` is steady, and bounds every motion and every silence. Picture time
comes from the camera's stamps, may run at any rate, and orders gestures and faults.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.health import Health
from behavior_pomdp.driving.settings import DrivingSettings
from behavior_pomdp.driving.velocity import ZERO, Velocity

# A gesture that outlasts a fault seems to begin with the first pictures after it. So the action
# that was cut short must begin at least this much later to count as new, s of picture time.
_FRESH_START = 0.3
# Turning back follows a loss this soon after a turn, s; it waits, s; and goes this far, rad.
_LOST_BY_TURNING = 1.5
_TURN_BACK_PAUSE = 1.0
_TURN_BACK_LIMIT = 0.8


@dataclass(frozen=True)
class _Motion:
    action: str
    """Empty for a turn back, which no gesture asked for."""
    velocity: Velocity
    begins: float
    ends: float


class Driver:
    """The executor's whole logic. Tell it what happens, and ask `command` at the command rate."""

    def __init__(self, settings: DrivingSettings) -> None:
        self.settings = settings
        self.health = Health(settings)
        self.velocity = ZERO
        """The last command."""
        self.last_stop = ""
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

    def commanding(self, now: float) -> bool:
        """Whether commands are due. Between them there is silence, so others can drive."""
        return self.moving or now < self._zeros_until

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

    def obey(self, now: float, action: str, onset: float, continued: bool) -> str:
        """Act on a gesture that began at picture time `onset`. Returns why not, if it does not."""
        self.check(now)
        wanted = self.settings.velocities.get(action)
        fault = self.health.fault(now)
        if wanted == ZERO:
            self._slow_down(now, continued)
        if fault or wanted == ZERO:
            return fault
        if wanted is None:
            # Other programs act on this answer, so it is given only where a motion could start.
            return stops.NO_VELOCITY if onset >= self._new_since else stops.OLD_GESTURE
        if continued:
            if self._motion is None or self._motion.action != action:
                return stops.OLD_GESTURE
            ends = max(self._motion.ends, now + self.settings.extension_time)
            self._motion = replace(self._motion, ends=ends)
            return ""
        if not onset >= self._new_since + (_FRESH_START if action == self._cut_short else 0.0):
            return stops.OLD_GESTURE
        if self.health.obstructs(wanted):
            # The operator wants something else than what the robot is doing.
            self.halt(now, stops.OBSTACLE)
            return stops.OBSTACLE
        if action != self.action:
            self._turned = 0.0
        self._start(now, _Motion(action, wanted, now, now + self.settings.motion_time))
        return ""

    def halt(self, now: float, reason: str) -> None:
        """Stop at once, with no ramp. Only a gesture that begins afterwards moves the robot."""
        if self.moving:
            self._zeros_until = now + self.settings.zero_time
        self._cut_short = self.action
        self._motion, self.velocity = None, ZERO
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
        if self.velocity.angular and self.action:
            self._turned += self.velocity.angular * elapsed
            self._turned_at = now
        if self._motion and now >= self._motion.ends:
            self._motion, self.last_stop = None, stops.FINISHED
        target = self._motion.velocity if self._motion and now >= self._motion.begins else ZERO
        self.velocity = self.velocity.towards(
            target,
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
        if not self.moving:
            return
        fault = self.health.fault(now)
        if self.turning_back and fault == stops.OPERATOR_LOST:
            fault = ""
        if now - self._commanded_at > self.settings.watchdog_timeout:
            # The watchdog has taken over by now, and its stop must not be undone.
            self.halt(now, stops.EXECUTOR_LATE)
        elif fault:
            self.halt(now, fault)
        elif self.health.obstructs(self.velocity) or (
            self._motion and self.health.obstructs(self._motion.velocity)
        ):
            self.halt(now, stops.OBSTACLE)

    def _start(self, now: float, motion: _Motion) -> None:
        settings = self.settings
        if not self.moving:
            self._commanded_at = now
        allowed = motion.velocity.within(settings.max_linear, settings.max_angular)
        self._motion = replace(motion, velocity=allowed)

    def _slow_down(self, now: float, continued: bool) -> None:
        """Obey a gesture that means stop. No fault and no age makes that unsafe."""
        if self.moving or not continued:
            self._motion, self.last_stop = None, stops.GESTURE
            self._turned_at = -math.inf
            self._zeros_until = now + self.settings.zero_time

    def _turn_back(self, now: float) -> None:
        """Undo the last turn slowly, after a pause, in case it took the operator out of view."""
        if self.settings.turn_back:
            speed, begins = self.settings.turn_back_speed, now + _TURN_BACK_PAUSE
            duration = min(abs(self._turned), _TURN_BACK_LIMIT) / speed
            velocity = Velocity(angular=-math.copysign(speed, self._turned))
            self._start(now, _Motion("", velocity, begins, begins + duration))
