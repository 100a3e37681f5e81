import numpy as np
import pytest

from behavior_pomdp.driving.obstacles import Scan, obstruction
from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings

DEFAULTS = driving_settings(Parameters().of("policy_executor"))
BEARINGS = np.radians(np.arange(360.0))
ROOM = np.full(360, 2.5)


def in_the_way(ranges, bearings=BEARINGS, limits=(0.12, 8.0), origin=0j, backwards=False):
    return obstruction(Scan(origin, bearings, ranges, *limits), DEFAULTS, backwards)


def room_with(degrees, reading):
    ranges = ROOM.copy()
    ranges[degrees] = reading
    return ranges


@pytest.mark.parametrize(
    ("degrees", "reading", "free"),
    [
        (0, 0.59, False),
        (0, 0.61, True),
        (340, 0.5, False),
        (45, 0.3, False),
        (45, 0.4, True),
        (180, 0.2, True),
        (0, -np.inf, False),
        (0, 0.05, False),
        (0, np.nan, True),
        (0, 0.0, True),
    ],
)
def test_one_reading_in_a_room(degrees, reading, free):
    assert (not in_the_way(room_with(degrees, reading))) is free
    assert (not in_the_way(room_with(degrees - 180, reading), backwards=True)) is free


@pytest.mark.parametrize("reading", [np.nan, 0.0, -1.0, 0.05, 0.15, np.inf, 9.0])
def test_a_covered_or_faulty_scanner_sees_nothing_free(reading):
    assert in_the_way(np.full(360, reading))


def test_an_open_corridor_is_free():
    with np.errstate(divide="ignore"):
        walls = 0.8 / np.abs(np.sin(BEARINGS))
    assert not in_the_way(np.where(walls > 8, np.inf, walls))


@pytest.mark.parametrize("limits", [(0, 0), (np.nan, 8), (0.1, np.nan), (8, 0.1), (0.1, 0.3)])
def test_unusable_limits_block(limits):
    assert "limits" in in_the_way(ROOM, limits=limits)


def test_limits_of_zero_and_infinity_are_usable_but_angles_must_be():
    assert not in_the_way(ROOM, limits=(0.0, np.inf))
    assert in_the_way(ROOM, BEARINGS * np.nan) and in_the_way(ROOM, BEARINGS * 0)


def test_a_return_under_a_long_range_min_is_an_obstacle():
    assert "0.30 m, bearing 40°" in in_the_way(room_with(40, 0.3), limits=(0.45, 8.0))


@pytest.mark.parametrize("reading", [0.0, np.nan, 0.15])
def test_a_stretch_that_could_hide_a_leg_blocks(reading):
    assert "bearings -26° and 26°" in in_the_way(room_with(np.arange(-25, 26), reading))
    assert in_the_way(room_with(np.arange(5, 17), reading))
    assert not in_the_way(room_with(np.arange(100, 260), reading))


def test_scattered_failed_beams_do_not_block():
    failed = np.random.default_rng(0).random((200, 360)) < 0.2
    assert not any(in_the_way(room_with(each, 0.0)) for each in failed)


@pytest.mark.parametrize("range_min", [0.12, 0.15])
def test_the_robots_own_posts_are_ignored_and_hide_no_box(range_min):
    ranges = room_with([45, 135, 225, 315], 0.14)
    assert not in_the_way(ranges, limits=(range_min, 8.0))
    ranges[0] = 0.3
    assert in_the_way(ranges, limits=(range_min, 8.0))


def test_the_strip_lies_before_the_base_and_not_before_the_scanner():
    box = room_with(-35, 0.5)
    assert not in_the_way(box) and in_the_way(box, origin=0.15j)


def test_a_scanner_that_faces_away_or_is_empty_sees_nothing_free():
    for half_field in (30, 120):
        ahead = np.radians(np.arange(-half_field, half_field + 1.0))
        assert not in_the_way(np.full(ahead.size, 3.0), ahead)
        assert in_the_way(np.full(ahead.size, 3.0), ahead, backwards=True)
    assert in_the_way(np.empty(0), np.empty(0))
