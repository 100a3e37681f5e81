import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from behavior_pomdp.cli import demo
from behavior_pomdp.cli.main import main
from behavior_pomdp.sim.demo_trip import CAMERA_CUT, SCRIPT, Step, Trip


def test_the_demo_drives_as_asked_and_leaves_only_its_picture(tmp_path):
    command = [sys.executable, "-m", "behavior_pomdp", "demo"]
    # This middleware would reach the robot's router, so the demo has to choose another.
    environment = {**os.environ, "RMW_IMPLEMENTATION": "rmw_zenoh_cpp"}
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=400
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("as asked\n") == len(SCRIPT)
    assert [path.name for path in tmp_path.iterdir()] == ["demo.png"]
    assert cv2.imread(str(tmp_path / "demo.png")).std() > 20


def test_with_zenoh_alone_the_demo_refuses(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert main(["demo", "-o", str(tmp_path / "trip.png")]) == 1
    assert "without rmw_fastrtps_cpp, nothing keeps" in capsys.readouterr().err


def test_a_robot_that_went_wrong_fails_the_demo_and_is_still_drawn(tmp_path, monkeypatch, capsys):
    runaway = Trip([Step(CAMERA_CUT, start=0, end=2)], [(0, 0.3, 0)])
    monkeypatch.setattr(demo, "_make_trip", lambda: runaway)
    assert main(["demo", "-o", str(tmp_path / "trip.png")]) == 1
    assert "went wrong in 1 of the steps" in capsys.readouterr().err
    assert (tmp_path / "trip.png").is_file()
    assert main(["demo", "-o", str(tmp_path / "trip.png")]) == 1
    assert "went wrong" in capsys.readouterr().err, "its own picture does not stand in its way"


@pytest.mark.parametrize("name", ["absent/trip.png", "model.npz"])
def test_a_wrong_output_is_refused_before_any_work(tmp_path, monkeypatch, capsys, name):
    monkeypatch.delattr(demo, "_make_trip")
    assert main(["demo", "-o", str(tmp_path / name)]) == 1
    assert capsys.readouterr().err.startswith(f"error: cannot write {tmp_path / name}")


@pytest.mark.parametrize(
    ("action", "recognised", "commands", "fault"),
    [
        ("left", ["left"], [(0.1, 0.2), (0, 0.5)], ""),
        ("left", ["left"], [], "the base did not obey"),
        ("left", ["left"], [(0.1, 0.2)], "the base did not obey"),
        ("left", ["left"], [(0, -0.1), (0, 0.5)], "the base moved in a way that nobody asked for"),
        ("left", ["right"], [(0, -0.5)], "recognised right"),
        ("left", [], [], "recognised nothing"),
        ("stop", ["stop"], [(0, 0)], ""),
        ("stop", ["stop"], [(0.1, 0)], "the base did not stop"),
        ("none", ["forward"], [(0, 0)], "recognised forward"),
        (CAMERA_CUT, [], [(0, 0)], ""),
        (CAMERA_CUT, [], [], "the base did not stop"),
    ],
)
def test_a_step_that_begins_at_speed_is_judged(action, recognised, commands, fault):
    step = Step(action, start=1, end=5, recognised=[(name, 1.0) for name in recognised])
    later = [(2 + index, *command) for index, command in enumerate(commands)]
    assert Trip([step], [(0, 0.3, 0), *later]).fault(step) == fault


def test_one_held_command_drives_a_circle():
    times = np.linspace(0, np.pi, 2000)
    assert Trip(commands=[(0, 0.5, 1)]).poses(times)[-1] == pytest.approx([0, 1, np.pi], abs=0.01)
