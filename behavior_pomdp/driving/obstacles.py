"""Whether a laser scan shows room to drive."""

import numpy as np

from behavior_pomdp.arrays import Floats

# A direction counts as seen if some beam within this angle of it gave a reading, rad.
_SEEN_WITHIN = 0.5


def is_clear(
    bearings: Floats,
    ranges: Floats,
    valid: tuple[float, float],
    stop_distance: float,
    half_width: float,
) -> bool:
    """Whether the strip ahead of the scanner, `stop_distance` long, is seen and empty.

    `bearings` (n,) are from the direction of travel, rad, and `ranges` (n,) in m. As in REP 117,
    −inf is an object too near to measure and +inf is open space. NaN and ranges below `valid`
    are failed readings, so a covered scanner, like one that faces away, sees nothing clear.
    """
    nearest, farthest = valid
    read = np.isneginf(ranges) | ((ranges >= nearest) & (ranges > 0))
    bearings, ranges = bearings[read], ranges[read]
    if not np.any(np.cos(bearings) > np.cos(_SEEN_WITHIN)):
        return False
    struck = ranges <= farthest
    bearings, ranges = bearings[struck], np.maximum(ranges[struck], max(nearest, 1e-3))
    ahead, aside = ranges * np.cos(bearings), ranges * np.sin(bearings)
    return not np.any((ahead > 0) & (ahead < stop_distance) & (np.abs(aside) < half_width))
