"""`make sim-test`: the closed loop in Gazebo, judged by its odometry.

Gazebo takes each step only once the picture before has been answered, so no case depends on the
machine's speed. The last cases run the real nodes, and ask only for what holds at any speed.
"""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.velocity import ZERO, Velocity
from behavior_pomdp.sim.controller import Controller
from behavior_pomdp.sim.gazebo.course import drive_course
from behavior_pomdp.sim.gazebo.odometry import HALF_VIEW, STANDING, motions
from behavior_pomdp.sim.gazebo.scenes import come_to_rest, cross_room, show, step_to
from behavior_pomdp.sim.gazebo.session import simulation
from behavior_pomdp.sim.gazebo.stepping import stepped_room
from behavior_pomdp.storage.models import load_model

STARTER = Path("starter")
HALT_WITHIN = 2.0
"""Simulated seconds, of which config/gazebo.yaml's time-outs take one."""


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def room(tmp_path):
    with stepped_room(tmp_path / "gazebo.log") as room:
        room.controller = Controller(load_model(STARTER))
        room.wait(1.0)
        yield room


def obeyed(room):
    return [decision.action for decision, refusal in room.controller.gestures if not refusal]


def test_two_gestures_take_the_robot_round_the_table_and_through_the_door(room, random):
    outcome = drive_course(room, random)
    assert outcome.passed, str(outcome)
    assert set(obeyed(room)) == {"follow", "stop"}


def test_fidgets_steps_aside_and_a_visitor_move_nothing(room, random):
    for place in (3.3 - 0.5j, 2.7 + 0.3j):
        for _ in range(2):
            show(room, "none", random, hold=0.5)
        step_to(room, place)
    crossing = cross_room(room, x=1.9)
    assert motions(room.track) == [STANDING]
    for rate, seconds in ((0.15, 2.0), (-0.3, 2.0), (0.15, 2.0)):
        room.joystick = Velocity(angular=rate)
        room.wait(seconds)
    room.joystick = ZERO
    room.wait(crossing - 6.0)
    assert set(obeyed(room)) <= {"stop"}


@pytest.mark.parametrize(("turn", "action"), [("left", "stop"), ("right", "left")])
def test_a_gesture_during_a_turn_is_obeyed(room, random, turn, action):
    slow_and_endless = [
        "motion_time:=600",
        f"velocities.{turn}.angular:={0.05 if turn == 'left' else -0.05}",
    ]
    words = [word for rule in slow_and_endless for word in ("-p", rule)]
    room.controller = Controller(load_model(STARTER), words)
    room.wait(0.5)
    assert show(room, turn, random).obeyed
    assert room.robot.motion == turn
    attempt = show(room, action, random)
    assert attempt.obeyed, str(attempt)
    assert obeyed(room) == [turn, action]


def turn_to_the_edge(room, random):
    room.controller = Controller(load_model(STARTER), ["-p", "velocities.right.time:=600"])
    room.wait(0.5)
    show(room, "right", random)
    assert come_to_rest(room)


def test_an_endless_turn_ends_with_the_operator_in_view(room, random):
    turn_to_the_edge(room, random)
    assert room.controller.driver.last_stop == stops.EDGE_OF_VIEW
    assert 0.2 < room.robot.bearing(room.operator.place) < HALF_VIEW - 0.05


@pytest.mark.parametrize("where", ["ahead", "at the edge"])
def test_a_beckon_brings_the_robot(room, random, where):
    if where == "at the edge":
        turn_to_the_edge(room, random)
    show(room, "come", random)
    assert obeyed(room)[-1:] == ["come"]
    assert room.wait(10.0, lambda: not room.controller.driver.moving)
    assert 0.7 < abs(room.operator.place - room.robot.place) < 2.2
    assert abs(room.robot.bearing(room.operator.place)) < 0.15


def test_faults_halt_a_base_that_holds_its_last_command(tmp_path, random):
    slow_and_endless = {"velocities.follow.linear": 0.05, "motion_time": 600.0}
    with simulation(tmp_path) as sim:
        director = sim.director

        def is_blind():
            status = director.status
            return (status.state, status.reason) == (status.BLOCKED, stops.NO_PICTURES)

        def pause():
            sim.control("pause: true")
            director.expect(is_blind, "the executor to miss the pictures")
            sim.control("pause: false")

        def reset():
            before = director.track
            sim.control("reset: {all: true}")
            director.expect(lambda: director.track is not before, "the reset")

        def halts(fault):
            director.expect(lambda: not is_blind(), "pictures")
            # Unstepped nodes may drop pictures, so the figure tries again as a person would.
            assert any(
                show(director, "follow", random) and director.robot.motion == "forward"
                for _ in range(5)
            )
            fault()
            stood = director.wait(HALT_WITHIN, lambda: director.stands)
            place = director.robot.place
            director.wait(1.0)
            return stood and abs(director.robot.place - place) < 0.005

        sim.settle_pace(["robot"])
        with sim.driving(STARTER, values=slow_and_endless) as nodes:
            assert halts(reset)
            assert halts(sim.cameras.stop)
            sim.connect_cameras()
            assert halts(pause)
            assert halts(lambda: nodes.stop(signal.SIGKILL))
    assert processes_logging_under(tmp_path) == []


def test_a_video_from_the_fixed_camera_drives_the_simulated_robot(tmp_path, random):
    video, folder = tmp_path / "gestures.mp4", tmp_path / "run"
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"mp4v"), 10, (480, 360))
    with stepped_room(tmp_path / "gazebo.log", "/room/camera") as room:
        room.on_picture = lambda *_: writer.write(room.picture("/room/camera"))
        room.wait(2.0)
        for _ in range(2):
            show(room, "left", random, hold=2.0)
    writer.release()
    command = [sys.executable, "-m", "behavior_pomdp", "sim", "--video", "-o", folder]
    said = subprocess.run([*command, "--source", video], capture_output=True, text=True).stderr
    pose = re.search(r"turned (\S+)°", said)
    assert pose and float(pose[1]) > 0, said
    assert cv2.VideoCapture(str(folder / "drive.mp4")).read()[0]
    assert processes_logging_under(folder) == []


def processes_logging_under(folder):
    """Every process of a simulation inherits its ROS_LOG_DIR. Watchdogs get time for last zeros."""
    for _ in range(100):
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"ROS_LOG_DIR={folder}".encode() in environment.read_bytes():
                    found.append(environment.parent.name)
            except OSError:
                continue
        if not found:
            break
        time.sleep(0.1)
    return found
