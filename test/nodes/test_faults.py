"""Each node as its own process, over DDS, before a base that holds its last command."""

import time

import pytest
from behavior_pomdp.msg import Gesture, Status
from diagnostic_msgs.msg import DiagnosticArray

from behavior_pomdp.driving import stops
from benchmarks.faults import ENDLESS, FAULTS, Scene
from benchmarks.rig import Rig


@pytest.fixture(scope="module")
def scene(generated_model, patient):
    with Rig() as rig:
        scene = Scene(rig)
        scene.start_nodes(generated_model, *patient, *ENDLESS, "-p", "scan_topic:=scan")
        yield scene


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_robot_stops_without_a_ramp_says_why_and_stays_still(scene, fault):
    scene.drive()
    scene.rig.wait(lambda: scene.base.velocities(-1) == [(0.15, 0.0)], "full speed")
    commands, statuses = len(scene.base), len(scene.statuses)
    with fault.during(scene) as began:
        scene.time_to_stop(began)
        if fault.reason:
            said = lambda: fault.reason in [each.reason for each in scene.statuses[statuses:]]  # noqa: E731
            scene.rig.wait(said, fault.reason)
    if fault.reason != stops.OPERATOR_LOST:  # They are found again by their next gesture.
        scene.await_standing()
    assert not scene.base.moving
    assert set(scene.base.velocities(commands)) <= {(0.15, 0.0), (0.0, 0.0)}


def test_a_gesture_moves_the_robot_after_all_that_and_zeros_end_in_silence(scene):
    scene.drive("left")
    while scene.base.moving:
        scene.perform("stop")
    scene.rig.wait(lambda: time.monotonic() - scene.base.times[-1] > 1, "silence on cmd_vel")
    assert scene.base.velocities(-2) == [(0.0, 0.0)] * 2
    assert scene.status.state == Status.STANDING


def test_a_latched_emergency_stop_refuses_gestures(scene):
    gestures = scene.rig.record(Gesture, "gesture")
    [emergency] = [fault for fault in FAULTS if fault.reason == stops.EMERGENCY]
    scene.drive()
    with emergency.during(scene):
        commands = len(scene.base)
        refused = lambda: [each for each in gestures if each.refusal == stops.EMERGENCY]  # noqa: E731
        scene.rig.wait(lambda: scene.perform("left") or refused(), "a refusal")
    assert not any(map(any, scene.base.velocities(commands)))


def test_undecodable_pictures_are_counted_and_the_cause_is_named(scene):
    reports = scene.rig.record(DiagnosticArray, "/diagnostics")
    [undecodable] = [fault for fault in FAULTS if "decoded" in fault.name]
    with undecodable.during(scene):
        entries = lambda: [e for r in reports for e in r.status if "what8" in e.message]  # noqa: E731
        entry = scene.rig.wait(entries, "a diagnosis")[0]
    assert entry.level == entry.WARN
    assert int({pair.key: pair.value for pair in entry.values}["undecodable"]) > 0
