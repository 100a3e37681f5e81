"""The flow front end on a generated operator."""

import cv2
import numpy as np
import pytest

from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.vision.flow.attention import Attention
from behavior_pomdp.vision.flow.camera import CameraChange
from behavior_pomdp.vision.flow.tracker import FlowTracker
from behavior_pomdp.vision.settings import VisionSettings

FPS = 15


class Camera:
    """Shows pictures to a tracker at a steady rate. It sees None where the operator is lost."""

    def __init__(self, settings=None, flip=False):
        self.tracker, self.count = FlowTracker(settings or VisionSettings(), flip), 0

    def show(self, pictures):
        seen = []
        for picture in pictures:
            seen.append(next(iter(self.tracker.step(picture, self.count / FPS).subjects), None))
            self.count += 1
        return seen


def pictures(frames):
    return [picture for _, picture in frames]


def path(seen):
    return sum(features.speed * features.interval for features in seen if features)


def centre(seen):
    boxes = np.average([f.box for f in seen], axis=0, weights=[f.speed for f in seen])
    return (boxes[:2] + boxes[2:]) / 2


@pytest.fixture
def found():
    """A camera that has seen its operator gesture, and the operator."""
    camera, operator = Camera(), GeneratedOperator(seed=1)
    assert not any(f is None for f in camera.show(pictures(operator.take("forward"))))
    return camera, operator


def test_the_region_is_on_the_arm_that_moves():
    left, right = (Camera().show(pictures(GeneratedOperator().take(a))) for a in ("left", "right"))
    assert centre(left)[0] > 0.55
    assert centre(right)[0] < 0.45


def test_place_and_size_are_normalised():
    near = pictures(GeneratedOperator(size=(640, 480)).take("left"))
    away = np.array([[0.7, 0, 20], [0, 0.7, 100]])
    far = [cv2.warpAffine(p, away, (640, 480), borderMode=cv2.BORDER_REPLICATE) for p in near]
    poses = [np.concatenate([f.values for f in Camera().show(clip)]) for clip in (near, far)]
    assert np.corrcoef(*poses)[0, 1] > 0.85


def test_flipping_undoes_a_mirror():
    clip = pictures(GeneratedOperator().take("left"))
    mirrored = Camera(flip=True).show([p[:, ::-1] for p in clip])
    for ours, theirs in zip(Camera().show(clip), mirrored, strict=True):
        np.testing.assert_array_equal(ours.information, theirs.information)


def test_a_turning_camera_is_not_movement(found):
    camera, operator = found
    gesture = path(camera.show(pictures(operator.take("left"))))
    turning = camera.show(pictures(operator.idle(1, 0.25)) + pictures(operator.idle(1, -0.25)))
    assert path(turning) < 0.05 * gesture
    assert not any(f is None for f in turning)


@pytest.mark.parametrize(("gain", "bias"), [(1.4, 0), (0.6, 0), (1, 35), (2.5, 0)])
def test_a_jump_in_exposure_is_neither_movement_nor_loss(found, gain, bias):
    camera, operator = found
    lit = [cv2.convertScaleAbs(p, alpha=gain, beta=bias) for p in pictures(operator.idle(1))]
    seen = camera.show(lit)
    assert path(seen) < 0.1
    assert seen[-1] is not None


@pytest.mark.parametrize("rest", [0, 6])
def test_a_passer_by_is_not_followed(found, rest):
    camera, operator = found
    camera.show(pictures(operator.idle(rest)))
    passing = camera.show(pictures(operator.passer_by()))
    assert path(passing) < 0.3
    assert not any(f is None for f in passing)
    camera.show(pictures(operator.idle(0.5)))
    assert path(camera.show(pictures(operator.take("left")))) > 1


@pytest.mark.parametrize("what", ["another room", "a covered lens"])
def test_the_operator_is_lost_at_once_and_found_again(found, what):
    camera, operator = found
    gone = [cv2.flip(p, 0) for p in pictures(GeneratedOperator(person=3).idle(1))]
    if what == "a covered lens":
        gone = [np.zeros_like(p) for p in gone]
    assert all(f is None for f in camera.show(gone)[2:])
    assert camera.show(pictures(operator.idle(1)))[-1] is not None


def test_turning_away_loses_the_operator_and_turning_back_finds_them(found):
    camera, operator = found
    assert camera.show(pictures(operator.idle(2, 0.4)))[-1] is None
    assert camera.show(pictures(operator.idle(2, -0.4)))[-1] is not None


@pytest.mark.parametrize("rest", [1.0, 5.0])
def test_the_operators_arm_at_a_side_is_followed_and_a_newcomer_is_not(rest):
    attention, scene = Attention((60, 80)), np.zeros((60, 80), np.float32)

    def followed(*lefts, interval=0.1):
        moved = np.zeros_like(scene)
        for left in lefts:
            moved[24:36, left : left + 4] = 1
        own = attention.step(scene, moved, CameraChange(), interval, guarded=True)
        return [left for left in lefts if own[30, left]]

    assert followed(56, 72) == [56, 72]
    followed(interval=rest)
    assert followed(0, 56, 76) == [56, 76]


def figure_at(room, figure, column):
    picture, (rows, columns) = np.pad(room, ((0, 0), (200, 200), (0, 0))), figure.shape[:2]
    picture[-rows:, 200 + column : 200 + column + columns] = figure
    return picture[:, 200:-200]


@pytest.mark.parametrize("way", ["walks out", "vanishes"])
@pytest.mark.parametrize("close_up", [False, True])
def test_a_person_who_leaves_is_lost_but_a_close_hand_is_not(way, close_up):
    room = pictures(GeneratedOperator(person=2).idle(0.1))[0]
    noise = np.random.default_rng(0).integers(0, 255, (12, 4, 3), np.uint8)
    figure, camera = cv2.resize(noise, (60, 190)), Camera(VisionSettings(close_up=close_up))
    camera.show([figure_at(room, figure, 150 + 3 * (t % 4)) for t in range(15)])
    camera.show([figure_at(room, figure, 156)] * 8)
    if way == "walks out":
        camera.show([figure_at(room, figure, column) for column in range(156, 321, 8)])
    assert (camera.show([room] * 4)[-1] is None) != close_up


def test_a_hand_may_leave_a_plain_ground():
    frames = [np.zeros((128, 128), np.uint8) for _ in range(40)]
    for t, frame in enumerate(frames):
        cv2.ellipse(frame, (40 + 5 * t, 100), (22, 70), 0, 0, 360, 255, -1)
    seen = Camera().show(frames)
    assert path(seen) > 1
    assert not any(f is None for f in seen)


def test_a_fixed_region_sees_only_its_box():
    clip = pictures(GeneratedOperator().take("left"))
    boxes = (0.5, 0.0, 1.0, 1.0), (0.0, 0.0, 0.3, 1.0)
    inside, outside = (Camera(VisionSettings("fixed", box)).show(clip) for box in boxes)
    np.testing.assert_allclose(inside[-1].box, boxes[0], atol=1e-9)
    assert path(inside) > 0.3 > 10 * path(outside)


def test_a_gap_a_step_back_and_a_new_shape_are_cuts():
    tracker, clip = FlowTracker(VisionSettings()), pictures(GeneratedOperator().idle(1))
    clip[4] = clip[4][:120]
    seen = [tracker.step(p, t) for p, t in zip(clip, [5.0, 5.1, 7.0, 1.0, 1.1], strict=False)]
    assert [scene.subjects[0].interval == 0 for scene in seen] == [True, False, True, True, True]


def test_features_of_the_mirror_image_follow_from_the_features():
    settings = VisionSettings("whole", front_end="flow", edge_order=2)
    clip, mirror = pictures(GeneratedOperator().take("left")), settings.mirror
    straight, turned = (
        max(Camera(settings, flip).show(clip), key=lambda f: f.speed) for flip in (0, 1)
    )
    np.testing.assert_allclose(
        turned.values, straight.values[mirror.order] * mirror.signs, atol=0.03
    )
    size = abs(straight.information).max()
    np.testing.assert_allclose(
        turned.information, straight.information * mirror.flow_signs, atol=0.05 * size
    )
