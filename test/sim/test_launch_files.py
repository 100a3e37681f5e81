"""What each launch file would start, wherever launch_ros is installed."""

import sys

import pytest

from behavior_pomdp.errors import InputError
from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.gazebo import installation

pytest.importorskip("launch_ros")
launch = pytest.importorskip("launch")
FILES = sorted(path.name for path in share_path("launch").glob("*.launch.py"))


def description(name):
    sources = launch.launch_description_sources
    return sources.get_launch_description_from_python_launch_file(str(share_path(f"launch/{name}")))


@pytest.fixture
def commands(monkeypatch, tmp_path):
    """Runs a launch file, but notes each command in place of starting it."""
    noted = []

    def note(action, context):
        noted.append(
            " ".join(launch.utilities.perform_substitutions(context, w) for w in action.cmd)
        )

    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    monkeypatch.setattr(launch.actions.ExecuteLocal, "execute", note)
    monkeypatch.setattr(installation, "server_command", lambda: ["gz", "sim", "-s"])
    monkeypatch.setattr(installation, "bridge_command", lambda: [sys.executable, "bridge"])

    def visit(entity, context):
        for child in entity.visit(context) or ():
            visit(child, context)

    def run(name, **arguments):
        noted.clear()
        context = launch.LaunchContext()
        context.launch_configurations.update(arguments)
        visit(description(f"{name}.launch.py"), context)
        return list(noted)

    return run


@pytest.mark.parametrize("name", FILES)
def test_arguments_are_described_and_cover_namespace_and_time(name):
    arguments = description(name).get_launch_arguments()
    assert {"namespace", "use_sim_time"} <= {each.name for each in arguments}
    assert "no description given" not in {each.description for each in arguments}


def test_the_simulation_keeps_to_its_namespace(commands):
    server, *nodes = commands("sim", model="m.npz", window="false")
    assert server.startswith("gz sim -s")
    assert len(nodes) == 4
    assert all("__ns:=/sim" in command for command in nodes)
    assert "image_raw:=robot_camera/image_raw" in nodes[-1]
    assert "use_sim_time:=true" in nodes[-1].lower()


def test_an_argument_chooses_what_runs_here(commands):
    (only,) = commands("sim", model="m.npz", nodes="policy_executor,watchdog")
    assert "--nodes=policy_executor,watchdog" in only
    with pytest.raises(InputError, match="gazebo"):
        commands("sim", nodes="gazeb")


def test_recording_names_the_topics_of_the_namespace(commands):
    (recorder,) = commands("record", bag="takes", namespace="r1", image="/camera/image_raw")
    assert "^(/camera/image_raw|/r1/training/.+|/r1/cmd_vel)$" in recorder


def test_replay_plays_only_into_its_namespace(commands):
    (player,) = commands("replay", model="m.npz", bag="takes", topic="/cam", nodes="player")
    assert player.endswith("bag_player takes /cam /replay/image_raw --rate 1.0 --delay 1 --clock")


def test_teaching_passes_its_actions_whole(commands):
    (teach,) = commands("teach", model="m.npz", actions="left, right", source="0")
    assert "teach --output=m.npz --camera=0 --actions left right --ros-args" in teach


def test_the_avatar_starts_the_tracker_that_its_model_needs(commands, avatar_file):
    started = " ".join(commands("avatar", model=str(avatar_file), namespace="room"))
    assert "blob_tracker" in started and "keypoint_tracker" not in started
    assert "tracks:=/room/avatar" in started and "a/keypoint_image:=a/blob_image" in started
    assert " ".join(commands("avatar", mode="training", bag="games")).count("keypoint_tracker") == 2
