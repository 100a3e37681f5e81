"""The live pipeline on unbroken streams of a generated operator."""

import subprocess
import sys
from itertools import chain

import cv2
import numpy as np
import pytest

from behavior_pomdp import api, training
from behavior_pomdp.sim.operator import ACTIONS, GeneratedOperator
from support.scenes import DISTURBANCES, side_by_side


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


def tally(model, operators, actions, kept=1.0):
    """Gestures answered once and in time, all gestures, and every other command."""
    spotted = gestures = others = 0
    for number, operator in enumerate(operators):
        spans, rng = [], np.random.default_rng(number)
        frames = performance(operator, actions, spans)
        found = list(api.replay(model, (frame for frame in frames if rng.random() < kept)))
        own = sum(
            any(d.action == action and start < d.time < end + 0.75 for d in found)
            for action, (start, end) in zip(actions, spans, strict=True)
        )
        spotted, others = spotted + own, others + len(found) - own
        gestures += sum(action != "none" for action in actions)
    return spotted, gestures, others


@pytest.mark.parametrize(("fps", "kept"), [(30, 1), (10, 1), (30, 0.6)])
def test_gestures_of_other_drawn_people_are_spotted_once_and_in_time(model, fps, kept):
    operators = [GeneratedOperator(seed=fps + n, fps=fps, person=n) for n in range(4)]
    spotted, gestures, others = tally(model, operators, ACTIONS, kept)
    assert spotted >= 0.9 * gestures
    assert others == 0


@pytest.mark.parametrize("taught", ["model", "without_none"])
def test_fidgets_are_no_command_and_no_stop(taught, request):
    operators = [GeneratedOperator(seed=10 + n, person=n) for n in range(6)]
    actions = ["none", "none", "none", "left"]
    assert tally(request.getfixturevalue(taught), operators, actions) == (6, 6, 0)


def test_an_operator_who_steps_back_is_obeyed_at_once(model):
    away = np.array([[0.62, 0, 61], [0, 0.62, 46]])
    actions = ["left", "right", "forward", "stop"]
    frames = (
        (time, cv2.warpAffine(picture, away, (320, 240), borderMode=cv2.BORDER_REPLICATE))
        for time, picture in performance(GeneratedOperator(seed=3), actions, [])
    )
    assert [d.action for d in api.replay(model, frames)] == actions


def test_every_repeat_is_a_new_gesture(model):
    operator = GeneratedOperator(seed=5)
    # Each take has 0.25 s of rest at either end.
    frames = chain(operator.idle(1), *(operator.take("forward") for _ in range(12)))
    assert [d.action for d in api.replay(model, frames)] == ["forward"] * 12


@pytest.mark.parametrize("disturbed", DISTURBANCES)
def test_light_and_a_fan_change_nothing(model, disturbed):
    film = list(performance(GeneratedOperator(seed=6), ["right", "stop"], []))
    assert [d.action for d in api.replay(model, disturbed(film, 1))] == ["right", "stop"]


def test_of_two_people_the_first_is_obeyed_and_either_can_stop(model):
    first, second = (GeneratedOperator(seed=7, size=(640, 240), person=n) for n in (0, 1))
    films = (
        [
            *first.idle(1),
            *first.take("left"),
            *first.idle(7),
            *first.take("forward"),
            *first.idle(1),
        ],
        [*second.idle(3.5), *second.take("right"), *second.idle(1), *second.take("stop")],
    )
    pipeline, held_back, obeyed = api.Pipeline(model), set(), []
    for time, picture in side_by_side(*films, delay=0):
        decision = pipeline.step(picture, time)
        obeyed += [decision.action] if decision and not decision.continued else []
        held_back.add(str(pipeline.decider.policy.hesitation))
    assert obeyed == ["left", "stop", "forward"]
    assert "right? not the operator" in held_back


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
