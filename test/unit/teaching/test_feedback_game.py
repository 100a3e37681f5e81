from dataclasses import replace

import numpy as np
import pytest

from behavior_pomdp.decision.policy import Decision
from behavior_pomdp.pipeline import Pipeline
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.bags.takes import Trial, read_takes
from behavior_pomdp.teaching.answers import Answers
from behavior_pomdp.teaching.corrections import Corrections
from behavior_pomdp.teaching.exploring import chances
from behavior_pomdp.teaching.watcher import Watcher
from behavior_pomdp.training import fit, read_footage, train
from behavior_pomdp.training.extraction import Footage, Recording
from behavior_pomdp.vision.sampling import to_grey
from support.teaching_game import Player, load_clips, play

ACTIONS = ["forward", "left", "right", "stop"]


@pytest.fixture
def person():
    return GeneratedOperator(seed=3, fps=10)


@pytest.fixture
def player(journal):
    return Player(ACTIONS, journal)


def clip(person, action):
    return [(time, to_grey(picture)) for time, picture in person.take(action)]


def commands(pipeline, person, gesture):
    """What three performances set off."""
    frames = [frame for _ in range(3) for frame in (*person.take(gesture), *person.idle(1.2))]
    return {decision.action for decision in pipeline.gestures(frames)}


def test_no_wrong_action_is_tried_twice_and_all_wrong_means_no_gesture(player, person, bag):
    tried = player.gesture(clip(person, "left"))
    while tried:
        player.game.answer(False)
        player.game.answer(False)  # A key that bounces must not answer the next try.
        tried = player.next_try()
    assert sorted(player.robot.tried) == ACTIONS
    (take,) = read_takes(bag)
    assert take.trials == (*(Trial(a, False) for a in player.robot.tried), Trial("none", True))
    assert player.game.interactions == 4


def test_without_an_answer_the_robot_never_moves_again(player, person):
    for action in ACTIONS[:3]:
        player.gesture(clip(person, action))
    assert len(player.robot.tried) == 1


def test_a_fault_ends_the_guessing_and_its_end_moves_nothing(player, person):
    player.gesture(clip(person, "left"))
    player.game.answer(False)
    player.robot.fault = "emergency stop"
    assert player.next_try() is None
    assert player.game.prompt.detail == "emergency stop"
    player.robot.fault = ""
    assert player.next_try() is None
    player.robot.refusal = "obstacle"
    assert player.gesture(clip(person, "left")) is None
    assert "obstacle" in player.game.prompt.note
    assert len(player.robot.tried) == 1


def test_the_operator_may_say_what_was_meant(player, person, bag):
    tried = player.gesture(clip(person, "left"))
    player.game.meant("none")
    assert player.next_try() is None
    assert read_takes(bag)[0].trials == (Trial(tried, False), Trial("none", True))


def test_an_invented_code_is_learned_and_its_bag_trains_a_model_that_drives(player, person, bag):
    code = dict(zip(ACTIONS, ["stop", "right", "backward", "left"], strict=True))
    for meant in ACTIONS * 4:
        tried = player.gesture(clip(person, code[meant]))
        while tried != meant:
            player.game.answer(False)
            tried = player.next_try()
            assert tried
        player.game.answer(True)
        if len(player.game.first_tries) % 4 == 0:
            player.retrain()
    assert sum(player.game.first_tries[-8:]) >= 7

    pipeline = Pipeline(train([bag]))
    for meant in ACTIONS:
        assert commands(pipeline, person, code[meant]) == {meant}


def test_a_new_gesture_probably_means_an_action_that_has_none(player, person):
    takes = [player.watcher.measure(clip(person, name)) for name in ["left", "right"] * 3]
    taught = [Recording(t, (Trial(["left", "right"][n % 2], True),)) for n, t in enumerate(takes)]
    model = fit(Footage(tuple(taught[:4]), player.watcher.vision))
    known = Recording(takes[4], ())
    assert ACTIONS[chances(model, known, ACTIONS).argmax()] == "left"
    rest = chances(model, replace(known, trials=(Trial("left", False),)), ACTIONS)
    assert rest[1] == 0
    assert rest.sum() == pytest.approx(1)
    new = Recording(player.watcher.measure(clip(person, "stop")), ())
    assert chances(model, new, ACTIONS)[[0, 3]].sum() > 0.5
    assert np.allclose(chances(None, new, ACTIONS), 0.25)


def test_real_swipes_are_learned_within_sixty_interactions(recordings, bag):
    curve = play(load_clips(recordings / "swipes"), bag, seed=0, lag=1.7)
    assert curve.points[-1][0] == 60
    assert curve.at(60) >= 0.95


class Drive:
    """Corrections beside a real pipeline."""

    def __init__(self, model, journal):
        self.pipeline, self.watcher = Pipeline(model), Watcher(model)
        self.answers = Answers(self.watcher, journal)
        self.corrections = Corrections(self.watcher, self.answers)

    def show(self, frames):
        for time, picture in frames:
            self.corrections.step(self.watcher.step(to_grey(picture), 500 + time))
            if decision := self.pipeline.step(picture, 500 + time):
                self.corrections.decided(decision)


def test_corrections_while_driving_change_what_a_gesture_does(generated_bag, journal, bag):
    person, footage = GeneratedOperator(seed=3), read_footage([generated_bag])
    footage = footage.chosen(n for n in range(18) if n % 6 != 3)
    drive = Drive(fit(footage, examples=False), journal)
    drive.show(person.idle(1))
    drive.show(person.take("left"))
    drive.show(person.idle(1.5))
    assert not bag.exists()
    for _ in range(12):
        if drive.answers.count < 6:
            drive.show(person.take("right"))
            if drive.corrections.asking == "right":
                drive.corrections.answer(False)
            drive.show(person.idle(2))
    takes = read_takes(bag)
    assert [take.trials for take in takes] == [(Trial("right", False),)] * 6
    assert all(take.end - take.start > 1.5 for take in takes)

    model = fit(replace(footage, recordings=(*footage.recordings, *drive.answers.recordings)))
    assert commands(Pipeline(model), person, "right") == set()
    assert commands(Pipeline(model), person, "left") == {"left"}


def test_a_late_answer_is_about_nothing(journal, bag, person):
    watcher = Watcher()
    corrections = Corrections(watcher, Answers(watcher, journal))
    for time, picture in person.idle(12):
        corrections.step(watcher.step(to_grey(picture), time))
        if time == 1:
            corrections.decided(Decision(time, "left", 1.0, 0.0, False))
    corrections.answer(False)
    assert not bag.exists()
    assert "no recent gesture" in corrections.prompt.note
