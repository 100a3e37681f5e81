"""What must hold for the robot to move at all."""

import math
from dataclasses import dataclass, field

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.settings import DrivingSettings
from behavior_pomdp.driving.velocity import Velocity


@dataclass
class Health:
    """The latest word from each input. Times are on a steady clock, s.

    Everything starts at its worst, so an input that never speaks keeps the robot still.
    """

    settings: DrivingSettings
    latches: set[str] = field(default_factory=set)
    """Reasons that hold until they are released."""
    picture_at: float = -math.inf
    same_model: bool = True
    operator_lost: bool = False
    scan_at: float = -math.inf
    clear_ahead: bool = False
    clear_behind: bool = False
    unanswered_since: float = -math.inf
    """When the oldest heartbeat went out that the watchdog has not answered; inf if none."""

    def fault(self, now: float) -> str:
        """The gravest reason not to move, or an empty string."""
        settings = self.settings
        for latch in (stops.SHUTDOWN, stops.EMERGENCY, stops.DISABLED):
            if latch in self.latches:
                return latch
        if settings.require_watchdog and now - self.unanswered_since > settings.watchdog_timeout:
            return stops.NO_WATCHDOG
        if now - self.picture_at > settings.picture_timeout:
            return stops.NO_PICTURES
        if not self.same_model:
            return stops.MODELS_DIFFER
        if settings.scan_topic and now - self.scan_at > settings.scan_timeout:
            return stops.NO_SCAN
        return stops.OPERATOR_LOST if self.operator_lost else ""

    def obstructs(self, velocity: Velocity) -> bool:
        """Whether the scan forbids this velocity. Turning on the spot is always allowed."""
        if not self.settings.scan_topic or not velocity.linear:
            return False
        return not (self.clear_ahead if velocity.linear > 0 else self.clear_behind)
