"""The pilot, the reading of odometry, and the figure, against plain geometry."""

import cmath
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from behavior_pomdp.nodes.support.parameters import Parameters
from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.drawn_moves import ACTIONS, perform
from behavior_pomdp.sim.gazebo import course
from behavior_pomdp.sim.gazebo.course import Odometry
from behavior_pomdp.sim.gazebo.figure import DRIVING, HOMES, JOINTS, STEP, TEACHING, Figure
from behavior_pomdp.sim.gazebo.scenes import MOST_GESTURES, Attempt

ROOM, FIGURE, ROBOT = (
    ElementTree.parse(share_path(f"worlds/{name}.sdf")) for name in ("room", "figure", "robot")
)


def place_of(element):
    return complex(*map(float, element.findtext("pose").split()[:2]))


def track(*stretches):
    speeds = [(speed, turn) for speed, turn, count in stretches for _ in range(count)]
    return [Odometry(0.05 * index, 0j, 0.0, *pair) for index, pair in enumerate(speeds)]


def test_the_code_agrees_with_the_world():
    marks = [each for each in ROOM.iter("visual") if each.get("name", "").startswith("mark")]
    assert tuple(map(place_of, marks)) == course.MARKS
    figures = [each for each in ROOM.iter("include") if each.findtext("uri") == "figure.sdf"]
    assert {each.findtext("name"): place_of(each) for each in figures} == HOMES
    assert tuple(each.text for each in FIGURE.iter("joint_name")) == JOINTS
    assert float(ROOM.findtext(".//max_step_size")) == STEP
    assert float(ROBOT.findtext(".//horizontal_fov")) == 2 * course.HALF_VIEW


def test_the_world_needs_no_download():
    worlds = share_path("worlds")
    text = "".join(path.read_text() for path in worlds.glob("*.sdf"))
    files = re.findall(r"<(?:uri|albedo_map)>(.*?)<", text)
    assert len(files) > 10
    assert [name for name in files if not (worlds / name).is_file()] == []


@pytest.mark.parametrize("seed", range(40))
def test_default_motions_complete_the_course_in_view_though_they_vary(seed):
    random, values = np.random.default_rng(seed), Parameters().of("policy_executor")
    robot, marks, operator = Odometry(0, 0j, 0, 0, 0), list(course.MARKS), HOMES["operator"]
    for _ in range(MOST_GESTURES):
        while marks and not (action := course.next_gesture(robot, marks[0], operator)):
            marks.pop(0)
        if not marks:
            return
        velocity = values[f"velocities.{action}"]
        seconds = values["motion_time"] * random.uniform(0.5, 1.25)
        place = robot.place + cmath.rect(velocity.linear * seconds, robot.heading)
        robot = Odometry(0, place, robot.heading + velocity.angular * seconds, 0, 0)
        assert abs(robot.bearing(operator)) < course.HALF_VIEW
    pytest.fail(f"the robot got as far as {robot.place:.2f}")


@pytest.mark.parametrize(
    ("action", "stretches", "obeyed", "strayed"),
    [
        ("forward", [(0, 0, 20), (0.15, 0, 20)], True, False),
        ("forward", [(0, 0, 20), (0.15, 0, 20), (0, 0, 9)], True, False),
        ("right", [(0, 0.15, 20), (0, 0, 2), (0, -0.15, 20)], True, False),
        ("stop", [(-0.1, 0, 20), (0, 0, 9)], True, False),
        ("stop", [(0, 0, 40)], False, False),
        ("left", [(0, 0.15, 40)], False, False),
        ("left", [(0, 0, 20), (0, -0.15, 20)], False, True),
        ("left", [(0, 0, 9), (0.15, 0, 9), (0, 0.15, 20)], False, True),
        ("left", [(0, 0, 9), (0.15, 0.15, 20)], False, True),
    ],
)
def test_odometry_gives_the_verdict(action, stretches, obeyed, strayed):
    attempt = Attempt(action, 0, 1, tuple(course.begun(track(*stretches))))
    assert (attempt.obeyed, attempt.strayed) == (obeyed, strayed)


@pytest.mark.parametrize("action", ACTIONS)
def test_the_joints_of_the_model_point_the_forearms_as_the_gesture_asks(action):
    rows = Figure("operator").gesture(action, TEACHING, np.random.default_rng(1))
    movement, middle = perform(action, np.random.default_rng(1)), len(rows) // 2
    wanted = movement.pose(movement.seconds * middle / (len(rows) - 1))
    axes = {each.get("name"): each.findtext("axis/xyz").split() for each in FIGURE.iter("joint")}
    for (side, outwards), arm in zip((("left", 1), ("right", -1)), wanted, strict=True):
        turn = Rotation.identity()
        for name, angle in zip(JOINTS, rows[middle], strict=True):
            if name.startswith(side) and "hip" not in name:
                turn *= Rotation.from_rotvec(angle * np.array(axes[name], float))
        ahead, left, up = turn.apply([0, 0, -1])
        assert ahead > 0
        seen = cmath.rect(arm[3], np.radians(arm[1]))
        assert complex(-up, outwards * left) == pytest.approx(seen, abs=0.03)


def test_trajectories_join_without_a_jump():
    figure, random = Figure("visitor"), np.random.default_rng(0)
    rows = [figure.walk([3 + 1j, 3 - 1j, 5 - 4j], 1.3), figure.walk([5 - 3j], 0.7, sidestep=True)]
    rows += [figure.gesture(action, DRIVING, random) for action in (*ACTIONS, "none")]
    rows = np.vstack(rows)
    assert np.abs(np.diff(rows, axis=0)).max() < 0.25
    assert HOMES["visitor"] + complex(*rows[-1, :2]) == pytest.approx(5 - 3j)


def test_driving_has_speeds_that_teaching_lacks():
    figure, random = Figure("operator"), np.random.default_rng(0)
    taught, driven = (
        [len(figure.gesture("left", style, random)) for _ in range(60)]
        for style in (TEACHING, DRIVING)
    )
    assert min(driven) < min(taught) < max(taught) < max(driven)
