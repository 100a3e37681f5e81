from dataclasses import replace

import pytest

from behavior_pomdp import api, training
from behavior_pomdp.cli.main import main
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial
from behavior_pomdp.storage.models import load_model
from behavior_pomdp.storage.tasks import load_task

CONTEXTS = ("moving=no", "moving=yes")
# The generated operator's gesture, and what it means to a robot that stands and to one that moves.
MEANINGS = {"forward": ("forward", "stop"), "left": ("left", "left")}


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("driving") / "takes"
    operator = GeneratedOperator()
    with TakeWriter(path) as writer:
        for moving in (0, 1) * 4:
            for gesture, meanings in MEANINGS.items():
                trials = [
                    Trial(action, action == meanings[moving], CONTEXTS[moving])
                    for action in ("forward", "left", "stop")
                ]
                writer.add_take("", operator.take(gesture), trials)
    return path


def test_one_gesture_starts_a_standing_robot_and_stops_a_moving_one(bag, tmp_path):
    assert main(["train", str(bag), "--task", "driving", "-o", str(tmp_path / "model.npz")]) == 0
    model = load_model(tmp_path / "model.npz")
    for gesture, meanings in MEANINGS.items():
        clip = list(GeneratedOperator(seed=1).take(gesture))
        for text, meaning in zip(CONTEXTS, meanings, strict=True):
            assert [d.action for d in api.replay(model, clip, context=text)] == [meaning]


def test_a_taught_stop_stops_wherever_it_was_not_taught_otherwise(generated_bag):
    footage = training.read_footage([generated_bag])
    task = load_task("driving")
    known = [
        replace(
            r,
            trials=tuple(
                replace(t, context=CONTEXTS[0]) for t in r.trials if t.action in task.actions
            ),
        )
        for r in footage.recordings
        if any(t.right and t.action in task.actions for t in r.trials)
    ]
    model = training.fit(replace(footage, recordings=tuple(known)), training.Options(task), False)
    for gesture, obeyed in (("stop", ["stop"]), ("left", [])):
        clip = GeneratedOperator(seed=1).take(gesture)
        assert [d.action for d in api.replay(model, clip, context=CONTEXTS[1])] == obeyed


def test_no_action_is_guessed_in_a_context_that_was_never_taught(bag):
    footage = training.read_footage([bag])
    standing = [i for i, r in enumerate(footage.recordings) if r.trials[0].context == CONTEXTS[0]]
    task = load_task("driving")
    model = training.fit(footage.chosen(standing), training.Options(task), examples=False)
    clip = list(GeneratedOperator(seed=1).take("left"))
    assert api.classify(model, clip, context=CONTEXTS[0])[0] == "left"
    with pytest.raises(api.BehaviorError, match="taught no command"):
        api.classify(model, clip, context=CONTEXTS[1])


def test_contexts_are_not_silently_ignored_by_the_robot_game(bag, tmp_path, capsys):
    assert main(["train", str(bag), "-o", str(tmp_path / "model.npz")]) == 1
    assert "no variable 'moving'" in capsys.readouterr().err
