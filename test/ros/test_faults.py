"""Each node as its own process, over DDS, before a base that holds its last command."""

import time
from itertools import dropwhile

import pytest
from behavior_pomdp.msg import Status
from diagnostic_msgs.msg import DiagnosticArray

from behavior_pomdp.driving import stops
from support.faults import ENDLESS, FAULTS, Scene
from support.rig import Rig

# Long enough for a busy machine. test/driving checks the default ones.
TIMEOUTS = ("-p", "picture_timeout:=2", "-p", "watchdog_timeout:=2", "-p", "scan_timeout:=2")


@pytest.fixture(scope="module")
def scene(generated_model):
    with Rig() as rig:
        scene = Scene(rig)
        scene.start_nodes(generated_model, *TIMEOUTS, *ENDLESS)
        yield scene


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_robot_stops_without_a_ramp_says_why_and_stays_still(scene, fault):
    scene.drive()
    scene.rig.wait(lambda: scene.base.velocities(-1) == [(0.15, 0.0)], "full speed")
    commands, since = len(scene.base), len(scene.statuses)
    with fault.during(scene) as began:
        scene.time_to_stop(began)
        if fault.reason:
            scene.rig.wait(
                lambda: any(each.reason == fault.reason for each in scene.statuses[since:]),
                fault.reason,
            )
    if fault.reason != stops.OPERATOR_LOST:  # They are found again by their next gesture.
        scene.await_standing()
    # Order is certain only within a topic, and a hung executor may have had a command in hand.
    moving = [each.state == Status.MOVING for each in scene.statuses[since:]]
    assert not any(dropwhile(bool, moving))
    scene.rig.wait(lambda: not scene.base.moving, "the base to stand")
    assert set(scene.base.velocities(commands)) <= {(0.15, 0.0), (0.0, 0.0)}


def test_a_gesture_moves_the_robot_after_all_that_and_zeros_end_in_silence(scene):
    scene.drive("left")
    scene.stand()
    scene.rig.wait(lambda: not scene.status.commanding, "the last zero")
    scene.rig.wait(lambda: time.monotonic() - scene.base.times[-1] > 1, "silence on cmd_vel")
    assert scene.base.velocities(-2) == [(0.0, 0.0)] * 2


def test_a_latched_emergency_stop_refuses_gestures(scene):
    [emergency] = [fault for fault in FAULTS if fault.reason == stops.EMERGENCY]
    scene.drive()
    with emergency.during(scene) as began:
        scene.time_to_stop(began)
        commands, since = len(scene.base), len(scene.gestures)

        def turns():
            scene.perform("left")
            return [each for each in scene.gestures[since:] if each.action == "left"]

        assert {each.refusal for each in scene.rig.wait(turns, "a gesture")} == {stops.EMERGENCY}
    scene.await_standing()
    assert not any(map(any, scene.base.velocities(commands)))


def test_undecodable_pictures_are_counted_and_the_cause_is_named(scene):
    reports = scene.rig.record(DiagnosticArray, "/diagnostics")
    [undecodable] = [fault for fault in FAULTS if "decoded" in fault.name]
    with undecodable.during(scene):
        entries = lambda: [e for r in reports for e in r.status if "what8" in e.message]  # noqa: E731
        entry = scene.rig.wait(entries, "a diagnosis")[0]
    assert entry.level == entry.WARN
    assert int({pair.key: pair.value for pair in entry.values}["undecodable"]) > 0
