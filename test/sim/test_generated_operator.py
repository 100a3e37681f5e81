import numpy as np
import pytest

from behavior_pomdp.errors import InputError
from behavior_pomdp.sim.drawn_moves import REST, perform
from behavior_pomdp.sim.operator import ACTIONS, GeneratedOperator
from behavior_pomdp.storage.bags.takes import read_takes


def video(frames):
    return np.array([picture for _, picture in frames])


def changed(first, second):
    """Where two pictures differ by more than the sensor's noise."""
    return np.abs(first.astype(int) - second).max(axis=-1) > 40


def test_the_seed_fixes_the_video():
    first, again, other = (video(GeneratedOperator(seed).take("stop")) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert changed(first[0], other[0]).any()


def test_time_runs_on_evenly_from_one_call_to_the_next():
    operator = GeneratedOperator(size=(200, 150), fps=10)
    frames = [*operator.idle(0.5), *operator.take("none"), *operator.passer_by()]
    assert np.allclose([time for time, _ in frames], np.arange(len(frames)) / 10)
    assert {picture.shape for _, picture in frames} == {(150, 200, 3)}


@pytest.mark.parametrize("action", [*ACTIONS, "none"])
def test_a_movement_leaves_rest_and_returns(action):
    movement = perform(action, np.random.default_rng(0))
    assert np.allclose(movement.pose(0), REST)
    assert np.allclose(movement.pose(movement.seconds), REST)
    assert np.abs(movement.pose(movement.seconds / 2) - REST).max() > 10


@pytest.mark.parametrize(("action", "side"), [("left", 1), ("right", -1)])
def test_left_is_the_operators_left(action, side):
    pictures = video(GeneratedOperator().take(action))
    columns = np.nonzero(changed(pictures[0], pictures[len(pictures) // 2]))[1]
    assert side * (columns.mean() - 160) > 20


def test_a_turn_to_the_left_moves_the_scene_to_the_right():
    # A sixth of a turn is the picture's width, so this is 8 of its 320 pixels a frame.
    first, second = video(GeneratedOperator(fps=10).idle(0.2, pan=np.pi / 12))
    assert changed(first, second).mean() > 0.1
    assert changed(first[:, :-8], second[:, 8:]).mean() < 0.005


def test_an_unknown_action_lists_the_known():
    with pytest.raises(InputError, match="left, right, forward"):
        GeneratedOperator().take("jump")


def test_the_training_bag_tries_every_action_on_every_take(generated_bag):
    takes = read_takes(generated_bag)
    assert {len(take.trials) for take in takes} == {6}
    right = [trial.action for take in takes for trial in take.trials if trial.right]
    assert right == [*ACTIONS, "none"] * 6
