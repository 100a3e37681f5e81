"""Pictures are judged by their age, on the wall clock and in simulated time."""

import pytest
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from behavior_pomdp.driving import stops
from support.faults import ENDLESS, Scene

TIMEOUT = ("-p", "picture_timeout:=2")


def test_late_pictures_cause_no_motion_and_their_age_is_given(rig, generated_model, patient):
    scene = Scene(rig)
    scene.camera.age = 5.0
    system = rig.run("--model", generated_model, "--ros-args", *patient, *TIMEOUT, *ENDLESS)
    rig.wait(lambda: scene.status.reason == stops.LATE_PICTURES, "the reason")
    assert scene.refusals("forward") == {stops.LATE_PICTURES}
    assert not any(map(any, scene.base.velocities()))
    assert "clocks differ (pictures: stamped " in system.output
    assert " s ago); cut the delay" in rig.doctor()["executor"]
    scene.camera.age = 0.0
    scene.drive()
    scene.camera.age = -5.0
    rig.wait(lambda: scene.status.reason == stops.LATE_PICTURES, "stamps from the future")
    rig.wait(lambda: not scene.base.moving, "a stop")


@pytest.mark.parametrize("offset", [10.0, 1.7e9], ids=["simulator", "bag"])
def test_simulated_time_drives_until_the_pictures_lag_it(rig, generated_model, patient, offset):
    scene, lag = Scene(rig), [0.0]
    scene.camera.offset = offset
    clock = rig.node.create_publisher(Clock, "/clock", 1)
    rig.node.create_timer(
        0.02, lambda: clock.publish(Clock(clock=Time(seconds=scene.camera.stamp + lag[0]).to_msg()))
    )
    rules = [*patient, *TIMEOUT, *ENDLESS, "-p", "use_sim_time:=true"]
    rig.run("--model", generated_model, "--ros-args", *rules)
    scene.drive()
    lag[0] = 5.0
    rig.wait(lambda: scene.status.reason == stops.LATE_PICTURES, "the reason")
    rig.wait(lambda: not scene.base.moving, "a stop")
