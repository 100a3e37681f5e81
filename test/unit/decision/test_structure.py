import json
from dataclasses import replace

import numpy as np
import pytest
from toy_problems import Blobs

from behavior_pomdp.decision.behaviour import UNDECIDED
from behavior_pomdp.decision.episodes import episodes_from_trials
from behavior_pomdp.decision.factors import Factor
from behavior_pomdp.decision.packing import pack, unpack
from behavior_pomdp.decision.policy import commands
from behavior_pomdp.decision.structure import Settings, learn
from behavior_pomdp.decision.task import Task, Variable, robot_game
from behavior_pomdp.errors import InputError

ACTIONS = ("left", "right", "forward", "stop")
ROBOT = robot_game(ACTIONS)
DRIVING = Task(
    "driving",
    ACTIONS,
    (
        Variable("moving", ("no", "yes"), (), np.array([0.5, 0.5])),
        Variable("feedback", ("wrong", "right"), ("display", "action", "moving")),
    ),
    (Factor(("feedback'",), np.array([0.0, 1.0])),),
)


def every_action(meaning, context=None):
    return [(action, action == meaning, context) for action in ACTIONS]


def learned_from(task, gestures, clusters, trials, settings=None):
    """Gestures lie far apart, and each cluster of a gesture lies a little apart from the others."""
    gestures, clusters = np.array(gestures), np.array(clusters)
    points = 20 * np.eye(8)[gestures] + 4 * np.eye(8)[clusters]
    points += np.random.default_rng(0).normal(size=points.shape)
    weights = np.eye(clusters.max() + 1)[clusters]
    episodes = episodes_from_trials(task, trials)
    return learn(task, episodes, Blobs.fitted(points, weights), weights, settings)


def six_clusters(trials_of, takes=12, settings=None):
    clusters = np.repeat(np.arange(6), takes)
    gestures = clusters % 4
    trials = [trials_of(take, ACTIONS[gesture]) for take, gesture in enumerate(gestures)]
    learned = learned_from(ROBOT, gestures, clusters, trials, settings)
    assert learned.behaviour.display_count == 4
    assert (learned.behaviour.best_actions()[learned.weights.argmax(axis=1)] == gestures).all()
    return learned.behaviour


@pytest.mark.parametrize("merge_by", ["refit", "delete"])
def test_six_displays_merge_into_the_four_that_matter(merge_by):
    behaviour = six_clusters(lambda _, meant: every_action(meant), 6, Settings(merge_by=merge_by))
    assert [entry.change for entry in behaviour.history] == ["start", merge_by, merge_by]
    assert [entry.display_count for entry in behaviour.history] == [6, 5, 4]
    assert behaviour.history[1].agreement == 1
    assert behaviour.history[1].distance < 0.05


def test_one_trial_a_take_is_enough():
    six_clusters(lambda take, meant: [every_action(meant)[take % 4]])


def test_wrong_alone_finds_the_action_by_elimination():
    six_clusters(lambda take, meant: [[t for t in every_action(meant) if not t[1]][take % 3]])


def test_one_take_in_six_may_have_wrong_feedback():
    six_clusters(lambda take, meant: every_action(meant if take % 6 else ACTIONS[take // 6 % 4]))


def test_untried_displays_do_not_agree():
    learned = learned_from(ROBOT, [0, 0, 1, 1], [0, 0, 1, 1], [[("left", False, None)]] * 4)
    assert learned.behaviour.best_actions().tolist() == [UNDECIDED, UNDECIDED]


def test_an_empty_display_is_dropped():
    trials = [every_action("left")] * 3 + [every_action("stop")] * 3
    learned = learned_from(ROBOT, [0] * 3 + [1] * 3, [0] * 3 + [2] * 3, trials)
    assert [(e.change, e.changed) for e in learned.behaviour.history[1:]] == [("drop", (1,))]


def test_a_difference_in_value_prevents_a_merge():
    trials = [every_action("left")] * 8 + [every_action("left"), every_action(None)] * 4
    groups = [0] * 8 + [1] * 8
    for distance, count in (0.2, 2), (0.8, 1):
        learned = learned_from(ROBOT, groups, groups, trials, Settings(distance=distance))
        assert learned.behaviour.display_count == count


def driving_behaviour():
    meanings = [("forward", "stop"), ("forward", "left"), ("forward", "stop")]
    trials = [
        every_action(meaning[moving], ["moving=no", "moving = yes"][moving])
        for meaning in meanings
        for moving in (0, 1, 0, 1)
    ]
    clusters = np.repeat(np.arange(3), 4)
    return learned_from(DRIVING, clusters % 2, clusters, trials).behaviour


def test_displays_merge_only_if_they_agree_in_every_context():
    behaviour = driving_behaviour()
    moving = behaviour.context_index("moving=yes")
    assert [ACTIONS[a] for a in behaviour.best_actions()] == ["forward", "forward"]
    assert sorted(ACTIONS[a] for a in behaviour.best_actions(moving)) == ["left", "stop"]
    belief = np.array([0.3, 0.7])
    assert behaviour.expected_values(belief, moving) == pytest.approx(
        belief @ behaviour.q_values[moving]
    )


def test_a_gesture_commands_nothing_in_a_context_where_it_was_not_taught():
    effort = Factor(("action",), np.array([0.0, -0.1, -0.1, -0.1]))
    task = replace(DRIVING, rewards=(*DRIVING.rewards, effort))
    takes = np.zeros(4, int)
    behaviour = learned_from(task, takes, takes, [every_action("right", "moving=no")] * 4).behaviour
    moving = behaviour.context_index("moving=yes")
    assert behaviour.best_actions(moving).tolist() == [ACTIONS.index("left")]
    assert commands(behaviour, moving).tolist() == [UNDECIDED]
    assert commands(behaviour).tolist() == [ACTIONS.index("right")]


def test_displays_seen_in_different_contexts_do_not_agree():
    trials = [every_action("left", "moving=no")] * 3 + [every_action("left", "moving=yes")] * 3
    groups = [0] * 3 + [1] * 3
    assert learned_from(DRIVING, groups, groups, trials).behaviour.display_count == 2


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("moving", "name=value"),
        ("speed=1", "choose from moving, feedback"),
        ("moving=maybe", "choose from no, yes"),
        ("moving=no, moving=yes", "two values"),
    ],
)
def test_a_bad_context_names_the_cause(text, complaint):
    with pytest.raises(InputError, match=complaint):
        DRIVING.context_index(text)


def test_every_context_survives_being_written_out():
    assert [DRIVING.context_index(DRIVING.context_text(c)) for c in range(4)] == [0, 1, 2, 3]


def test_a_behaviour_survives_packing():
    behaviour = driving_behaviour()
    header, arrays = pack(behaviour)
    copy = unpack(json.loads(json.dumps(header, allow_nan=False)), arrays)
    assert copy.history == behaviour.history
    assert pack(copy)[0] == header
    assert all(np.array_equal(pack(copy)[1][name], array) for name, array in arrays.items())


def test_any_damage_to_a_packed_behaviour_is_refused():
    header, arrays = pack(driving_behaviour())
    for name, array in arrays.items():
        for damaged in (array * np.nan, array[..., :-1], np.array("text")):
            with pytest.raises(InputError):
                unpack(header, arrays | {name: damaged})
    for key in header:
        with pytest.raises(InputError):
            unpack({k: v for k, v in header.items() if k != key}, arrays)
