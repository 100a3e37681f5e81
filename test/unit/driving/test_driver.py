"""The driver on a made-up clock, with the shipped defaults."""

import math
from itertools import pairwise

import pytest
from driving_world import DEFAULTS, TICK, World
from hypothesis import given, settings
from hypothesis import strategies as st

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.velocity import ZERO, Velocity

FAULTS = {
    "camera": stops.NO_PICTURES,
    "stamps": stops.NO_PICTURES,
    "fresh": stops.LATE_PICTURES,
    "fresh_scans": stops.LATE_SCANS,
    "watchdog": stops.NO_WATCHDOG,
    "scanner": stops.NO_SCAN,
    "operator": stops.OPERATOR_LOST,
    "same_model": stops.MODELS_DIFFER,
    "clear": stops.OBSTACLE,
}


def test_one_gesture_gives_a_bounded_motion_then_zeros_then_silence():
    world = World()
    assert set(world.commands) == {None}
    assert world.gesture("left") == ""
    commands = world.wait(5)
    assert commands[0].angular > 0
    assert sum(c.angular for c in commands if c) * TICK == pytest.approx(0.3, abs=0.01)
    assert commands.count(ZERO) * TICK == pytest.approx(1.0, abs=2 * TICK)
    assert set(commands[-30:]) == {None}


@pytest.mark.parametrize("ticks_a_picture", [4, 7])
def test_a_slow_camera_and_a_dropped_frame_are_no_stall(ticks_a_picture):
    world = World(ticks_a_picture)
    world.gesture("forward")
    assert all(world.wait(1.9))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_within_half_a_second_and_only_a_new_gesture_resumes(fault):
    world = World(scan_topic="scan", motion_time=60)
    world.gesture("forward")
    cruise = world.wait(1)[-1]
    setattr(world, fault, False)
    commands = world.wait(0.5)
    assert commands[-1] == ZERO
    assert set(commands) <= {cruise, ZERO}, "a safety stop has no ramp"
    assert world.driver.last_stop == FAULTS[fault]
    assert world.gesture("forward") == FAULTS[fault]

    setattr(world, fault, True)
    assert not any(world.wait(1))
    assert world.gesture("forward", continued=True) == stops.OLD_GESTURE
    assert world.gesture("forward", began=2.0) == stops.OLD_GESTURE
    assert world.gesture("forward", began=0.5) == ""
    assert all(world.wait(1))


def test_a_gesture_that_outlasts_a_stall_is_not_new_but_another_is():
    world = World()
    world.gesture("forward")
    world.camera = False
    world.wait(1)
    world.camera = True
    world.wait(1)
    assert world.gesture("forward", began=0.9) == stops.OLD_GESTURE
    assert world.gesture("left", began=0.9) == ""


def test_a_stall_is_noticed_at_the_time_out_and_not_a_command_later():
    world = World(require_watchdog=False)
    world.gesture("forward")
    now = world.now + 0.02
    while world.driver.command(now):
        now = world.driver.next_command(now)
    assert now - world.now == pytest.approx(DEFAULTS.picture_timeout, abs=0.002)


def test_a_late_picture_does_not_hide_a_stall():
    world = World(watchdog_timeout=5)
    world.gesture("forward")
    world.now += 0.45
    assert world.wait(TICK) == [ZERO]


def test_an_executor_that_ran_late_does_not_undo_the_watchdogs_stop():
    world = World(require_watchdog=False)
    world.gesture("forward")
    world.wait(0.5)
    world.now += 0.27
    assert world.wait(TICK) == [ZERO]
    assert world.driver.last_stop == stops.EXECUTOR_LATE


def test_time_that_jumps_back_stops_and_then_works_on():
    world = World()
    world.gesture("forward")
    world.wait(0.5)
    world.stamp -= 100
    assert world.wait(TICK) == [ZERO]
    assert world.driver.last_stop == stops.TIME_JUMP
    world.wait(1)
    assert world.gesture("forward", began=0.5) == ""


def test_going_on_and_repeating_extend_without_a_gap():
    world = World()
    world.gesture("forward")
    cruise = world.wait(0.5)[-1]
    for _ in range(10):
        assert world.gesture("forward", continued=True) == ""
        assert set(world.wait(0.5)) == {cruise}
    world.gesture("forward")
    assert set(world.wait(1.9)) == {cruise}
    assert not world.wait(0.5)[-1]


def test_a_stop_gesture_needs_no_freshness_and_an_unknown_action_does_nothing():
    world = World()
    world.gesture("forward")
    assert world.gesture("wave") == stops.NO_VELOCITY
    assert all(world.wait(0.5))
    assert world.gesture("stop", began=1e6) == ""
    assert world.wait(0.25)[-1] == ZERO


@pytest.mark.parametrize("reason", [stops.EMERGENCY, stops.DISABLED])
def test_a_latch_holds_and_its_release_moves_nothing(reason):
    world = World()
    world.driver.latch(world.now, reason)
    assert world.wait(0.5) == [ZERO] * 10
    assert world.gesture("left") == reason
    assert world.wait(5)[-1] is None
    world.driver.release(reason)
    assert not any(world.wait(0.5))
    assert world.gesture("left", began=0.6) == stops.OLD_GESTURE
    assert world.gesture("left", began=0.4) == ""


@pytest.mark.parametrize("action", ["left", "stop", "wave"])
@pytest.mark.parametrize("continued", [False, True])
def test_under_an_emergency_stop_that_is_the_refusal_of_every_action(action, continued):
    world = World()
    world.driver.latch(world.now, stops.EMERGENCY)
    assert world.gesture(action, continued=continued) == stops.EMERGENCY


@pytest.mark.parametrize(("action", "answer"), [("left", ""), ("wave", stops.NO_VELOCITY)])
def test_a_gesture_made_under_an_emergency_stop_is_refused_when_it_arrives(action, answer):
    world = World()
    world.delay = 0.9
    world.driver.latch(world.now, stops.EMERGENCY)
    world.wait(2)
    world.driver.release(stops.EMERGENCY)
    world.wait(0.8)
    assert world.gesture(action, began=0.5) == stops.OLD_GESTURE
    world.wait(0.8)
    assert world.gesture(action, began=0.5) == answer


def test_a_gesture_that_began_in_late_pictures_does_not_start_a_standing_robot():
    world = World()
    world.fresh = False
    world.wait(1)
    world.fresh = True
    world.wait(0.2)
    assert world.gesture("left", began=0.5) == stops.OLD_GESTURE


def test_an_obstacle_ahead_leaves_turning_and_backing_away():
    world = World(scan_topic="scan")
    world.clear = False
    for action in ("left", "backward"):
        world.wait(3)
        assert world.gesture(action) == ""
        assert all(world.wait(1))


@pytest.mark.parametrize("turn_back", [False, True])
def test_turning_back_is_opt_in_and_undoes_only_our_own_turn(turn_back):
    world = World(turn_back=turn_back)
    world.gesture("left")
    turned = sum(c.angular for c in world.wait(1.5)) * TICK
    world.operator = False
    commands = world.wait(10)
    assert commands[:10] == [ZERO] * 10
    back = sum(c.angular for c in commands if c) * TICK
    assert back == pytest.approx(-turned * turn_back, abs=0.015)
    assert commands[-1] is None


@pytest.mark.parametrize(("change", "value"), [("operator", True), ("camera", False)])
def test_turning_back_ends_with_the_operator_found_or_any_fault(change, value):
    world = World(turn_back=True)
    world.gesture("right")
    world.wait(2)
    world.operator = False
    assert world.wait(1.5)[-1].angular > 0
    setattr(world, change, value)
    assert world.wait(0.5)[-1] == ZERO


def test_a_loss_without_a_turn_starts_no_search():
    world = World(turn_back=True)
    world.gesture("forward")
    world.wait(1)
    world.operator = False
    assert not any(world.wait(5))


EVENTS = st.one_of(
    st.tuples(st.just("wait"), st.sampled_from([0.05, 0.2, 0.5, 2.5])),
    st.tuples(st.just("gesture"), st.sampled_from(["forward", "backward", "left", "dash", "stop"])),
    st.tuples(st.just("continue"), st.sampled_from(["forward", "left", "dash"])),
    st.tuples(st.just("toggle"), st.sampled_from(sorted(FAULTS.keys() - {"clear"}))),
    st.tuples(st.sampled_from(["latch", "release"]), st.just(stops.EMERGENCY)),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(EVENTS, max_size=40))
def test_whatever_happens_the_limits_hold_and_every_motion_has_a_cause(events):
    world = World(scan_topic="scan", velocities={**DEFAULTS.velocities, "dash": Velocity(3, -4)})
    asked_at, broken_at, latched, started = -math.inf, {}, False, False
    for kind, what in [*events, ("wait", 5)]:
        if kind in ("gesture", "continue"):
            world.gesture(what, continued=kind == "continue")
            asked_at, started = world.now, started or kind == "gesture"
        elif kind == "toggle":
            setattr(world, what, not getattr(world, what))
            if broken_at.pop(what, None) is None:
                broken_at[what] = world.now
        elif kind == "latch":
            world.driver.latch(world.now, what)
            latched, started = True, False
        elif kind == "release":
            world.driver.release(what)
            latched = False
        else:
            for _ in range(round(what / TICK)):
                if world.wait(TICK)[0]:
                    assert started and not latched
                    assert world.now - asked_at < DEFAULTS.motion_time + 0.55
                    assert all(world.now - since < 0.5 for since in broken_at.values())
                elif world.now > asked_at + 1:
                    started = False
    assert world.commands[-1] is None
    for before, after in pairwise(world.commands):
        assert after is not None or not before, "silence must follow a zero"
        if after:
            assert abs(after.linear) <= DEFAULTS.max_linear + 1e-9
            assert abs(after.angular) <= DEFAULTS.max_angular + 1e-9
            for part, most in (("linear", 1.0), ("angular", 2.0)):
                old, new = getattr(before or ZERO, part), getattr(after, part)
                # A halt and a new start may fall between two commands.
                assert min(abs(new - old), abs(new)) <= most * TICK + 1e-9


def hold(world, action, seconds):
    """The commands while a pose is seen in every picture."""
    commands = []
    for _ in range(round(seconds / TICK)):
        world.gesture(action, continued=True)
        commands += world.wait(TICK)
    return commands


def test_a_held_pose_moves_without_a_gap_until_it_is_let_go():
    world = World()
    world.gesture("left")
    assert all(hold(world, "left", 8))
    assert not world.wait(DEFAULTS.extension_time + 0.15)[-1]


def test_an_unchanged_picture_extends_nothing():
    world = World()
    world.gesture("left")
    world.changing = False
    assert sum(map(bool, hold(world, "left", 8))) * TICK == pytest.approx(2.0, abs=0.11)


def test_an_action_may_have_its_own_time():
    world = World(times={"left": 5.0})
    for action, seconds in (("left", 5.0), ("right", 2.0)):
        world.gesture(action)
        assert sum(map(bool, world.wait(8))) * TICK == pytest.approx(seconds, abs=0.11)


@pytest.mark.parametrize("speed", [0.15, 0.8])
def test_a_turn_ends_before_it_loses_the_operator_and_only_the_way_back_is_open(speed):
    turns = {"left": Velocity(angular=speed), "right": Velocity(angular=-speed)}
    world = World(ticks_a_picture=2, velocities=turns)
    world.people, world.driver.operator = {1: 3 + 0j}, 1
    world.wait(0.2)
    world.gesture("left")
    hold(world, "left", 8)
    assert world.driver.last_stop == stops.EDGE_OF_VIEW
    assert 0.15 < world.heading < 0.44
    assert world.gesture("left") == stops.EDGE_OF_VIEW
    assert world.gesture("right") == ""


def test_an_operator_at_the_edge_of_a_camera_that_does_not_turn_may_turn_the_robot():
    world = World()
    world.people, world.driver.operator, world.camera_on_robot = {1: 3 - 1.5j}, 1, False
    world.wait(0.2)
    world.gesture("left")
    assert all(hold(world, "left", 8))
