import itertools
from dataclasses import replace

import numpy as np
import pytest
from toy_problems import case, entry

from behavior_pomdp.decision.symmetry import check_symmetries
from behavior_pomdp.decision.task import robot_game
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.tasks import load_task

DOOR = """\
actions: [push, wait]
variables:
  door:
    values: [shut, open]
    rules:
      - {when: {action: push, door: shut}, chances: {shut: 0.25, open: 0.75}}
  feedback:
    values: [wrong, right]
    learned_from: [display, action, door]
rewards:
  - {when: {feedback': right}, pays: 1.5}
  - {when: {action: push}, pays: -0.5}
"""


def loaded(tmp_path, text):
    path = tmp_path / "door.yaml"
    path.write_bytes(text.encode())
    return load_task(path)


def described(task):
    variables = [(v.name, v.values, v.parents, np.array(v.known).tolist()) for v in task.variables]
    rewards = [(term.axes, term.table.tolist()) for term in task.rewards]
    return task.name, task.actions, variables, rewards, task.horizon, task.discount


def test_the_shipped_robot_game_is_the_built_in_one():
    task = load_task("robot")
    assert described(task) == described(robot_game(task.actions))


def test_a_value_stays_where_no_rule_applies(tmp_path):
    task = loaded(tmp_path, DOOR)
    assert task.variables[0].parents == ("action", "door")
    assert task.variables[0].known.tolist() == [[[0.25, 0.75], [0, 1]], [[1, 0], [0, 1]]]
    assert task.rewards[0].table.tolist() == [[-0.5, 0], [1, 1.5]]


def test_the_card_game_has_the_papers_size_and_rewards():
    task = load_task("cards")
    assert task.context_count == 20_736
    assert (task.horizon, task.discount) == (None, 0.95)
    for v1, v2, match in itertools.product((1, 2, 3), (1, 2, 3), ("yes", "no", "none")):
        outcome = task.context_index(f"v1={v1}, v2={v2}, match={match}")
        paid = {"yes": (v1 + v2) * (2 if min(v1, v2) > 1 else 1), "no": -10, "none": 0}
        assert entry(task.rewards[0], case(task, 0, 0, 0, outcome)) == paid[match]


def test_a_played_card_is_copied_to_the_table():
    task = load_task("cards")
    (v1,) = (variable for variable in task.variables if variable.name == "v1")
    before, after = task.context_index("hearts=3, clubs=2"), task.context_index("v1=2")
    values = case(task, before, 0, task.action_index("play_clubs"), after)
    assert v1.known[tuple(values[axis] for axis in v1.axes)] == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("actions: [push, wait]", "\ufeffActions: push, wait"),
        ("learned_from", "learned from"),
        ("feedback'", "feedback’"),
        ("  - {when: {action: push}, pays: -0.5}", "  - when: {action: push}\n    pays: −0,5"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_task(tmp_path, old, new):
    assert described(loaded(tmp_path, DOOR.replace(old, new))) == described(loaded(tmp_path, DOOR))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("rewards", "rewads", "line 10: .*did you mean 'rewards'"),
        ("door: shut}", "door: shot}", "line 6: .*did you mean 'shut'"),
        ("0.75", "0.65", "line 6: .*sum to 0.9"),
        ("action: push, door", "display: push, door", "line 6: unknown key 'display'"),
        ("action: push, door", "feedback': right, door", "line 6: unknown key"),
        ("feedback': right", "feedback: right", "line 10: .*write a prime"),
        ("[shut, open]", "[shut, shut]", "line 4: 'shut' is listed twice"),
        ("[wrong, right]", "[wrong, right, maybe]", "must be wrong and right"),
        ("pays: 1.5", "pays: \"__import__('os').getpid()\"", "line 11: .*must be a number"),
        ("rewards:", "horizon: 0\nrewards:", "horizon must be from 1"),
        ("rewards:", "discount: 0.99999\nrewards:", "at most 0.999"),
        ("rewards:", "symmetries: [[push, wait]]\nrewards:", "changes the dynamics of door"),
        ("rewards:", "symmetries: [[red, blue]]\nrewards:", "'red', which is in no name"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        loaded(tmp_path, DOOR.replace(old, new))


def test_a_task_past_the_limit_is_refused(tmp_path):
    variables = "".join(f"  v{i}: {{values: {list(range(10))}}}\n" for i in range(12))
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        loaded(tmp_path, f"actions: [go]\nvariables:\n{variables}")


def test_an_unknown_name_suggests_a_shipped_task():
    with pytest.raises(InputError, match="did you mean 'driving'"):
        load_task("drivng")


def test_unequal_rewards_break_a_symmetry():
    task = load_task("cards")
    bonus = replace(task.rewards[0], axes=("hearts",), table=np.arange(3.0))
    with pytest.raises(InputError, match="changes the rewards"):
        check_symmetries(replace(task, rewards=(*task.rewards, bonus)))
