"""The target pose and its pull, in the closed loop."""

from dataclasses import replace

import numpy as np
import pytest

from behavior_pomdp.arl.closed_loop import roll_out
from behavior_pomdp.arl.evaluation import Split, avatar_errors, perform
from behavior_pomdp.arl.files.models import load_reactions, save_reactions
from behavior_pomdp.arl.files.recordings import read_recordings
from behavior_pomdp.arl.generated.pair import ANSWERS, play
from behavior_pomdp.arl.generated.pair_trials import judge
from behavior_pomdp.arl.learning import learn
from behavior_pomdp.arl.reactor import Reactor
from benchmarks.arl import SBU_TEST_PAIRS

SCENE = play(["scare", "wave"], 3)
TAKE = SCENE.times, np.hstack([SCENE.a, SCENE.b])


def pulled(model, pull):
    return replace(model, targets={p: replace(t, pull=pull) for p, t in model.targets.items()})


def test_the_trials_that_choose_the_pull_play_as_the_reactor_and_a_saved_model_do(avatar, tmp_path):
    model = pulled(avatar, 0.25)
    save_reactions(model, tmp_path / "model.npz")
    truth, played = perform(load_reactions(tmp_path / "model.npz"), TAKE, "b")
    episodes, own = model.channels.standardise(truth)[None], model.channels.of("b")
    (rolled,) = roll_out(model.players["b"], model.targets["b"], episodes, model.bounds)
    restored = rolled * model.channels.scale[own] + model.channels.centre[own]
    assert restored == pytest.approx(played, abs=1e-3)


def test_it_stays_near_rest_while_the_partner_does_something_unheard_of(avatar):
    upside_down = SCENE.a * np.tile([1, -1, 1, 1, 1], 3) + np.tile([0.5, 0, 0, 0, 0], 3)
    rest = avatar.channels.restore(avatar.rest)[15:]

    def farthest(model):
        reactor = Reactor(model)
        return np.abs([reactor.step(seen).avatar - rest for seen in upside_down]).max()

    assert farthest(avatar) < 0.5 * farthest(replace(avatar, targets={}))


def test_a_partner_who_stands_somewhere_new_is_still_answered(avatar):
    scene, reactor = play([*ANSWERS], 6), Reactor(avatar)
    played = [reactor.step(seen).avatar for seen in scene.a + np.tile([0.35, 0, 0, 0, 0], 3)]
    assert judge(scene, np.array(played)) == [True] * 4


def test_a_second_person_moves_the_target_too(avatar):
    lesson = play(["wave"] * 5, 4)
    reactor = Reactor(pulled(avatar, 0.8), learn=True)
    # The stand-in answers a wave with the other hand.
    shown = (lesson.b.reshape(-1, 3, 5)[:, [0, 2, 1]] * (-1, 1, 1, -1, 1)).reshape(-1, 15)
    for seen, answer in zip(lesson.a, shown, strict=True):
        reactor.step(seen, answer)
    for model, raised in ((pulled(avatar, 0.8), [False, True]), (reactor.model, [True, False])):
        played = perform(model, TAKE, "b")[1][SCENE.during(SCENE.turns[1])]
        assert (played[:, [6, 11]].min(axis=0) < 0).tolist() == raised


def test_it_plays_either_person_of_real_new_pairs_better_than_standing_still(recordings):
    pairs = sorted((recordings / "sbu-interaction").glob("s0*"))
    names, training = read_recordings([pair for pair in pairs if pair.name not in SBU_TEST_PAIRS])
    _, test = read_recordings([pair for pair in pairs if pair.name in SBU_TEST_PAIRS])
    model = learn(names, training, forecasts=False)
    for person in "ab":
        errors = avatar_errors(model, Split(training, test), person)
        assert errors["arl"] <= 0.9 * errors["still"]
