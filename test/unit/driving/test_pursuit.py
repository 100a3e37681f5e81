"""`follow` and `come` on a made-up clock, with people at known places."""

import cmath
from dataclasses import replace

import numpy as np
import pytest
from driving_world import DEFAULTS, TICK, World

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.people import Camera, Person, locate
from behavior_pomdp.driving.pursuit import ranged
from behavior_pomdp.driving.velocity import ZERO, Velocity
from behavior_pomdp.vision.features import Features, Scene
from behavior_pomdp.vision.settings import VisionSettings


def pursuing(action="follow", place=4 + 1j, **changes):
    world = World(ticks_a_picture=2, **changes)
    world.people, world.driver.operator = {1: place}, 1
    world.wait(0.2)
    assert world.gesture(action) == ""
    return world


def walk(world, velocity, seconds):
    """The distance in each tick."""
    distances = []
    for _ in range(round(seconds / TICK)):
        world.people[1] += velocity * TICK
        world.wait(TICK)
        distances.append(abs(world.people[1] - world.place))
    return distances


def test_follow_keeps_its_distance_round_corners_within_the_limits_until_stop():
    world = pursuing(place=2 + 0j)
    distances = [d for way in (0.35, 0.35j, -0.35) for d in walk(world, way, 10)]
    assert np.median(distances) > 1.5 and min(distances) > 1.05 and max(distances) < 2.1
    speeds = np.array([(c.linear, c.angular) for c in world.commands if c is not None])
    assert (abs(speeds) <= [DEFAULTS.max_linear, DEFAULTS.max_angular]).all()
    assert (abs(np.diff(speeds, axis=0)) <= np.array([1.0, 2.0]) * TICK + 1e-9).all()
    assert world.wait(100)[-1] == ZERO and world.driver.action == "follow"
    assert world.seen(world.people[1]) == pytest.approx(1.5, abs=0.1)
    world.gesture("stop")
    assert min(np.diff(walk(world, -0.35, 3))) > 0


@pytest.mark.parametrize(("wanted", "acceleration"), [(1.0, 1.0), (0.7, 1.0), (0.7, 0.1)])
def test_come_arrives_and_is_over_but_never_nearer_than_the_limit(wanted, acceleration):
    world = pursuing("come", come_distance=wanted, max_linear_acceleration=acceleration)
    world.wait(30)
    assert (world.driver.last_stop, world.commands[-1]) == (stops.ARRIVED, None)
    assert 0.7 <= abs(world.people[1] - world.place) < wanted + 0.2


def test_an_operator_who_steps_up_close_stops_the_robot_with_no_ramp():
    world = pursuing(place=5 + 0j)
    assert world.wait(2)[-1].linear == DEFAULTS.max_linear
    world.people[1] = world.place + 0.75
    assert not any(command.linear for command in world.wait(2)[1:])


@pytest.mark.parametrize(
    ("absence", "back", "resumes"), [(2.5, 1, True), (3.5, 1, False), (1, 2, False)]
)
def test_a_loss_stops_at_once_and_only_the_same_person_soon_back_is_followed(
    absence, back, resumes
):
    world = pursuing(place=8 + 0j)
    world.wait(1)
    world.people, world.operator = {}, False
    assert not any(world.wait(absence)[1:])
    world.people, world.operator = {back: 8 + 0j}, True
    assert any(world.wait(4)) == resumes
    assert world.driver.action == ("follow" if resumes else "")


def test_a_nearer_stranger_is_not_followed():
    world = pursuing(place=5 + 1j)
    world.people[2] = 2.5 - 0.5j
    world.wait(15)
    assert world.seen(5 + 1j) == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize("fault", ["camera", "watchdog", "scanner", "fresh", "same_model"])
@pytest.mark.parametrize("waiting", [False, True])
def test_any_other_fault_ends_following_for_good(fault, waiting):
    world = pursuing(place=9 + 0j, scan_topic="scan")
    world.wait(1)
    world.people = {} if waiting else world.people
    setattr(world, fault, False)
    assert not world.wait(0.55)[-1]
    world.people = {1: 9 + 0j}
    setattr(world, fault, True)
    assert not any(world.wait(3))


@pytest.mark.parametrize(
    ("cause", "reason"), [("clear", stops.OBSTACLE), ("changing", stops.FROZEN)]
)
def test_an_obstacle_or_a_frozen_picture_holds_the_robot_while_it_lasts(cause, reason):
    world = pursuing(place=9 + 0j, scan_topic="scan")
    world.wait(1)
    setattr(world, cause, False)
    assert not any(world.wait(5)[0 if cause == "clear" else 9 :])
    assert world.driver.hindrance(world.now) == reason
    setattr(world, cause, True)
    assert world.wait(1)[-1].linear > 0


def test_a_low_camera_keeps_further_off_and_says_so():
    world = pursuing(place=6 + 0j)
    world.head_in_view_from = 3.0
    world.wait(20)
    assert abs(world.people[1] - world.place) == pytest.approx(3.0, abs=0.1)
    assert world.driver.hindrance(world.now) == stops.LOW_CAMERA


def test_a_post_beside_the_way_is_given_room():
    world = pursuing(place=6 + 0j, scan_topic="scan")
    world.echoes = [2 + 0.15j]
    room = []
    for _ in range(200):
        world.wait(TICK)
        room.append(abs(world.echoes[0] - world.place))
    assert min(room) > DEFAULTS.half_width + 0.1 and world.place.real > 4


def test_a_velocity_or_a_time_of_that_name_counts_and_following_needs_a_body():
    assert World().gesture("follow") == stops.NO_BODY
    assert pursuing(velocities={"follow": Velocity(0, 0.1)}).wait(1)[-1] == Velocity(0, 0.1)
    assert not pursuing(place=9 + 0j, times={"follow": 2.0}).wait(3)[-1]


@pytest.mark.parametrize(
    ("echoes", "distance"),
    [
        ([], 2.0),
        ([2.3 + 0.1j, 2.35 - 0.1j], 2.3),
        ([4, 0.5, 2 + 1j], 2.0),
        ([1.3 + 0.3j, 2.2], 2.2),
    ],
    ids=["none", "legs", "other things", "a door post"],
)
def test_the_scan_gives_the_range_where_it_has_their_legs(echoes, distance):
    turn = cmath.rect(1, 0.3)
    person = Person(1, 2 * turn.real, 2 * turn.imag, 0, 0, 0, 0)
    assert ranged(person, turn * np.array(echoes, complex)) == pytest.approx(distance * turn)


@pytest.mark.parametrize("mirrored", [False, True])
def test_people_are_placed_by_the_pinhole_model(mirrored):
    camera, ahead, left, above = Camera(0.9, 0.45, 0.4, 0.75), 3.0, 0.8, 0.4
    x, y = 0.45 - 0.9 * left / ahead, (0.4 - 0.9 * above / ahead) / 0.75
    keypoints = np.tile([1 - x if mirrored else x, y, 1.0], (11, 1))
    blank = Features.blank(VisionSettings())
    body = replace(blank, identity=7, keypoints=keypoints, span=0.9 * 0.363 / ahead)
    [person] = locate(Scene(0.0, (blank, body)), camera, 0.33, mirrored, True).subjects
    assert (person.ahead, person.left, person.above) == pytest.approx((ahead, left, above))
    assert person.spare_right == pytest.approx(np.arctan(0.5) - np.arctan(1.1 / 3))
    assert person.spare_left == pytest.approx(np.arctan(0.55 / 0.9) + np.arctan(0.5 / 3))
    assert ahead * (1 - person.headroom) == pytest.approx((above + 0.4) * 0.9 / 0.4, abs=0.01)
