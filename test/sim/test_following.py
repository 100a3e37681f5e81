"""From pictures to a mock base and back, with the starter model."""

from pathlib import Path

import numpy as np
import pytest

from behavior_pomdp.driving import stops
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.models import load_model
from support.mock_room import PERIOD, MockRoom, at_ten_hertz, route

START, CORNERS = 3 + 0j, (6 + 0j, 6 + 3j, 10 + 3j)


@pytest.fixture(scope="module")
def starter():
    return load_model(Path("starter"))


def drawn():
    """Videos of a generated person, with the distance that their size stands for, m."""
    person = GeneratedOperator(size=(640, 480), fps=1 / PERIOD)
    parts = person.take("wave"), person.idle(2.0), person.take("palm", hold=1.0)
    return *([picture for _, picture in part] for part in parts), 2.1


def filmed(recordings, name):
    folder = recordings / "body-commands"
    wave, stop = (at_ten_hertz(read_clip(folder / a / f"{name}.avi")) for a in ("greeting", "stop"))
    return wave, wave[:3], stop, 3.0


def begin_to_follow(starter, wave, rest, depth):
    room = MockRoom(starter, START)
    room.show(rest, depth, [START] * 10)
    room.show(wave, depth)
    assert room.controller.driver.action == "follow"
    return room


def follow_the_route(starter, wave, rest, depth):
    room = begin_to_follow(starter, wave, rest, depth)
    room.show(rest, depth, route(START, CORNERS, 0.35))
    assert min(room.distances) > 0.7 and room.distances[-1] < 2.5
    return room


def stops_for_good(room, rest, stop, depth):
    room.show(stop, depth)
    halted, reason = room.robot, room.controller.driver.last_stop
    room.show(rest, depth, route(room.person, [room.person + 1], 0.35))
    return reason == stops.GESTURE and abs(room.robot - halted) < 0.1


@pytest.mark.parametrize("who", ["s1_4m", "s3_4m"])
def test_it_follows_a_real_person_round_two_corners_and_obeys_stop(starter, recordings, who):
    wave, rest, stop, depth = filmed(recordings, who)
    room = follow_the_route(starter, wave, rest, depth)
    assert stops_for_good(room, rest, stop, depth)
    assert {decision.action for decision, _ in room.controller.gestures} == {"follow", "stop"}


def test_it_follows_a_generated_person_round_two_corners(starter):
    wave, rest, stop, depth = drawn()
    room = follow_the_route(starter, wave, rest, depth)
    assert stops_for_good(room, rest, stop, depth)
    assert {decision.action for decision, _ in room.controller.gestures} == {"follow", "stop"}


@pytest.mark.parametrize("pictures", range(5))
def test_it_stops_within_half_a_second_of_a_loss_and_then_goes_on(starter, pictures):
    wave, rest, _, depth = drawn()
    room = begin_to_follow(starter, wave, rest, depth)
    # The loss falls at each moment between two calls of the landmark network.
    room.show(rest, depth, START + 0.05 * np.arange(20 + pictures))
    assert room.commands[-1].linear > 0
    for _ in range(15):
        room.step(np.full((480, 640, 3), 128, np.uint8))
    assert not any(room.commands[-10:])
    room.show(rest, depth, [room.person + 0.5] * 15)
    assert any(command.linear for command in room.commands[-10:])
