"""The avatar in a closed loop, on generated people. benchmarks/avatar.py runs it for an hour."""

import pickle

import numpy as np
import pytest

from behavior_pomdp.arl import online
from behavior_pomdp.arl.generated import pair_show
from behavior_pomdp.arl.generated.pair import ANSWERS, name_gesture, play
from behavior_pomdp.arl.generated.pair_trials import judge
from behavior_pomdp.arl.reactor import Reactor
from benchmarks.avatar import crossing_hands, long_run


def answers(reactor, scene):
    return np.array([reactor.step(seen).avatar for seen in scene.a])


def test_the_judge_knows_a_right_answer_from_a_copy_and_from_stillness():
    scene = play([*ANSWERS], 5)
    assert judge(scene, scene.b) == [True] * 4
    assert judge(scene, scene.a) == [False, True, False, True]
    assert judge(scene, scene.b[np.zeros(len(scene.b), int)]) == [False, False, False, True]


def test_from_video_it_answers_stays_lively_and_rests_when_the_person_leaves(avatar):
    assert [row for row in long_run(avatar, each=5) if not row.met] == []


def test_the_demo_shows_every_game_with_feedback_on(avatar):
    assert dict(pair_show.perform(avatar, lambda *_: None)) == ANSWERS


@pytest.mark.parametrize("reaction", ["likeliest", "sample"])
def test_the_other_reactions_answer_too(avatar, reaction):
    scene = play([*ANSWERS] * 2, 8)
    moves = answers(Reactor(avatar, reaction=reaction), scene)
    assert sum(judge(scene, moves)) >= 7
    assert np.abs(moves - answers(Reactor(avatar), scene)).max() > 0.01


def test_it_calms_down_after_nonsense(avatar):
    reactor, scene = Reactor(avatar), play(["idle", "scare"], 9)
    wild = np.random.default_rng(0).standard_cauchy((200, 15))
    assert np.abs([reactor.step(seen).avatar for seen in wild]).max() < 0.5
    assert judge(scene, answers(reactor, scene))[-1]


def test_perceptual_feedback_swaps_less_than_the_kalman_filter():
    _, frames = crossing_hands(each=4)
    assert frames.met, frames


def test_a_second_person_teaches_a_new_answer_within_bounded_memory(avatar, monkeypatch):
    monkeypatch.setattr(online, "CAPACITY", 400)
    monkeypatch.setitem(ANSWERS, "wave", "crouch")
    reactor, lesson, sizes = Reactor(avatar, learn=True), play(["wave"] * 7, 10), []
    for row, (seen, shown) in enumerate(zip(lesson.a, lesson.b, strict=True)):
        reactor.step(seen, shown)
        if row in (410, len(lesson.a) - 1):
            sizes.append(len(pickle.dumps(reactor)))
    assert sizes[1] < 1.01 * sizes[0]
    trial = play(["wave", "rub-and-pat"], 11)
    for model, wanted in ((avatar, ["wave", "clap"]), (reactor.model, ["crouch", "clap"])):
        moves = answers(Reactor(model), trial)
        assert [name_gesture(moves[trial.during(turn)]) for turn in trial.turns] == wanted
