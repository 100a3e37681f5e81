"""Calibration and handedness, on generated scores and generated body movement."""

import numpy as np
import pytest

from behavior_pomdp import training
from behavior_pomdp.pipeline import classify_features
from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.training.calibration import calibrate, corrected, left_out_scores
from behavior_pomdp.training.extraction import Footage, Recording
from behavior_pomdp.training.generated.performance import perform
from behavior_pomdp.training.generated.poses import GESTURES, ORDINARY
from behavior_pomdp.vision.settings import VisionSettings

VISION = VisionSettings(front_end="body")


def drawn(temper, count, rng):
    scores = 3 * rng.normal(size=(count, 5)) / temper
    noisy = temper * scores[:, :4] + rng.gumbel(size=(count, 4))
    return scores, noisy.argmax(axis=1)


@pytest.mark.parametrize("temper", [1.5, 6.0])
def test_the_temper_that_drew_the_labels_is_found(temper):
    scores, labels = drawn(temper, 600, np.random.default_rng(0))
    assert calibrate(scores, labels, None).temper == pytest.approx(temper, rel=0.25)


def test_misfiled_takes_among_clear_ones_are_found_but_none_takes_stay():
    truth = np.arange(48) % 4
    scores = np.pad(4.0 * np.eye(4)[truth], ((0, 0), (0, 1)))
    labels = truth.copy()
    labels[[0, 1, 2]] = 1, 2, 3
    # One take is in a style of its own, and another lies between two classes.
    scores[4], scores[5] = (0, 0.5, 0, 0, 0.4), (4, 3.5, 0, 0, 0)
    assert corrected(scores, labels, idle=3).tolist() == [0, 1, 3, *truth[3:]]


def test_no_take_is_scored_by_a_model_that_saw_it():
    labels = np.array([0, 0, 0, 0, 1, 1, 2, -1])

    def score(taught, tested):
        assert set(labels[taught]) == {0, 1, 2}
        return np.isin(tested, taught)[:, None] * np.ones(4)

    scores = left_out_scores(labels, None, score)
    assert not scores[:6].any()
    assert np.isnan(scores[6:]).all()


def taught(rng, **gestures):
    """Each action is (movement, the sides of its takes)."""
    recordings = (
        Recording(
            perform(movement, side, VISION, rng), tuple(Trial(a, a == action) for a in gestures)
        )
        for action, (movement, sides) in gestures.items()
        for side in sides
    )
    return training.fit(Footage(tuple(recordings), VISION), examples=False)


def answers(model, movement, side, rng):
    return [classify_features(model, perform(movement, side, VISION, rng))[0] for _ in range(10)]


def test_either_hand_serves_unless_the_mirror_image_means_something_else():
    rng, (point, stop, wave) = np.random.default_rng(0), list(GESTURES.values())[:3]
    model = taught(
        rng,
        port=(point, [0] * 4),
        starboard=(point, [1] * 4),
        stop=(stop, [0] * 4),
        hello=(wave, [0, 1, 1, 0]),
    )
    expected = [(point, 0, "port"), (point, 1, "starboard"), (stop, 1, "stop"), (wave, 1, "hello")]
    for movement, side, action in expected:
        assert answers(model, movement, side, rng).count(action) >= 8


def test_the_mirror_image_of_an_action_that_names_a_side_is_not_that_action():
    rng, point = np.random.default_rng(1), GESTURES["point"]
    model = taught(rng, left=(point, [0] * 3), none=(ORDINARY["talk"], [0] * 3))
    assert answers(model, point, 0, rng).count("left") >= 8
    assert "left" not in answers(model, point, 1, rng)


def test_an_ordinary_posture_that_is_taught_stops_being_ordinary():
    rng, crossed = np.random.default_rng(2), ORDINARY["cross the arms"]
    usual, special = (
        taught(rng, go=(GESTURES["point"], [0] * 3), halt=(movement, [0] * 3)).repertoire
        for movement in (GESTURES["follow"], crossed)
    )
    assert special.posture_count < usual.posture_count
