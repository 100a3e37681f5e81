import numpy as np
import pytest

from behavior_pomdp.driving.obstacles import is_clear

BEARINGS = np.radians(np.arange(360.0))


def clear(ranges, bearings=BEARINGS):
    return is_clear(bearings, ranges, (0.12, 8.0), stop_distance=0.6, half_width=0.25)


@pytest.mark.parametrize(
    ("degrees", "reading", "expected"),
    [
        (0, 0.59, False),
        (0, 0.61, True),
        (340, 0.5, False),
        (45, 0.3, False),
        (45, 0.4, True),
        (180, 0.2, True),
        (0, -np.inf, False),
        (0, np.nan, True),
        (0, 0.0, True),
    ],
)
def test_one_reading_in_open_space(degrees, reading, expected):
    ranges = np.full(360, np.inf)
    ranges[degrees] = reading
    assert clear(ranges) is expected


@pytest.mark.parametrize("reading", [np.nan, 0.0, 0.05])
def test_a_covered_scanner_sees_nothing_clear(reading):
    assert not clear(np.full(360, reading))


def test_a_scanner_that_faces_away_or_is_empty_sees_nothing_clear():
    ahead = np.radians(np.arange(-120.0, 121))
    assert clear(np.full(ahead.size, 3.0), ahead)
    assert not clear(np.full(ahead.size, 3.0), ahead - np.pi)
    assert not clear(np.empty(0), np.empty(0))
