"""A driver on a made-up clock, with the shipped defaults."""

import cmath
import math
from dataclasses import replace

import numpy as np

from behavior_pomdp.driving.driver import Driver
from behavior_pomdp.driving.people import People, Person
from behavior_pomdp.driving.velocity import ZERO
from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings

HALF_VIEW = 0.54
DEFAULTS = driving_settings(Parameters().of("policy_executor"))
TICK = 1 / DEFAULTS.command_rate


class World:
    """A camera, a watchdog and a scanner, all healthy until a test says otherwise."""

    def __init__(self, ticks_a_picture=1, **changes):
        self.driver = Driver(replace(DEFAULTS, **changes))
        self.now, self.stamp, self.ticks = 100.0, 5000.0, 0
        self.ticks_a_picture = ticks_a_picture
        self.camera = self.stamps = self.watchdog = self.scanner = True
        self.operator = self.same_model = self.clear = True
        self.fresh = self.fresh_scans = True
        self.changing = self.camera_on_robot = True
        self.delay = self.heading = self.head_in_view_from = 0.0
        self.place, self.people, self.echoes = 0j, {}, []
        """In the room, as x + iy. People are by identity."""
        self.commands = []
        self.wait(0.5)

    def wait(self, seconds):
        first, health = len(self.commands), self.driver.health
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            self.stamp += TICK * self.stamps
            self.ticks += 1
            if self.watchdog:
                health.unanswered_since = math.inf
            if self.scanner:
                health.scan_at = self.now
                health.scans.step(self.now, self.stamp - 2 * (not self.fresh_scans), [self.stamp])
                health.ahead, health.behind = "" if self.clear else "a box", ""
                health.echoes = self.seen(np.array(self.echoes, complex))
            if self.camera and self.ticks % self.ticks_a_picture == 0:
                clocks = [self.stamp + self.delay + 2 * (not self.fresh)]
                people = People(self.stamp, self.changing, tuple(self._in_view()))
                self.driver.locate(self.now, people)
                self.driver.see(self.now, self.stamp, not self.operator, self.same_model, clocks)
            self.commands.append(self.driver.command(self.now))
            self.heading += (self.commands[-1] or ZERO).angular * TICK
            self.place += cmath.rect((self.commands[-1] or ZERO).linear * TICK, self.heading)
            health.unanswered_since = min(health.unanswered_since, self.now)
        return self.commands[first:]

    def gesture(self, action, began=0.0, continued=False):
        return self.driver.obey(self.now, action, self.stamp - began, continued)

    def _in_view(self):
        for identity, place in self.people.items():
            seen = self.seen(place) if self.camera_on_robot else place
            bearing, spare = cmath.phase(seen), HALF_VIEW - 0.3 / abs(seen)
            headroom = 1 - self.head_in_view_from / abs(seen)
            if abs(bearing) < HALF_VIEW:
                spares = spare + bearing, spare - bearing
                yield Person(identity, seen.real, seen.imag, 0.0, *spares, headroom)

    def seen(self, place):
        return (place - self.place) * cmath.rect(1, -self.heading)
