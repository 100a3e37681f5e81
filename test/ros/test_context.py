"""A task that asks whether the robot moves, run with no option."""

import pytest
from behavior_pomdp.msg import Belief
from std_msgs.msg import String

from behavior_pomdp.cli.main import main
from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial
from behavior_pomdp.storage.models import load_model
from support.faults import ENDLESS, Scene

MEANINGS = {"no": "forward", "yes": "stop"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The shipped `driving` task with a variable of the user's. One gesture starts and stops."""
    folder, operator = tmp_path_factory.mktemp("driving"), GeneratedOperator()
    load = "variables:\n  load: {values: [empty, full], rules: []}\n"
    task = share_path("config/tasks/driving.yaml").read_text().replace("variables:\n", load)
    (folder / "task.yaml").write_text(task)
    with TakeWriter(folder / "takes") as writer:
        for moving, meant in [*MEANINGS.items()] * 4:
            for gesture, right in (("forward", meant), ("left", "left"), ("none", "none")):
                actions = ("forward", "left", "stop", "none")
                trials = [Trial(each, each == right, f"moving={moving}") for each in actions]
                writer.add_take("", operator.take(gesture), trials)
    words = ["train", folder / "takes", "--task", folder / "task.yaml", "-o", folder / "model.npz"]
    assert main(list(map(str, words))) == 0
    return folder / "model.npz"


@pytest.mark.parametrize("said", ["", "load=full", "moving = no; load=full"])
def test_one_gesture_starts_and_stops_and_the_users_context_stays(rig, model, patient, said):
    beliefs, scene = rig.record(Belief, "belief"), Scene(rig)
    rig.run("--model", model, "--ros-args", *patient, *ENDLESS)
    scene.await_standing()
    if said:
        publisher = rig.publisher(String, "context")
        rig.wait(lambda: publisher.get_subscription_count() == 2, "both listeners")
        publisher.publish(String(data=said))
    index = load_model(model).behaviour.context_index
    for moving, meant in MEANINGS.items():
        context = index(f"moving={moving}, load={'full' if said else 'empty'}")
        rig.wait(lambda c=context: beliefs and beliefs[-1].context == c, "the merged context")
        since = len(scene.gestures)
        assert scene.refusals("forward") == {""}
        assert {each.action for each in scene.gestures[since:]} == {meant}
        rig.wait(lambda m=meant: scene.base.moving == (m == "forward"), "the base to obey")
