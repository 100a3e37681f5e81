"""The shipped model."""

import numpy as np

from behavior_pomdp import api
from behavior_pomdp.pipeline import Decider, classify_features
from behavior_pomdp.storage.bags.takes import right_trial
from behavior_pomdp.training.generated.performance import perform
from behavior_pomdp.training.generated.poses import palm_beside
from behavior_pomdp.training.starter import ACTIONS, build_starter, starter_footage
from behavior_pomdp.vision.features import Scene


def test_the_shipped_file_is_what_its_command_builds():
    shipped, built = api.load_model("starter"), build_starter()
    assert set(shipped.display_actions) == {*ACTIONS, "none"}
    unseen = starter_footage(takes=8, seed=1).recordings
    ours, theirs = ([classify_features(m, r.features)[0] for r in unseen] for m in (shipped, built))
    assert np.mean(np.equal(ours, theirs)) > 0.97
    assert np.mean(np.equal(ours, [right_trial(r.trials).action for r in unseen])) > 0.93


def test_a_still_palm_where_others_wave_stops_the_robot():
    model, rng, answers = api.load_model("starter"), np.random.default_rng(7), []
    for side in (0, 1) * 20:
        take, decider = perform(palm_beside, side, model.vision, rng), Decider(model)
        decisions = filter(None, (decider.step(Scene(f.time, (f,))) for f in take))
        answers.append([decision.action for decision in decisions][:1])
    assert answers.count(["stop"]) >= 32
    assert answers.count(["follow"]) <= 2


def test_real_people_need_no_teaching(recordings):
    model, spotted = api.load_model("starter"), []
    for name, action in {
        "left": "left",
        "right": "right",
        "stop": "stop",
        "greeting": "follow",
    }.items():
        for clip in sorted(recordings.glob(f"body-commands/{name}/s[123]_4m.avi")):
            spotted.append([d.action for d in api.replay(model, clip)] == [action])
    assert len(spotted) == 12
    assert np.mean(spotted) >= 0.85
