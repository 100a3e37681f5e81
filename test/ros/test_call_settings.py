"""`calls` and `velocities.NAME.time` as people type them."""

import pytest
from builtin_interfaces.msg import Time

from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.interfaces import interface, message_from
from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings

NOW = Time(sec=7)


def settings(*rules):
    words = [word for rule in rules for word in ("-p", rule)]
    return driving_settings(Parameters(words).of("policy_executor"))


def test_a_time_leaves_the_velocity_as_it_was(tmp_path):
    path = tmp_path / "robot.yaml"
    path.write_text("policy_executor: {ros__parameters: {velocities: {left: {time: 4}}}}")
    filed = driving_settings(Parameters(["--params-file", str(path)]).of("policy_executor"))
    assert filed == settings("velocities.left.time:=4")
    assert filed.times == {"left": 4} and filed.velocities == settings().velocities


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (["velocities.left.time:=0"], "above zero"),
        (["velocities.dance.time:=3"], "beside its `time`"),
        (["follow_distance:=0.5"], "at least 0.7"),
        (["field_of_view:=62"], "radians"),
        (["calls.dock.service:=dock"], "needs a `type`"),
        (["calls.a.service:=a", "calls.a.topic:=a", "calls.a.type:=a/A"], "exactly one"),
        (["calls.dock.servise:=dock"], "calls.ACTION.service"),
    ],
)
def test_a_wrong_setting_is_named(rules, cause):
    with pytest.raises(InputError, match=cause):
        settings(*rules)


def test_a_message_is_filled_as_ros2_fills_it():
    text = "{header: auto, poses: [{position: {x: 1, y: 1e-3}}, {}]}"
    message = message_from(interface("topic", "geometry_msgs/PoseArray"), text, NOW)
    assert message.header.stamp == NOW
    assert [(pose.position.x, pose.position.y) for pose in message.poses] == [(1, 0.001), (0, 0)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("std_srvs/srv/Trigger", "", "no type of topic"),
        ("absent_msgs/msg/Light", "", "install absent_msgs"),
        ("std_msgs/msg/Boool", "", "Bool"),
        ("std_msgs/msg/Bool", "{dta: true}", "no field 'dta'"),
        ("std_msgs/msg/Bool", "{data: maybe}", "no boolean"),
        ("std_msgs/msg/Bool", "{data: ", "not YAML"),
        ("std_msgs/msg/UInt8", "{data: 300}", "no uint8"),
        ("std_msgs/msg/Float64", "{data: [1]}", "no double"),
        ("geometry_msgs/msg/Pose", "{position: 3}", "message.position is 3"),
        ("sensor_msgs/msg/CameraInfo", "{k: [1, 2]}", r"double\[9\]"),
    ],
)
def test_a_wrong_type_or_message_is_named(name, text, cause):
    with pytest.raises(InputError, match=cause):
        message_from(interface("topic", name), text, NOW)


@pytest.mark.parametrize(("name", "cause"), [("dock", "no field 'fast'"), ("a b", "cannot use")])
def test_the_nodes_refuse_to_start_with_a_wrong_call(rig, name, cause):
    parts = {"service": name, "type": "std_srvs/srv/Trigger", "message": "{fast: true}"}
    rules = [word for part, text in parts.items() for word in ("-p", f"calls.come.{part}:={text}")]
    system = rig.run("--model", "starter", "--ros-args", *rules)
    assert system.wait(120) == 1
    assert "calls.come" in system.output and cause in system.output
    assert "Traceback" not in system.output
