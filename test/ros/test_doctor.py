import pytest
from geometry_msgs.msg import TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

from behavior_pomdp.driving.diagnosis import Survey, diagnose
from behavior_pomdp.sim.operator import GeneratedOperator

TWIST = "geometry_msgs/msg/Twist"


def test_with_nothing_running_it_points_to_the_topics_that_exist(rig):
    rig.camera("/webcam/image")
    rig.record(TwistStamped, "/wheels/command")
    found = rig.doctor("--seconds", 6)
    assert "camera_tracker" in found["nodes"]
    assert "image_raw:=/webcam/image" in found["camera"]
    assert "cmd_vel:=/wheels/command" in found["base"]


def test_it_finds_a_system_in_a_namespace_and_names_each_fault(rig, generated_model):
    rig.camera("/robot/image_raw").stream(GeneratedOperator(fps=2).idle(600))
    rig.base("/robot/cmd_vel", qos=QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
    rules = ["command_type:=twist_stamped", "use_sim_time:=true", "start_enabled:=false"]
    words = [word for rule in rules for word in ("-p", rule)]
    system = rig.run("--model", generated_model, "--ros-args", "-r", "__ns:=/robot", *words)
    rig.wait(lambda: "ready" in system.output and "set command_type" in system.output, "a warning")
    assert f"carries {TWIST}Stamped, but a subscriber takes {TWIST}:" in system.output
    found = rig.doctor("--seconds", 60)
    assert found.keys() == {"frame rate", "message type", "QoS", "clock", "executor"}
    assert "enable" in found["executor"]


@pytest.mark.parametrize(
    ("change", "check", "words"),
    [
        ({"without_velocity": "'wave'"}, "velocities", "'wave'"),
        ({"rate": 2.0, "best_effort": True}, "frame rate", "rmem_max"),
        ({"rate": 0.0, "picture_trouble": "repeats one stamp"}, "camera", "repeats one stamp"),
    ],
)
def test_one_thing_wrong_gives_one_remedy(change, check, words):
    healthy = {
        "camera_found": True,
        "rate": 6.0,
        "command_type": TWIST,
        "subscribed_types": [TWIST],
    }
    [fault] = [each for each in diagnose(Survey(**{**healthy, **change})) if each.remedy]
    assert fault.check == check and words in fault.found + fault.remedy
