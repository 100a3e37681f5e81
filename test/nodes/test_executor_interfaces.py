"""The topics and services around the executor, on one running system."""

import json
import shutil
from dataclasses import fields, replace

import pytest
from builtin_interfaces.msg import Time
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from behavior_pomdp import msg
from behavior_pomdp.decision.policy import Decision
from behavior_pomdp.driving import stops
from behavior_pomdp.nodes.stage import BELIEF, EVIDENCE, FEATURES
from behavior_pomdp.storage.models import load_model, save_model
from benchmarks.faults import ENDLESS, Scene
from benchmarks.rig import Rig


@pytest.fixture(scope="module")
def other_model(generated_model, tmp_path_factory):
    model = load_model(generated_model)
    path = tmp_path_factory.mktemp("other") / "mirrored.npz"
    save_model(replace(model, mirrored=not model.mirrored), path)
    return path


@pytest.fixture(scope="module")
def scene(generated_model, patient):
    with Rig() as rig:
        scene = Scene(rig, stamped=True)
        scene.model = shutil.copy(generated_model, rig.folder)
        words = [*patient, *ENDLESS, "-p", "publish_context:=true"]
        scene.system = rig.run("--model", scene.model, "--ros-args", *words)
        yield scene


def stand(scene):
    scene.rig.wait(lambda: not scene.base.moving or scene.perform("stop"), "a stop")
    scene.await_standing()


def test_messages_mirror_the_dataclasses():
    pairs = [(link.value_type, link.message_type) for link in (FEATURES, EVIDENCE, BELIEF)]
    for value_type, message_type in [*pairs, (Decision, msg.Gesture)]:
        carried = set(message_type.get_fields_and_field_types()) - {"model", "refusal"}
        assert carried == {field.name for field in fields(value_type)}


def test_commands_are_stamped_when_they_are_sent(scene):
    started = scene.rig.node.get_clock().now().nanoseconds
    scene.drive()
    scene.rig.wait(lambda: len(scene.base) > 10, "some commands")
    stamps = [each.header.stamp.sec * 10**9 + each.header.stamp.nanosec for each in scene.base[:]]
    assert stamps == sorted(set(stamps)) and stamps[-1] > started
    assert scene.base[-1].header.frame_id == "base_link"


def test_each_action_follows_its_window_and_the_context_is_said(scene):
    rig = scene.rig
    topics = ("training/take", "training/action", "context")
    takes, actions, contexts = (rig.record(String, topic) for topic in topics)
    gestures = rig.record(msg.Gesture, "gesture")
    rig.wait(lambda: scene.drive("left") or (takes and actions and gestures), "an announcement")
    last = [gesture for gesture in gestures if not gesture.continued][-1]
    rig.wait(lambda: String(data=f"window {last.onset:.6f} {last.time:.6f}") in takes, "its window")
    assert actions[-1].data == "left" and last.onset < last.time
    rig.wait(lambda: contexts and contexts[-1].data == "moving=yes", "the context")
    stand(scene)
    rig.wait(lambda: contexts[-1].data == "moving=no", "the context")
    rig.wait(lambda: "no variable" in scene.system.output, "a word on the unknown context")


def test_a_model_is_swapped_in_every_node_and_only_while_standing(scene, other_model):
    rig = scene.rig
    features = rig.record(msg.Features, "features", 1)
    scene.drive()
    old = scene.status.model

    def swap(path):
        parameter = Parameter("model", value=str(path)).to_parameter_msg()
        rig.call(SetParameters, "policy_executor/set_parameters", parameters=[parameter])
        return rig.call(Trigger, "swap_model")

    assert "moving" in swap(other_model).message
    stand(scene)
    refused = swap(__file__)
    assert not refused.success and "keeping the old model" in refused.message
    for path in (other_model, scene.model):
        response = swap(path)
        assert response.success and (response.message == old) is (path == scene.model)
        rig.wait(lambda r=response: features and features[-1].model == r.message, "the tracker")
        scene.await_standing()
        assert scene.status.model == response.message
    scene.drive()


def test_limits_can_be_read_but_not_changed_while_running(scene):
    parameter = Parameter("max_linear", value=9.0).to_parameter_msg()
    response = scene.rig.call(
        SetParameters, "policy_executor/set_parameters", parameters=[parameter]
    )
    assert "read-only" in response.results[0].reason


def test_doctor_finds_nothing_wrong(scene):
    doctor = scene.rig.command("doctor", "--json", "--seconds", 60)
    status = doctor.wait(120)
    rows = [json.loads(line) for line in doctor.output.splitlines() if line.startswith("{")]
    assert [row for row in rows if not row["ok"]] == []
    assert [row["check"] for row in rows] == ["nodes", "camera", "base", "executor", "cost"]
    assert status == 0


def test_commands_follow_a_new_base_of_the_other_type(scene):
    stand(scene)
    scene.rig.node.destroy_subscription(scene.base.subscription)
    scene.rig.wait(lambda: not scene.rig.node.count_subscribers("cmd_vel"), "the old base to go")
    scene.base = scene.rig.base(stamped=False)
    scene.drive()
    assert not scene.status.stamped


def test_nodes_with_different_models_and_a_stop_latched_before_the_start(
    rig, generated_model, other_model, patient
):
    scene = Scene(rig)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rig.node.create_publisher(Bool, "emergency_stop", latched).publish(Bool(data=True))
    rest = "display_recognizer,belief_updater,policy_executor,watchdog"
    rig.run("--model", other_model, "--nodes", "camera_tracker")
    rig.run("--model", generated_model, "--nodes", rest, "--ros-args", *patient)
    rig.wait(lambda: scene.status.reason == stops.EMERGENCY, "the latched stop")
    rig.call(Trigger, "reset_emergency_stop")
    rig.wait(lambda: scene.status.reason == stops.MODELS_DIFFER, "the mismatch")
    scene.perform("forward")
    assert not any(map(any, scene.base.velocities()))


def test_simulated_time_that_loops_or_freezes(rig, generated_model, patient):
    scene = Scene(rig, stamped=True)
    rig.run(
        "--model", generated_model, "--ros-args", *patient, *ENDLESS, "-p", "use_sim_time:=true"
    )
    clock = rig.publisher(Clock, "/clock")

    def set_clock(second):
        clock.publish(Clock(clock=Time(sec=second)))
        return scene.base[-1].header.stamp.sec == second

    scene.drive()
    rig.wait(lambda: set_clock(500), "commands stamped in simulated time")
    rig.wait(lambda: set_clock(20) and not scene.base.moving, "a stop")
    rig.wait(lambda: scene.status.reason == stops.TIME_JUMP, "the reason")
    scene.drive()
    scene.camera.stalled = True  # The clock stands at 20 s from here on.
    rig.wait(lambda: not scene.base.moving, "a stop")
