"""When the driver lets a call be made, and when it has a running action cancelled."""

import pytest
from driving_world import TICK, World

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.settings import Call

CALLS = {"dock": Call("action", "dock", "a/action/A"), "light": Call("topic", "light", "a/msg/A")}


def calls_within(world, seconds):
    """Each call, with the command that went before it."""
    ticks = range(round(seconds / TICK))
    made = [(world.wait(TICK)[0], world.driver.take_call(world.now)) for _ in ticks]
    return [(command, action) for command, action in made if action]


def test_one_gesture_makes_one_call_once_our_own_commands_have_ended():
    world = World(calls=CALLS)
    world.gesture("forward")
    world.wait(0.5)
    assert world.gesture("dock") == ""
    assert calls_within(world, 1.3) == [(None, "dock")]
    world.gesture("dock", continued=True)
    assert calls_within(world, 3) == []


@pytest.mark.parametrize("first", [True, False], ids=["before", "while it is due"])
@pytest.mark.parametrize("fault", ["camera", "operator", stops.DISABLED, stops.EMERGENCY])
def test_no_call_is_made_or_kept_for_later_under_a_fault(fault, first):
    world = World(calls=CALLS)
    world.gesture("forward")
    if not first:
        assert world.gesture("light") == ""
    if fault in (stops.DISABLED, stops.EMERGENCY):
        world.driver.latch(world.now, fault)
    setattr(world, fault, False)
    assert calls_within(world, 0.6) == []
    assert world.gesture("light") != ""
    world.driver.release(fault)
    setattr(world, fault, True)
    assert calls_within(world, 3) == []


@pytest.mark.parametrize(
    ("event", "cancels"),
    [
        (lambda world: world.gesture("stop"), True),
        (lambda world: world.gesture("left"), True),
        (lambda world: world.driver.latch(world.now, stops.EMERGENCY), True),
        (lambda world: world.gesture("light"), False),
        (lambda world: setattr(world, "operator", False), False),
    ],
    ids=["stop", "a motion", "emergency", "a topic", "the operator is left behind"],
)
def test_what_cancels_a_running_action(event, cancels):
    world = World(calls=CALLS)
    world.gesture("dock")
    calls_within(world, 0.5)
    event(world)
    calls_within(world, 3)
    assert world.driver.errand == ("" if cancels else "dock")


def test_stop_still_stops_when_it_has_a_call_of_its_own():
    world = World(calls={"stop": CALLS["light"]})
    world.gesture("forward")
    world.wait(0.5)
    world.gesture("stop")
    world.gesture("stop", continued=True)
    assert calls_within(world, 1.3) == [(None, "stop")]
