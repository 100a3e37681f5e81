from collections import Counter

import numpy as np
import pytest

from behavior_pomdp.errors import InputError
from behavior_pomdp.evaluation import Evaluation, Verdict
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.bags.takes import read_takes
from behavior_pomdp.teaching.lesson import Lesson
from behavior_pomdp.teaching.plan import action_names, cues_for, first_cues
from behavior_pomdp.teaching.verdict import verdict_on, weak_actions
from behavior_pomdp.teaching.watcher import Watcher
from behavior_pomdp.vision.sampling import to_grey


class Pupil:
    def __init__(self, journal, **wanted):
        self.person, self.watcher = GeneratedOperator(fps=10), Watcher()
        self.lesson = Lesson(cues_for(Counter(wanted)), list(wanted), self.watcher, journal)
        self.offset = 0.0

    def show(self, frames):
        for time, picture in frames:
            if not self.lesson.done:
                self.lesson.step(self.watcher.step(to_grey(picture), time + self.offset))

    def wait_for(self, text):
        for _ in range(80):
            if self.lesson.done or text in repr(self.lesson.prompt):
                return
            self.show(self.person.idle(0.1))
        raise AssertionError(self.lesson.prompt)

    def take(self, action):
        self.wait_for(f"Go: {action}")
        self.show(self.person.take(action))
        self.wait_for("Saved")


def test_a_take_runs_from_rest_to_rest_and_is_on_disk_at_once(journal, bag):
    pupil = Pupil(journal, left=1, stop=1)
    pupil.take("left")
    (take,) = read_takes(bag)
    assert [(t.action, t.right) for t in take.trials] == [("left", True), ("stop", False)]
    speeds = [f.speed for f in pupil.watcher.measure(list(take.pictures())) if f.interval]
    assert max(speeds[0], speeds[-1]) < 0.2 * max(speeds)
    assert 1.3 < take.end - take.start < 2.7


def test_a_take_without_movement_is_asked_for_again(journal, bag):
    pupil = Pupil(journal, left=1, stop=1)
    pupil.wait_for("Nothing moved")
    assert pupil.lesson.silences == 1
    assert not bag.exists()
    pupil.take("left")
    assert (pupil.lesson.saved, pupil.lesson.silences) == (1, 0)


def test_redo_withdraws_the_last_take(journal, bag):
    pupil = Pupil(journal, left=1, stop=1, right=1)
    pupil.lesson.redo()
    pupil.take("left")
    pupil.wait_for("Go: stop")
    pupil.show(pupil.person.take("forward"))
    pupil.wait_for("Saved stop")
    pupil.lesson.redo()
    assert [take.name for take in read_takes(bag)] == ["left, take 1"]
    pupil.take("stop")
    assert [take.name for take in read_takes(bag)] == ["left, take 1", "stop, take 1"]


def test_movement_in_the_countdown_or_in_a_pause_is_no_take(journal, bag):
    pupil = Pupil(journal, left=1, stop=1)
    pupil.show(pupil.person.idle(0.5))
    pupil.show(pupil.person.take("right"))
    pupil.wait_for("Hold still")
    pupil.wait_for("Go: left")
    pupil.lesson.toggle_pause()
    pupil.show(pupil.person.take("right"))
    pupil.show(pupil.person.idle(2))
    assert not bag.exists()
    pupil.lesson.toggle_pause()
    pupil.take("left")


@pytest.mark.parametrize("jump", [-100.0, 100.0])
def test_no_take_spans_a_jump_of_the_stamps(journal, bag, jump):
    pupil = Pupil(journal, left=1, stop=1)
    pupil.wait_for("Go: left")
    frames = list(pupil.person.take("left"))
    pupil.show(frames[:10])
    pupil.offset = jump
    pupil.show(frames[10:])
    pupil.wait_for("broke off")
    pupil.wait_for("Go: left")
    assert not bag.exists()


def test_large_pictures_are_reduced_before_they_are_remembered():
    watcher = Watcher()
    watcher.step(np.zeros((1080, 1920), np.uint8), 1.0)
    assert watcher.between(0, 1)[0][1].shape == (360, 640)


@pytest.mark.parametrize(
    ("actions", "recorded", "asked"),
    [
        ("a b", {}, "a b a b none none none none"),
        ("a b", {"a": 2, "b": 1}, "b none none none none"),
        ("a b c", {"a": 2, "b": 2, "none": 4}, "c c"),
        ("a b", {"a": 2, "b": 2, "none": 4}, "a b a b"),
        ("none", {"a": 2, "none": 4}, "none none none none"),
    ],
    ids=["new", "interrupted", "another gesture", "another person", "more background"],
)
def test_only_what_is_wanted_is_asked_for(actions, recorded, asked):
    cues = first_cues(actions.split(), 2, Counter(recorded))
    assert [cue.action for cue in cues] == asked.split()


def test_names_are_taken_as_people_type_them():
    typed = ["Left,right,", " E\u0301cho de loin ", "LEFT", "<script>"]
    assert action_names(typed) == ["left", "right", "écho de loin", "<script>"]


@pytest.mark.parametrize(
    "words", [[" , "], ["a\x1b[2J"], ["x" * 61], ["<<"], [str(n) for n in range(64)]]
)
def test_impossible_names_are_refused(words):
    with pytest.raises(InputError):
        action_names(words)


def test_more_takes_are_wanted_only_of_what_goes_wrong():
    def evaluation(*rows):
        good = [(name, name, (name,)) for name in "aabbcc"]
        return Evaluation(
            tuple(Verdict("", "", m, True, c, s, 1, None) for m, c, s in [*good, *rows])
        )

    assert weak_actions(evaluation(("none", "a", ()))) == []
    assert weak_actions(evaluation(("none", "a", ("a",)))) == ["none"]
    assert weak_actions(evaluation(("d", "d", ()))) == ["d"]
    mixed = evaluation(("a", "b", ("b",)))
    assert weak_actions(mixed) == ["a", "b"]
    assert verdict_on(mixed) == "Takes left out: 6 of 7 right (86%). It took a for b."
