"""What shapes the robot's motion. config/behavior_pomdp.yaml explains each, with its default."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError

_STANDARD_ACTIONS = ("forward", "backward", "left", "right", "stop")


@dataclass(frozen=True)
class DrivingSettings:
    """In metres, radians and seconds."""

    velocities: Mapping[str, Velocity]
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
        """A model's actions that do nothing. Raises if a velocity seems to misspell one."""
        for name in self.velocities.keys() - {*actions, *_STANDARD_ACTIONS}:
            if near := difflib.get_close_matches(name, actions, n=1, cutoff=0.85):
                raise InputError(
                    f"`velocities` has {name!r}, which the model lacks: did you mean {near[0]!r}?"
                )
        return [action for action in actions if action not in self.velocities and action != "none"]
