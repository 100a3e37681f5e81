"""What shapes the robot's motion. config/behavior_pomdp.yaml explains each, with its default."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError

_STANDARD_ACTIONS = ("forward", "backward", "left", "right", "stop")
FOLLOW, COME = "follow", "come"
PURSUITS = (FOLLOW, COME)
NEAREST = 0.7
"""m. Neither brings the robot nearer to the operator."""


@dataclass(frozen=True)
class Call:
    """What an action does in place of a velocity."""

    kind: str
    """service, action or topic."""
    name: str
    type: str
    message: str = ""
    """YAML."""


@dataclass(frozen=True)
class DrivingSettings:
    """In metres, radians and seconds."""

    velocities: Mapping[str, Velocity]
    times: Mapping[str, float]
    """Of the actions that have their own, in place of `motion_time`."""
    calls: Mapping[str, Call]
    follow_distance: float
    come_distance: float
    motion_time: float
    extension_time: float
    max_linear: float
    max_angular: float
    max_linear_acceleration: float
    max_angular_acceleration: float
    command_rate: float
    zero_time: float
    picture_timeout: float
    max_delay: float
    synchronized_clocks: bool
    require_watchdog: bool
    watchdog_timeout: float
    scan_topic: str
    scan_timeout: float
    stop_distance: float
    half_width: float
    footprint_radius: float
    turn_back: bool
    turn_back_speed: float

    def without_velocity(self, actions: Sequence[str]) -> list[str]:
        """A model's actions that do nothing. Raises if a setting seems to misspell one."""
        known = {*actions, *_STANDARD_ACTIONS, *PURSUITS}
        for key, names in ("velocities", {*self.velocities, *self.times}), ("calls", {*self.calls}):
            for name in names - known:
                if near := difflib.get_close_matches(name, actions, n=1, cutoff=0.85):
                    raise InputError(
                        f"`{key}` has {name!r}, which the model lacks: did you mean {near[0]!r}?"
                    )
        bound = {*self.velocities, *self.calls, *PURSUITS, "none"}
        return [action for action in actions if action not in bound]
