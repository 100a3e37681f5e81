"""The topics and services around the executor, on one running system."""

import json
import shutil
from dataclasses import fields, replace
from functools import partial, reduce
from pathlib import Path

import pytest
import yaml
from builtin_interfaces.msg import Time
from rcl_interfaces.srv import GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from behavior_pomdp import msg
from behavior_pomdp.decision.belief import SubjectBelief
from behavior_pomdp.decision.policy import Decision
from behavior_pomdp.displays.recognizer import SubjectEvidence
from behavior_pomdp.driving import stops
from behavior_pomdp.driving.people import People, Person
from behavior_pomdp.nodes.support.parameters import NODES, Parameters
from behavior_pomdp.nodes.support.stage import BELIEF, EVIDENCE, FEATURES
from behavior_pomdp.storage.companion import companion_of
from behavior_pomdp.storage.models import load_model, save_model
from behavior_pomdp.vision.features import Features
from support.faults import ENDLESS, Scene
from support.rig import Rig


@pytest.fixture(scope="module")
def other_model(generated_model, tmp_path_factory):
    model = load_model(generated_model)
    path = tmp_path_factory.mktemp("other") / "mirrored.npz"
    save_model(replace(model, mirrored=not model.mirrored), path)
    return path


@pytest.fixture(scope="module")
def scene(generated_model, patient):
    with Rig() as rig:
        topics = ("training/take", "training/action", "context")
        said = [rig.record(String, topic) for topic in topics]
        scene = Scene(rig, stamped=True)
        scene.takes, scene.actions, scene.contexts = said
        scene.model = shutil.copy(generated_model, rig.folder)
        words = [*patient, *ENDLESS, "-p", "publish_context:=true"]
        scene.system = rig.run("--model", scene.model, "--ros-args", *words)
        yield scene


def swap(scene, path):
    parameter = Parameter("model", value=str(path)).to_parameter_msg()
    scene.rig.call(SetParameters, "policy_executor/set_parameters", parameters=[parameter])
    return scene.rig.call(Trigger, "swap_model")


def test_messages_mirror_the_dataclasses():
    pairs = [(link.value_type, link.message_type) for link in (FEATURES, EVIDENCE, BELIEF)]
    pairs += [(Decision, msg.Gesture), (People, msg.People), (Person, msg.Person)]
    pairs += [(Features, msg.Subject), (SubjectEvidence, msg.SubjectEvidence)]
    pairs += [(SubjectBelief, msg.SubjectBelief)]
    for value_type, message_type in pairs:
        derived = {"probabilities", "operator_lost"} if message_type is msg.Belief else set()
        carried = set(message_type.get_fields_and_field_types()) - {"header", "model", "refusal"}
        assert carried - derived == {field.name for field in fields(value_type)}


def test_commands_are_stamped_when_they_are_sent(scene):
    started = scene.rig.node.get_clock().now().nanoseconds
    scene.drive()
    scene.rig.wait(lambda: len(scene.base) > 10, "some commands")
    stamps = [each.header.stamp.sec * 10**9 + each.header.stamp.nanosec for each in scene.base[:]]
    assert stamps == sorted(set(stamps)) and stamps[-1] > started
    assert scene.base[-1].header.frame_id == "base_link"


def test_each_action_follows_its_window_and_the_context_is_said(scene):
    rig, contexts = scene.rig, scene.contexts
    scene.drive("left")
    rig.wait(lambda: contexts and contexts[-1].data == "moving=yes", "the context")
    scene.stand()
    rig.wait(lambda: contexts[-1].data == "moving=no", "the context")
    rig.wait(lambda: "no variable" in scene.system.output, "a word on the unknown context")
    rig.wait(lambda: scene.gestures and scene.gestures[-1].action == "stop", "the last gesture")
    new = [each for each in scene.gestures[:] if not each.continued]
    rig.wait(lambda: len(scene.takes) == len(scene.actions) == len(new), "every announcement")
    assert [each.data for each in scene.actions] == [each.action for each in new]
    assert [each.data for each in scene.takes] == [
        f"window {g.onset:.6f} {g.time:.6f}" for g in new
    ]
    assert all(each.onset < each.time for each in new)


def test_a_model_is_swapped_in_every_node_and_only_while_standing(scene, other_model):
    rig = scene.rig
    features = rig.record(msg.Features, "features", 1)
    scene.drive()
    old = scene.status.model
    assert "moving" in swap(scene, other_model).message
    scene.stand()
    refused = swap(scene, __file__)
    assert not refused.success and "keeping the old model" in refused.message
    for path in (other_model, scene.model):
        response = swap(scene, path)
        assert response.success and (response.message == old) is (path == scene.model)
        rig.wait(lambda r=response: features and features[-1].model == r.message, "the tracker")
        rig.wait(lambda r=response: scene.status.model == r.message, "the executor")
        scene.await_standing()
    scene.drive()


def test_a_swap_takes_up_the_velocities_beside_the_model(scene, generated_model):
    model = Path(shutil.copy(generated_model, scene.rig.folder / "brisk.npz"))
    beside = "policy_executor: {ros__parameters: {max_linear: 9, velocities: {%s: {linear: 2}}}}"
    scene.stand()
    companion_of(model).write_text(beside % "foward")
    assert "did you mean 'forward'" in swap(scene, model).message
    companion_of(model).write_text(beside % "forward")
    assert swap(scene, model).success
    names = ["velocities.forward.linear", "max_linear"]
    shown = scene.rig.call(GetParameters, "policy_executor/get_parameters", names=names)
    assert [each.double_value for each in shown.values] == [2, 0.5]
    scene.drive()
    scene.rig.wait(lambda: scene.base.velocities(-1) == [(0.5, 0.0)], "the speed of the old limit")


@pytest.mark.parametrize("name", ["max_linear", "velocities.left.angular"])
def test_limits_and_velocities_cannot_be_set_while_running(scene, name):
    parameter = Parameter(name, value=9.0).to_parameter_msg()
    response = scene.rig.call(
        SetParameters, "policy_executor/set_parameters", parameters=[parameter]
    )
    assert "read-only" in response.results[0].reason


@pytest.mark.parametrize("kind", NODES)
def test_what_ros2_param_dump_writes_serves_as_a_config(scene, kind):
    names = scene.rig.call(ListParameters, f"{kind}/list_parameters").result.names
    values = scene.rig.call(GetParameters, f"{kind}/get_parameters", names=names).values
    shown, nested = dict(zip(names, map(parameter_value_to_python, values), strict=True)), {}
    for name, value in shown.items():
        *parents, last = name.split(".")
        reduce(lambda above, key: above.setdefault(key, {}), parents, nested)[last] = value
    dump = scene.rig.folder / "dump.yaml"
    dump.write_text(yaml.dump({f"/{kind}": {"ros__parameters": nested}}))
    read = Parameters(["--params-file", str(dump)]).of(kind)
    assert all(shown[name] == value for name, value in read.items() if "." not in name)


@pytest.mark.parametrize(
    "words",
    [
        (),
        ("--separate",),
        ("--ros-args", "-r", "__ns:=/other", "-r", "cmd_vel:=/cmd_vel"),
        ("--ros-args", "-r", "cmd_vel:=other"),
    ],
    ids=["the same", "separate", "another namespace", "another base"],
)
def test_a_second_run_is_refused_and_the_first_drives_on(scene, words):
    scene.drive()
    since = len(scene.base)
    second = scene.rig.run("--model", scene.model, *words)
    assert second.wait(120) == 1
    assert second.output.splitlines()[-1].startswith("error: another executor already publishes")
    assert scene.status.action == "forward" and all(map(any, scene.base.velocities(since)))


def test_doctor_finds_nothing_wrong(scene):
    doctor = scene.rig.command("doctor", "--json", "--seconds", 60)
    status = doctor.wait(120)
    rows = [json.loads(line) for line in doctor.output.splitlines() if line.startswith("{")]
    assert [row for row in rows if not row["ok"]] == []
    assert [row["check"] for row in rows] == ["nodes", "camera", "base", "scan", "executor", "cost"]
    assert status == 0


def test_commands_follow_a_new_base_of_the_other_type(scene):
    scene.stand()
    scene.rig.between_callbacks(
        partial(scene.rig.node.destroy_subscription, scene.base.subscription)
    )
    scene.rig.wait(lambda: not scene.rig.node.count_subscribers("cmd_vel"), "the old base to go")
    scene.base = scene.rig.base(stamped=False)
    scene.drive()
    scene.rig.wait(lambda: not scene.status.stamped, "the status to say so")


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
    assert scene.status.reason == stops.MODELS_DIFFER
    assert not any(map(any, scene.base.velocities()))


def test_simulated_time_that_loops_or_freezes(rig, generated_model, patient):
    scene = Scene(rig, stamped=True)
    scene.camera.offset = 1e6  # These stamps do not follow the clock below.
    rules = ["-p", "use_sim_time:=true", "-p", "picture_timeout:=2"]
    rig.run("--model", generated_model, "--ros-args", *patient, *ENDLESS, *rules)
    clock = rig.publisher(Clock, "/clock")

    def set_clock(second):
        clock.publish(Clock(clock=Time(sec=second)))
        return scene.base[-1].header.stamp.sec == second

    scene.drive()
    rig.wait(lambda: set_clock(500), "commands stamped in simulated time")
    rig.wait(lambda: set_clock(20) and not scene.base.moving, "a stop")
    rig.wait(lambda: stops.TIME_JUMP in [each.reason for each in scene.statuses], "the reason")
    scene.drive()
    scene.camera.stalled = True  # The clock stands at 20 s from here on.
    rig.wait(lambda: not scene.base.moving, "a stop")
