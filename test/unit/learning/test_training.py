"""Training from end to end, on a generated operator."""

from dataclasses import replace

import numpy as np
import pytest

from behavior_pomdp import api, training
from behavior_pomdp.errors import TrainingError
from behavior_pomdp.evaluation.model_summary import summarise
from behavior_pomdp.experiments.footage import face_footage
from behavior_pomdp.sim.faces import EXPRESSIONS, GeneratedFace
from behavior_pomdp.sim.operator import ACTIONS, GeneratedOperator
from behavior_pomdp.storage.bags.takes import Trial, read_takes
from behavior_pomdp.training.extraction import Footage, Recording, extract, measure_clip


@pytest.fixture(scope="module")
def footage(generated_bag):
    return training.read_footage([generated_bag])


def said(recording):
    return next(trial.action for trial in recording.trials if trial.right)


def filed_as(recording, action):
    trials = tuple(Trial(trial.action, trial.action == action) for trial in recording.trials)
    return replace(recording, trials=trials)


def classified(model, actions):
    operator = GeneratedOperator(seed=9)
    return [api.classify(model, operator.take(action))[0] for action in actions]


def test_too_many_displays_merge_down_to_one_an_action(generated_model):
    model = api.load_model(generated_model)
    summary = summarise(model)
    assert summary["initial_displays"] > 6
    assert sorted(summary["policy"]) == sorted(ACTIONS)
    assert summary["suspect_takes"] == []
    assert classified(model, ACTIONS) == list(ACTIONS)
    assert all(np.diff(entry.curve).min() > -1e-6 for entry in model.behaviour.history)


def test_the_same_seed_gives_the_same_file(footage, generated_model, tmp_path):
    api.save_model(training.fit(footage), tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == generated_model.read_bytes()


def test_merging_by_deletion(footage):
    options = training.Options()
    options = replace(options, merging=replace(options.merging, merge_by="delete"))
    model = training.fit(footage, options, examples=False)
    assert {entry.change for entry in model.behaviour.history} <= {"start", "drop", "delete"}
    assert classified(model, ACTIONS) == list(ACTIONS)


def test_a_misfiled_take_is_pointed_out_and_does_no_harm(footage):
    recordings = list(footage.recordings)
    wrong = next(i for i, recording in enumerate(recordings) if said(recording) == "left")
    recordings[wrong] = filed_as(recordings[wrong], "forward")
    model = training.fit(replace(footage, recordings=tuple(recordings)), examples=False)
    assert [note.name for note in model.takes if note.suspect] == [recordings[wrong].take.name]
    assert classified(model, ["left", "forward"]) == ["left", "forward"]


def test_two_unlike_gestures_can_mean_one_action(footage):
    recordings = [filed_as(r, "left") if said(r) == "stop" else r for r in footage.recordings]
    model = training.fit(replace(footage, recordings=tuple(recordings)), examples=False)
    assert summarise(model)["displays"] == 4
    assert classified(model, ["left", "stop"]) == ["left", "left"]


@pytest.mark.parametrize(
    "counts", [{"left": 1}, {"left": 6}, {"left": 1, "stop": 1}, {"left": 6, "right": 6, "stop": 1}]
)
def test_scarce_and_uneven_takes_give_a_valid_model(footage, counts, tmp_path):
    chosen = [
        r for a, n in counts.items() for r in [r for r in footage.recordings if said(r) == a][:n]
    ]
    model = training.fit(replace(footage, recordings=tuple(chosen)))
    api.save_model(model, tmp_path / "model.npz")
    assert classified(api.load_model(tmp_path / "model.npz"), counts) == list(counts)


def recording_of(pictures, action, vision):
    features = measure_clip(
        ((n / 15, picture) for n, picture in enumerate(pictures)), vision, False
    )
    return Recording(features, (Trial(action, True),))


@pytest.mark.parametrize("kind", ["black", "identical", "noise alone", "two frames", "one frame"])
@pytest.mark.parametrize("alone", [True, False])
def test_takes_without_a_gesture_say_what_to_record(footage, kind, alone):
    idle = [picture for _, picture in GeneratedOperator().idle(2)]
    gesture = [picture for _, picture in GeneratedOperator().take("left")]
    pictures = {
        "black": [0 * idle[0]] * 30,
        "identical": [idle[0]] * 30,
        "noise alone": idle,
        "two frames": gesture[10:12],
        "one frame": gesture[10:11],
    }[kind]
    others = () if alone else footage.recordings[:5]
    with pytest.raises(TrainingError, match="record" if alone else "take of dance: record"):
        training.fit(
            Footage((*others, recording_of(pictures, "dance", footage.vision)), footage.vision)
        )


def test_an_action_that_would_vanish_is_an_error(footage):
    with pytest.raises(TrainingError, match=r"cannot be told from .*: record"):
        training.fit(footage, training.Options(displays=3), examples=False)


def test_the_front_end_follows_the_takes_and_the_weights(
    generated_bag, monkeypatch, tmp_path, caplog
):
    takes = read_takes(generated_bag)[:3]
    assert extract(takes).vision.front_end == "body"
    assert face_footage(GeneratedFace(1, 0.1), EXPRESSIONS[:2]).vision.front_end == "flow"
    monkeypatch.setenv("BEHAVIOR_POMDP_WEIGHTS", str(tmp_path))
    # Other settings, so that no tracker with its networks is at hand already.
    assert extract(takes, api.VisionSettings(flow_order=1)).vision.front_end == "flow"
    assert "pose_detection.tflite" in caplog.text
    with pytest.raises(api.BehaviorError, match="BEHAVIOR_POMDP_WEIGHTS"):
        extract(takes, api.VisionSettings(flow_order=3, front_end="body"))
