"""Configuration, missing prerequisites and child processes. None of this needs Gazebo."""

import os
import select
import signal
import subprocess
import sys

import pytest

from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError, SetupError
from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings
from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.gazebo import installation
from behavior_pomdp.sim.gazebo.processes import Program
from behavior_pomdp.sim.gazebo.routes import Route, read_routes

CLOCK = "ros_type_name: rosgraph_msgs/msg/Clock, gz_type_name: gz.msgs.Clock"


def settings(name):
    parameters = Parameters(["--params-file", str(share_path(f"config/{name}.yaml"))])
    return driving_settings(parameters.of("policy_executor"))


def test_the_robots_configurations_are_accepted():
    turtlebot = settings("turtlebot3")
    assert turtlebot.scan_topic == "scan"
    assert turtlebot.max_linear <= 0.22
    assert 1 / settings("diff_drive_controller").command_rate < 0.5
    assert settings("gazebo").picture_timeout == 1
    assert settings("turtlebot4").max_linear <= 0.306
    assert settings("turtlebot4_errands").calls["dock"].type == "irobot_create_msgs/action/Dock"


def test_every_bridged_topic_exists_in_the_world():
    world = "".join(path.read_text() for path in share_path("worlds").glob("*.sdf"))
    cameras = read_routes(share_path("config/gazebo_cameras.yaml"))
    assert [route.lazy for route in cameras] == [True] * 3
    for route in [*cameras, *read_routes(share_path("config/gazebo_bridge.yaml"))[1:]]:
        name = route.gazebo_topic.removeprefix("/model").removesuffix("/joint_trajectory")
        assert f">{name[1:]}<" in world


def test_one_name_serves_both_sides(tmp_path):
    path = tmp_path / "bridge.yaml"
    path.write_text(f"\ufeff- {{topic_name: clock, {CLOCK}, direction: GZ_TO_ROS}}\r\n")
    assert read_routes(path) == [Route("clock", "clock", "rosgraph_msgs/msg/Clock", False)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("topic_name: clock", "must be a list"),
        ("- [", "is not YAML"),
        (f"- {{topic_nam: clock, {CLOCK}}}", "topic_name"),
        (f"- {{{CLOCK}}}", "give topic_name"),
        (f"- {{topic_name: clock, {CLOCK}}}", "direction: GZ_TO_ROS"),
        ("- {topic_name: imu, ros_type_name: sensor_msgs/msg/Imu}", "not sensor_msgs/msg/Imu"),
    ],
)
def test_a_bridge_entry_that_cannot_be_carried_is_refused(tmp_path, text, cause):
    (tmp_path / "bridge.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_routes(tmp_path / "bridge.yaml")


def test_ros_gz_bridge_is_preferred(tmp_path, monkeypatch):
    program = tmp_path / "lib/ros_gz_bridge/parameter_bridge"
    program.parent.mkdir(parents=True)
    program.touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{tmp_path / 'other'}:{tmp_path}")
    assert installation.bridge_command() == [str(program)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "make sim-install"),
        (["--source", "0", "--teach"], "records the figure"),
        (["--model", "absent.npz"], "absent.npz"),
        (["--config", "absent.yaml"], "absent.yaml"),
        (["-o", "."], "new folder"),
    ],
)
def test_sim_says_what_is_missing_and_writes_nothing(tmp_path, monkeypatch, capsys, words, cause):
    (tmp_path / "mine").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert main(["sim", *words]) == 1
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_a_program_that_fails_is_reported_with_its_last_words(tmp_path):
    program = Program(["sh", "-c", "echo first; echo no engine; exit 3"], tmp_path / "gazebo.log")
    with pytest.raises(SetupError, match=r"gazebo ended with status 3 \(no engine\)"):
        while True:
            program.check()


def test_a_program_ends_when_its_parent_is_killed(tmp_path):
    # The program holds a pipe open, which reads as ended once it is gone.
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    script = (
        "import pathlib, sys, time\n"
        "from behavior_pomdp.sim.gazebo.processes import Program\n"
        "Program(['sh', '-c', 'echo up; exec sleep 300'], pathlib.Path(sys.argv[1]))\n"
        "time.sleep(300)"
    )
    with subprocess.Popen([sys.executable, "-c", script, pipe]) as parent, pipe.open() as output:
        assert output.readline() == "up\n"
        parent.kill()
        assert select.select([output], [], [], 60)[0]
        assert output.read() == ""
