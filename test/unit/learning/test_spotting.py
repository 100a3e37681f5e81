"""The live pipeline on unbroken streams of a generated operator."""

import subprocess
import sys
from itertools import chain

import cv2
import numpy as np
import pytest

from behavior_pomdp import api, training
from behavior_pomdp.decision.belief import Belief
from behavior_pomdp.decision.policy import Policy
from behavior_pomdp.sim.operator import ACTIONS, GeneratedOperator


@pytest.fixture(scope="module")
def model(generated_model):
    return api.load_model(generated_model)


@pytest.fixture(scope="module")
def without_none(generated_bag):
    footage = training.read_footage([generated_bag])
    idle = [any(t.right and t.action == "none" for t in r.trials) for r in footage.recordings]
    return training.fit(footage.chosen(np.flatnonzero(~np.array(idle))), examples=False)


def performance(operator, actions, spans):
    for action in actions:
        yield from operator.idle(1)
        start = operator.time
        yield from operator.take(action)
        spans.append((start, operator.time))
    yield from operator.idle(1)


@pytest.mark.parametrize(
    ("fps", "person", "kept"), [(30, 0, 1), (10, 0, 1), (30, 0, 0.6), (15, 2, 1)]
)
def test_each_gesture_is_spotted_once_and_in_time(model, fps, person, kept):
    spans, rng = [], np.random.default_rng(0)
    frames = performance(GeneratedOperator(seed=4, fps=fps, person=person), ACTIONS, spans)
    found = list(api.replay(model, (frame for frame in frames if rng.random() < kept)))
    assert [decision.action for decision in found] == list(ACTIONS)
    assert all(start < d.time < end + 0.75 for d, (start, end) in zip(found, spans, strict=True))


def test_fidgets_like_those_taught_as_none_are_no_command(model):
    frames = performance(GeneratedOperator(seed=4), ["none"] * 8, [])
    assert list(api.replay(model, frames)) == []


def test_a_forearm_is_not_taken_for_a_whole_arm_even_without_none_takes(without_none):
    operator, spans = GeneratedOperator(seed=4), []
    frames = performance(operator, ["none", "none", "left"] * 6, spans)
    moves = [d.action for d in api.replay(without_none, frames) if d.action != "stop"]
    assert moves == ["left"] * 6


def test_an_operator_who_steps_back_is_obeyed_by_the_second_try(model):
    away = np.array([[0.62, 0, 61], [0, 0.62, 46]])
    spans, actions = [], ["left", "left", "right", "forward", "stop"]
    frames = (
        (time, cv2.warpAffine(picture, away, (320, 240), borderMode=cv2.BORDER_REPLICATE))
        for time, picture in performance(GeneratedOperator(seed=3), actions, spans)
    )
    found = list(api.replay(model, frames))
    assert [d.action for d in found if d.time > spans[1][0]] == actions[1:]


def test_passers_by_and_turning_are_no_command_even_without_none_takes(without_none):
    operator = GeneratedOperator(seed=4)
    quiet = (operator.passer_by(), operator.idle(1, 0.2), operator.idle(1, -0.2))
    frames = chain(*quiet, operator.idle(3), operator.take("stop"))
    assert [d.action for d in api.replay(without_none, chain(frames, operator.idle(1)))] == ["stop"]


def test_a_gesture_does_not_go_on_after_the_operator_rests(model):
    pipeline, spans = api.Pipeline(model), []
    operator = GeneratedOperator(seed=3)
    frames = chain(performance(operator, ["forward"], spans), operator.idle(3))
    times = [time for time, picture in frames if pipeline.step(picture, time)]
    assert times
    assert max(times) < spans[0][1] + 0.5


def test_a_mirroring_camera_gives_the_operators_own_left(model):
    frames = [(t, p[:, ::-1]) for t, p in performance(GeneratedOperator(seed=3), ["left"], [])]
    assert [d.action for d in api.replay(model, frames, mirrored=True)] == ["left"]
    assert [d.action for d in api.replay(model, frames)] == ["right"]


DRIVE = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from behavior_pomdp import api
from behavior_pomdp.sim.operator import GeneratedOperator

def ready():
    kernels = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    return {(each.__name__, signature) for each in kernels for signature in each.signatures}

pipeline, operator = api.Pipeline(api.load_model(sys.argv[1])), GeneratedOperator(3, (640, 480))
before = ready()
frames = [*operator.take("left"), *operator.idle(1, 0.2), *operator.passer_by()]
print([d.action for d in pipeline.gestures(frames)], sorted(name for name, _ in ready() - before))
"""


def test_nothing_is_left_to_compile_once_pictures_are_accepted(generated_model):
    said = subprocess.check_output([sys.executable, "-c", DRIVE, generated_model], text=True)
    assert said == "['left'] []\n"


def belief_in(model, action, probability, time=1.0, onset=0.0, lost=False):
    probabilities = np.zeros(model.display_count + 1)
    probabilities[[model.display_actions.index(action), -1]] = probability, 1 - probability
    return Belief(time, probabilities, np.full(model.display_count, onset), 0, lost)


@pytest.mark.parametrize("planned", [False, True])
def test_a_move_needs_more_belief_than_a_stop(model, planned):
    policy = Policy(model.behaviour, planned=planned)

    def decides(*arguments, **options):
        policy.reset()
        return policy.step(belief_in(model, *arguments, **options)) is not None

    assert decides("stop", 0.93)
    assert not decides("forward", 0.93)
    assert decides("forward", 0.999)
    assert not decides("forward", 0.999, lost=True)
    assert not decides("none", 1.0)


def test_only_a_stop_overrules_the_answer_to_the_same_movement(model):
    policy = Policy(model.behaviour)
    assert not policy.step(belief_in(model, "left", 1.0)).continued
    assert policy.step(belief_in(model, "left", 1.0, time=1.1)).continued
    assert policy.step(belief_in(model, "right", 1.0, time=1.2)) is None
    assert policy.step(belief_in(model, "stop", 1.0, time=1.3)).action == "stop"
    assert not policy.step(belief_in(model, "left", 1.0, time=3.0, onset=2.0)).continued
