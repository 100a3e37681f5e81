"""The course, the reading of odometry, and the figure, against plain geometry."""

import cmath
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.drawn_moves import ACTIONS, STARTER_MOVES, perform
from behavior_pomdp.sim.gazebo import course, odometry, stepping
from behavior_pomdp.sim.gazebo.figure import DRIVING, HOMES, JOINTS, STEP, TEACHING, Figure
from behavior_pomdp.sim.gazebo.odometry import Odometry
from behavior_pomdp.sim.gazebo.scenes import Attempt, Stage

ROOM, FIGURE, ROBOT = (
    ElementTree.parse(share_path(f"worlds/{name}.sdf")) for name in ("room", "figure", "robot")
)


def place_of(element):
    return complex(*map(float, element.findtext("pose").split()[:2]))


def track(*stretches):
    speeds = [(speed, turn) for speed, turn, count in stretches for _ in range(count)]
    return [Odometry(0.05 * index, 0j, 0.0, *pair) for index, pair in enumerate(speeds)]


def test_the_code_agrees_with_the_world():
    solid = {each.get("name"): each for each in ROOM.iter("collision") if each.findall(".//box")}
    sizes = {name: each.findtext(".//size").split()[:2] for name, each in solid.items()}
    assert {
        name.removesuffix("_contact"): (place_of(each), complex(*map(float, sizes[name])))
        for name, each in solid.items()
    } == course.FURNITURE
    figures = [each for each in ROOM.iter("include") if each.findtext("uri") == "figure.sdf"]
    assert {each.findtext("name"): place_of(each) for each in figures} == HOMES
    assert tuple(each.text for each in FIGURE.iter("joint_name")) == JOINTS
    assert float(ROOM.findtext(".//max_step_size")) == STEP
    assert float(ROBOT.findtext(".//horizontal_fov")) == 2 * odometry.HALF_VIEW
    assert float(ROBOT.findtext(".//update_rate")) == 1 / stepping.PERIOD


def test_the_world_needs_no_download():
    worlds = share_path("worlds")
    text = "".join(path.read_text() for path in worlds.glob("*.sdf"))
    files = re.findall(r"<(?:uri|albedo_map)>(.*?)<", text)
    assert len(files) > 10
    assert [name for name in files if not (worlds / name).is_file()] == []


class Tethered(Stage):
    """A robot on a string of `length` m, which takes no notice of gestures or furniture."""

    def __init__(self, length):
        super().__init__()
        self.track, self._length = [Odometry(0, 0j, 0, 0, 0)], length

    def move(self, figure, rows):
        return self._note_move(figure, rows)

    def wait(self, duration, until=None):
        for time in self.now + np.arange(0.1, duration, 0.1):
            way = self.places(self.operator, np.array([time]))[0] - self.robot.place
            place = self.robot.place + way * max(1 - self._length / abs(way), 0)
            self.track.append(Odometry(time, place, 0, 0, 0))


def test_the_course_fails_a_robot_that_cuts_corners_crowds_or_does_not_stop():
    far, near = (course.drive_course(Tethered(m), np.random.default_rng(0)) for m in (3.0, 0.5))
    assert far.clearance < 0
    assert near.nearest < 0.7 and near.driven > course.SHORTEST
    assert not (far.stopped or near.stopped or far.passed or near.passed)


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
    attempt = Attempt(action, 0, 1, tuple(odometry.begun(track(*stretches))))
    assert (attempt.obeyed, attempt.strayed) == (obeyed, strayed)


@pytest.mark.parametrize("action", sorted({*ACTIONS, *STARTER_MOVES}))
def test_the_joints_of_the_model_point_the_forearms_as_the_gesture_asks(action):
    rows = Figure("operator").gesture(action, TEACHING, np.random.default_rng(1), hold=0.0)
    movement = perform(STARTER_MOVES.get(action, action), np.random.default_rng(1))
    middle = len(rows) // 2
    wanted = movement.pose(movement.seconds * middle / (len(rows) - 1))
    axes = {each.get("name"): each.findtext("axis/xyz").split() for each in FIGURE.iter("joint")}
    for (side, outwards), arm in zip((("left", 1), ("right", -1)), wanted, strict=True):
        turn = Rotation.identity()
        for name, angle in zip(JOINTS, rows[middle], strict=True):
            if name.startswith(side) and not name.endswith(("hip", "wrist_back")):
                turn *= Rotation.from_rotvec(angle * np.array(axes[name], float))
        ahead, left, up = turn.apply([0, 0, -1])
        assert ahead > 0
        seen = cmath.rect(arm[3], np.radians(arm[1]))
        assert complex(-up, outwards * left) == pytest.approx(seen, abs=0.03)


def test_trajectories_join_without_a_jump():
    figure, random = Figure("visitor"), np.random.default_rng(0)
    rows = [figure.walk([3 + 1j, 3 - 1j, 5 - 4j], 1.3), figure.walk([5 - 3j], 0.7, sidestep=True)]
    rows.append(figure.face(0j))
    rows += [figure.gesture(a, DRIVING, random) for a in (*ACTIONS, *STARTER_MOVES, "none")]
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
