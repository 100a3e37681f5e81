import numpy as np
import pytest
from behavior_pomdp.displays.evidence import Evidence

from behavior_pomdp import api, training
from behavior_pomdp.cli.main import main
from behavior_pomdp.experiments.footage import log_likelihoods, measured
from behavior_pomdp.pipeline import make_belief_updater, make_policy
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
    unseen = measured(map(GeneratedOperator(seed=1).take, MEANINGS), model.vision).recordings
    for log_odds, meanings in zip(log_likelihoods(model, unseen), MEANINGS.values(), strict=True):
        evidence = Evidence(1.0, log_odds, np.zeros(model.display_count), operator_lost=False)
        for text, meaning in zip(CONTEXTS, meanings, strict=True):
            belief = make_belief_updater(model).step(evidence, model.behaviour.context_index(text))
            assert make_policy(model).step(belief).action == meaning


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
