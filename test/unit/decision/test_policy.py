"""Whom the policy heeds, and when it acts."""

import numpy as np
import pytest

from behavior_pomdp.decision.belief import Belief, SubjectBelief
from behavior_pomdp.decision.policy import Costs, Policy
from behavior_pomdp.decision.stopping import solve_waiting
from behavior_pomdp.storage.models import load_model


@pytest.fixture(scope="module")
def model():
    return load_model("starter")


class Room:
    """People who show actions to a policy. Each keyword is a person, named p1, p2 and so on."""

    def __init__(self, model, costs=None):
        self.model, self.policy = model, Policy(model.behaviour, costs)

    def see(self, time, chance=1.0, onset=None, facing=True, moving=False, **people):
        subjects = []
        for name, action in people.items():
            chances = np.zeros(self.model.display_count + 1)
            chances[[self.model.display_actions.index(action or "none"), -1]] = chance, 1 - chance
            onsets = np.full(self.model.display_count, time - 0.5 if onset is None else onset)
            subjects.append(
                SubjectBelief(int(name[1:]), facing, chances, 0 * onsets, onsets, chances[:-1])
            )
        decision = self.policy.step(Belief(time, tuple(subjects), 0), moving)
        return decision and decision.action + "+" * decision.continued

    @property
    def reason(self):
        return str(self.policy.hesitation)


def test_a_move_needs_more_belief_than_a_stop_and_the_costs_set_how_much(model):
    assert Room(model).see(1, 0.96, p1="stop") == "stop"
    assert Room(model).see(1, 0.999, p1="left") == "left"
    assert Room(model).see(1, p1="none") is None
    room = Room(model)
    assert room.see(1, 0.96, p1="left") is None
    assert room.reason == "left? only 96% sure"
    assert Room(model, Costs(wrong_move=1)).see(1, 0.96, p1="left") == "left"
    assert Room(model, Costs(wrong_stop=20)).see(1, 0.96, p1="stop") is None


def test_only_a_stop_overrules_the_answer_to_the_same_movement(model):
    room = Room(model)
    shown = ["left", "left", "right", "stop"]
    answers = [room.see(1 + n / 10, onset=0, p1=action) for n, action in enumerate(shown)]
    assert answers == ["left", "left+", None, "stop"]
    assert room.see(3, p1="left") == "left"


def test_somebody_who_is_turned_away_cannot_command(model):
    room = Room(model)
    assert room.see(1, facing=False, p1="left") is None
    assert room.reason == "left? not facing the camera"


def test_others_are_ignored_except_for_stop_which_does_not_make_them_the_operator(model):
    room = Room(model)
    assert room.see(1, p1="left", p2="") == "left"
    assert room.see(3, p1="", p2="right") is None
    assert room.reason == "right? not the operator"
    assert room.see(5, p1="left", p2="stop") == "stop"
    assert room.see(7, p1="", p2="right") is None
    assert room.see(9, p1="right", p2="") == "right"


def test_a_move_that_a_stop_overruled_does_not_begin_when_the_stop_ends(model):
    room = Room(model)
    assert room.see(1, onset=0, p1="left", p2="stop") == "stop"
    assert room.see(2, onset=0, p1="left", p2="") in (None, "left+")


@pytest.mark.parametrize(("moving", "obeyed"), [(False, "right"), (True, None)])
def test_the_lock_ends_after_30_s_without_a_command_to_a_standing_robot(model, moving, obeyed):
    room = Room(model)
    room.see(1, p1="left", p2="")
    assert room.see(30, moving=moving, p1="", p2="right") is None
    assert room.see(32, onset=29.5, p1="", p2="right") is None
    assert room.see(34, p1="", p2="right") == obeyed


def test_the_lock_outlasts_a_short_occlusion_and_ends_when_the_operator_has_left(model):
    room = Room(model)
    room.see(1, p1="left", p2="")
    assert room.see(2.5, p2="right") is None
    assert room.policy.operator.lost
    assert room.see(3, p1="", p2="") is None
    assert not room.policy.operator.lost
    assert room.see(7, p2="right") == "right"


@pytest.mark.parametrize("cost", [2.0, 20.0])
def test_the_value_of_waiting_is_what_the_policy_earns_and_no_threshold_earns_more(cost):
    waiting, rng, count = solve_waiting(cost, 1.0, 0.08), np.random.default_rng(0), 40_000
    true = rng.random(count) < 0.5
    steps = np.where(true, 1.0, -1.0)[:, None] + np.sqrt(2) * rng.normal(size=(count, 40))
    beliefs = 1 / (1 + np.exp(-steps.cumsum(axis=1)))

    def earned(threshold):
        acts = beliefs > threshold
        survives = 0.92 ** (acts.argmax(axis=1) + 1) * acts.any(axis=1)
        return np.mean(survives * np.where(true, 1, -cost))

    solved = next(p for p in np.linspace(0.5, 1, 5001) if waiting.advantage(p) > 0)
    assert earned(solved) == pytest.approx(
        np.interp(0.5, waiting.beliefs, waiting.values), abs=0.012
    )
    assert all(
        earned(solved) > earned(other) - 0.004 for other in (0.6, 0.8, 0.9, 0.97, 0.99, 0.999)
    )


def test_a_moving_robot_stops_when_in_doubt(model):
    assert Room(model).see(1, 0.55, p1="stop") is None
    assert Room(model).see(1, 0.55, moving=True, p1="stop") == "stop"
    assert Room(model).see(1, 0.9, moving=True, p1="left") is None


def test_a_stop_given_in_doubt_gives_way_to_a_sure_move(model):
    for chance, after in ((0.55, "left"), (0.95, None)):
        room = Room(model)
        assert room.see(1, chance, onset=0, moving=True, p1="stop") == "stop"
        assert room.see(1.3, onset=0, p1="left") == after
