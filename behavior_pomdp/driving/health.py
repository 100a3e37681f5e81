"""What must hold for the robot to move at all."""

import math

import numpy as np

from behavior_pomdp.arrays import Places
from behavior_pomdp.driving import stops
from behavior_pomdp.driving.delay import DelayMeter
from behavior_pomdp.driving.obstacles import Scan, obstruction
from behavior_pomdp.driving.settings import DrivingSettings
from behavior_pomdp.driving.velocity import Velocity


class Health:
    """The latest word from each input. Times are on a steady clock, s.

    Everything starts at its worst, so an input that never speaks keeps the robot still.
    """

    def __init__(self, settings: DrivingSettings) -> None:
        self.settings = settings
        self.latches: set[str] = set()
        """Reasons that hold until they are released."""
        self.picture_at = self.scan_at = -math.inf
        self.pictures, self.scans = (
            DelayMeter(max(settings.max_delay, timeout), settings.synchronized_clocks)
            for timeout in (settings.picture_timeout, settings.scan_timeout)
        )
        self.same_model, self.operator_lost = True, False
        self.has_scanner = settings.scan_topic not in ("", "auto")
        self.ahead = self.behind = stops.NO_SCAN
        """What the scan shows in the way; empty if nothing."""
        self.echoes: Places = np.zeros(0, complex)
        """(n,) of the newest scan, as x + iy in m."""
        self.unanswered_since = -math.inf
        """When the oldest heartbeat went out that the watchdog has not answered; inf if none."""

    def note_scan(self, now: float, scan: Scan) -> None:
        """Take in a new scan."""
        self.has_scanner, self.scan_at = True, now
        self.ahead = obstruction(scan, self.settings)
        self.behind = obstruction(scan, self.settings, backwards=True)
        self.echoes = scan.echoes(self.settings.footprint_radius)

    def fault(self, now: float) -> str:
        """The gravest reason not to move, or an empty string."""
        settings = self.settings
        for latch in (stops.SHUTDOWN, stops.EMERGENCY, stops.DISABLED, stops.TEACHING):
            if latch in self.latches:
                return latch
        if settings.require_watchdog and now - self.unanswered_since > settings.watchdog_timeout:
            return stops.NO_WATCHDOG
        if now - self.picture_at > settings.picture_timeout:
            return stops.NO_PICTURES
        if self.pictures.late:
            return stops.LATE_PICTURES
        if not self.same_model:
            return stops.MODELS_DIFFER
        if self.has_scanner and now - self.scan_at > settings.scan_timeout:
            return stops.NO_SCAN
        if self.scans.late:
            return stops.LATE_SCANS
        return stops.OPERATOR_LOST if self.operator_lost else ""

    def obstructs(self, velocity: Velocity) -> bool:
        """Whether the scan forbids this velocity. Turning on the spot is always allowed."""
        if not self.has_scanner or not velocity.linear:
            return False
        return bool(self.ahead if velocity.linear > 0 else self.behind)

    def report(self) -> dict[str, str]:
        """The measurements behind the reasons, in words."""
        seen = {"pictures": str(self.pictures)} if self.picture_at > -math.inf else {}
        if self.scan_at > -math.inf:
            seen.update(scans=str(self.scans), ahead=self.ahead, behind=self.behind)
        return seen
