"""The body front end on drawn people. This tests the plumbing, and says nothing of accuracy."""

from collections import Counter

import numpy as np
import pytest

from behavior_pomdp.displays.ticks import Pace
from behavior_pomdp.errors import SetupError
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.vision.body.networks import Crop, Networks
from behavior_pomdp.vision.body.skeleton import WRISTS
from behavior_pomdp.vision.body.tracker import BodyTracker
from behavior_pomdp.vision.body.weights import load_weights
from behavior_pomdp.vision.features import main_subject
from behavior_pomdp.vision.settings import VisionSettings

SETTINGS = VisionSettings(front_end="body")
LEFT_WRIST, RIGHT_WRIST = 1, 6
"""Blocks."""


def scenes(frames, flip=False):
    tracker = BodyTracker(SETTINGS, flip)
    return [tracker.step(picture, time) for time, picture in frames]


def highest(frames, flip=False):
    return max(main_subject(scenes(frames, flip)), key=lambda features: features.lift)


def test_a_crop_and_its_places_agree():
    picture, crop = np.zeros((200, 300), np.uint8), Crop(140 + 90j, 30 - 110j)
    place = crop.to_picture(np.array([0.25]), np.array([0.75]))[0]
    picture[round(place.imag), round(place.real)] = 255
    cut = crop.cut(picture, 100)
    assert np.unravel_index(cut.argmax(), cut.shape) == pytest.approx((74.5, 24.5), abs=1)


def test_a_pointing_arm_is_measured_in_the_bodys_frame_at_any_size():
    small, large = (
        highest(GeneratedOperator(size=size).take("left")) for size in ((320, 240), (960, 720))
    )
    for features in (small, large):
        left, right = features.keypoints[WRISTS]
        assert left[0] > 0.7 > right[0]
        assert features.lift > 1.5
        assert features.facing
    np.testing.assert_allclose(small.values[3:5], large.values[3:5], atol=0.3)


def test_the_arms_change_places_in_a_mirror():
    frames = list(GeneratedOperator().take("left"))
    straight, turned = highest(frames), highest(frames, flip=True)
    places = [0, 1, 3, 4, 30, 31, 33, 34]
    mirrored = straight.values[SETTINGS.mirror.order]
    np.testing.assert_allclose(turned.values[places], mirrored[places], atol=0.3)


def test_a_hand_beyond_the_picture_is_unknown_and_not_lowered():
    features = highest((t, p[:, :215]) for t, p in GeneratedOperator().take("left"))
    assert features.confidence[LEFT_WRIST] < 0.2 < features.confidence[RIGHT_WRIST]
    assert features.lift > Pace.lifted


def test_the_networks_are_called_on_demand(monkeypatch):
    calls, landmarks = Counter(), Networks.landmarks
    monkeypatch.setattr(Networks, "landmarks", lambda *a: calls.update([phase]) or landmarks(*a))
    tracker, operator = BodyTracker(SETTINGS), GeneratedOperator(fps=30)
    stream = {
        "first": operator.idle(3),
        "standing": operator.idle(6),
        "gesture": operator.take("stop"),
    }
    for phase, frames in stream.items():  # noqa: B007 - The counter reads it.
        measured = {tracker.step(picture, time).subjects[0].time for time, picture in frames}
    assert calls["standing"] / 60 < calls["gesture"] / len(measured) / 2 < 0.3


def test_identity_survives_a_short_occlusion_and_not_a_long_one():
    operator, identities = GeneratedOperator(), []
    frames = list(operator.idle(1))
    for seconds in (1.5, 4.5):
        for time, picture in operator.idle(seconds):
            picture[:, 80:240] = 90
            frames.append((time, picture))
        frames += operator.idle(1.5)
    for scene in scenes(frames):
        present = [subject.identity for subject in scene.subjects]
        identities += [present] * (identities[-1:] != [present])
    assert identities == [[1], [], [1], [], [2]]


@pytest.mark.parametrize("seed", range(3))
def test_identity_survives_a_crossing(seed):
    operator = GeneratedOperator(seed, (640, 480), person=seed)
    seen = scenes([*operator.idle(1), *operator.passer_by(), *operator.idle(1)])
    for scene in seen:
        own = [subject for subject in scene.subjects if subject.identity == 1]
        assert all(abs(subject.keypoints[:2, 0].mean() - 0.5) < 0.1 for subject in own)
    assert [subject.identity for subject in seen[-1].subjects] == [1]
    assert max(len(scene.subjects) for scene in seen) == 2


def test_changed_weights_are_refused(monkeypatch, tmp_path):
    (tmp_path / "pose_detection.tflite").write_bytes(load_weights().detector[:-1])
    monkeypatch.setenv("BEHAVIOR_POMDP_WEIGHTS", str(tmp_path))
    with pytest.raises(SetupError, match="damaged"):
        load_weights()
