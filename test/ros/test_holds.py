"""What keeps the robot still from outside: an earlier emergency stop, `teach`, a twist_mux lock."""

import pytest
import yaml
from geometry_msgs.msg import Twist
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from behavior_pomdp.driving import stops
from behavior_pomdp.resources import share_path
from support.faults import ENDLESS, Scene
from support.teaching_operator import Terminal


@pytest.mark.parametrize("writable_home", [True, False])
def test_an_emergency_stop_outlasts_a_restart_until_it_is_reset(
    rig, generated_model, patient, writable_home
):
    scene = Scene(rig)
    places = {"TMPDIR": str(rig.folder), **({} if writable_home else {"ROS_HOME": __file__})}

    def restart(system=None):
        if system:
            system.kill()
            system.wait()
        system = rig.run("--model", generated_model, "--ros-args", *patient, **places)
        rig.wait(lambda: "ready" in system.output, "the nodes")
        scene.statuses.clear()
        return system

    system = restart()
    rig.publisher(Bool, "emergency_stop").publish(Bool(data=True))
    rig.wait(lambda: list(rig.folder.rglob("emergency_stop*")), "the record")
    system = restart(system)
    rig.wait(lambda: scene.status.reason == stops.EMERGENCY, "the stop")
    assert scene.refusals("forward") == {stops.EMERGENCY}
    assert not any(map(any, scene.base.velocities()))
    assert rig.call(Trigger, "reset_emergency_stop").success
    restart(system)
    scene.drive()


@pytest.mark.parametrize("own_camera", [False, True])
def test_guided_teaching_holds_a_running_robot(
    rig, generated_model, patient, forward_video, own_camera
):
    scene = Scene(rig)
    rig.run("--model", generated_model, "--ros-args", *patient, *ENDLESS)
    scene.drive()
    pictures = ["--camera", forward_video] if own_camera else ["--topic", "image_raw"]
    with Terminal(rig.environment, "-o", rig.folder / "new.npz", *pictures) as terminal:
        rig.wait(lambda: scene.status.reason == stops.TEACHING, "the hold")
        rig.wait(lambda: not scene.base.moving, "a stop")
        since = len(scene.base)
        assert scene.refusals("left") == {stops.TEACHING}
        terminal.press("q")
        assert terminal.finish() == 0
    scene.await_standing()
    assert not any(map(any, scene.base.velocities(since)))
    scene.drive()


def test_the_shipped_wiring_gets_zeros_past_a_twist_mux_lock(rig, generated_model, patient):
    wiring = yaml.safe_load(share_path("config/twist_mux.yaml").read_text())
    inputs, locks = (wiring["twist_mux"]["ros__parameters"][key] for key in ("topics", "locks"))
    ours, [lock] = inputs["gestures"], locks.values()
    scene, locked = Scene(rig), []
    output = rig.node.create_publisher(Twist, "cmd_vel", 100)

    def mux(twist):
        """As twist_mux does: a closed lock masks the priorities below its own."""
        if not (locked and ours["priority"] < lock["priority"]):
            output.publish(twist)

    rig.node.create_subscription(Twist, ours["topic"], mux, 100)
    remapping = ["-r", f"cmd_vel:={ours['topic']}"]
    rig.run("--model", generated_model, "--ros-args", *patient, *ENDLESS, *remapping)
    scene.drive()
    locked.append(True)
    rig.publisher(Bool, lock["topic"]).publish(Bool(data=True))
    rig.wait(lambda: not scene.base.moving, "a stop")
