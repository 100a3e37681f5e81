"""Whether a laser scan shows room to drive."""

import math
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Places
from behavior_pomdp.driving.settings import DrivingSettings

_LEG_WIDTH = 0.1
"""m. A stretch without readings blocks if something as wide could stand in it."""


@dataclass(frozen=True)
class Scan:
    """A scan in the plane of the base. Places are x + iy in m, with x forwards and y leftwards."""

    origin: complex
    """Where the scanner is."""
    bearings: Floats
    """(n,) rad, to the left of forwards."""
    ranges: Floats
    """(n,) m. As in REP 117, +inf is no echo and −inf is too near. NaN and 0 are failed beams."""
    range_min: float
    range_max: float

    def echoes(self, beyond: float) -> Places:
        """(n,) the places of the valid returns that are over `beyond` m from the base's origin."""
        valid = np.isfinite(self.ranges) & np.isfinite(self.bearings)
        valid &= (self.ranges > max(self.range_min, 0)) & (self.ranges <= self.range_max)
        places = self.origin + self.ranges[valid] * np.exp(1j * self.bearings[valid])
        return np.asarray(places[abs(places) > beyond])


def obstruction(scan: Scan, settings: DrivingSettings, backwards: bool = False) -> str:
    """What keeps the robot out of the strip in its direction of travel; empty if nothing does."""
    length, half_width, ranges = settings.stop_distance, settings.half_width, scan.ranges
    if not (0 <= scan.range_min < length <= scan.range_max and np.isfinite(scan.bearings).all()):
        limits = f"{scan.range_min:g} to {scan.range_max:g} m"
        return f"the scan's angles or its limits ({limits}) are unusable for stop_distance"
    sign = -1 if backwards else 1
    origin, beams = sign * scan.origin, sign * np.exp(1j * scan.bearings)
    bearings = np.angle(beams)
    too_near = np.isneginf(ranges) | ((ranges > 0) & (ranges < scan.range_min))
    echo = too_near | ((ranges > 0) & (ranges <= scan.range_max) & np.isfinite(ranges))
    distances = np.where(echo & (ranges > 0), ranges, scan.range_min)
    points = origin + distances * beams
    foreign = echo & (np.abs(points) >= settings.footprint_radius)
    # Beams within this angle of the direction of travel run the whole length of the strip.
    cone = math.atan2(half_width, length)
    in_strip = (beams.real > 0) & (points.real - origin.real < length)
    struck = foreign & in_strip & (np.abs(points.imag) < half_width)
    # The range of what is too near cannot be trusted to place it inside the footprint.
    struck |= too_near & (np.abs(bearings) < cone)
    if struck.any():
        nearest = np.flatnonzero(struck)[distances[struck].argmin()]
        where = np.degrees(np.angle(sign * beams[nearest]))
        return f"a return at {distances[nearest]:.2f} m, bearing {where:.0f}°"
    if not foreign.any():
        return "the scanner is blind: it has no echo from outside footprint_radius"

    # The robot's own parts hide what is behind them, just as failed beams do.
    front = beams.real > 0
    read = bearings[front & (foreign | (ranges > scan.range_max) | np.isposinf(ranges))]
    field = bearings[front].min(initial=-cone), bearings[front].max(initial=cone)
    edges = np.sort(np.append(read, field))
    spacing = abs(np.angle(beams[1] / beams[0])) if len(beams) > 1 else 0.0
    middles = (edges[:-1] + edges[1:]) / 2
    # A leg covers the smallest angle where the beams leave the strip.
    reach = 1 / np.maximum(np.cos(middles) / length, np.abs(np.sin(middles)) / half_width)
    hidden = (np.diff(edges) - spacing) * reach
    if hidden.max() < _LEG_WIDTH:
        return ""
    gap = hidden.argmax()
    first, last = np.degrees(np.angle(sign * np.exp(1j * edges[gap : gap + 2])))
    return (
        f"no readings from outside footprint_radius between bearings {first:.0f}° and {last:.0f}°"
    )
