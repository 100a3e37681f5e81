"""The driving nodes' stages and driver, chained without ROS and run on a simulation's clock.

Nothing here depends on how fast the machine is, so a closed loop does the same on every run.
"""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.policy import Costs, Decision
from behavior_pomdp.driving.driver import Driver
from behavior_pomdp.driving.people import Camera, locate
from behavior_pomdp.driving.velocity import ZERO, Velocity
from behavior_pomdp.model import GestureModel
from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings
from behavior_pomdp.pipeline import make_belief_updater, make_policy, make_recognizer, make_tracker


class Controller:
    """`words` give parameters, as after `--ros-args`. Scans go to `driver.health.note_scan`."""

    def __init__(self, model: GestureModel, words: Sequence[str] = ()) -> None:
        parameters = Parameters([*words, "-p", "require_watchdog:=false"])
        values = parameters.of("policy_executor")
        self._model, self._view = model, parameters.of("camera_tracker")["field_of_view"]
        self._tracker, self._recognizer = make_tracker(model), make_recognizer(model)
        self._updater = make_belief_updater(model)
        self.policy = make_policy(
            model, Costs(values["wrong_move_cost"], values["wrong_stop_cost"])
        )
        self.driver = Driver(driving_settings(values))
        self.gestures: list[tuple[Decision, str]] = []
        """Each new gesture, with why it was refused if it was."""
        self._picture: Picture = np.zeros((0, 0), np.uint8)

    def step(self, picture: Picture, time: float) -> Velocity:
        """Take in the picture stamped `time`, s, and return the command."""
        model, driver, policy = self._model, self.driver, self.policy
        changed, self._picture = not np.array_equal(picture, self._picture), picture
        self.scene = scene = self._tracker.step(picture, time)
        camera = Camera.with_view(self._view, picture.shape[0] / picture.shape[1])
        width = model.vision.body.shoulder_width
        driver.locate(time, locate(scene, camera, width, model.mirrored, changed))
        self.belief = self._updater.step(self._recognizer.step(scene))
        decision = policy.step(self.belief, driver.moving)
        driver.see(time, time, policy.operator.lost)
        driver.operator = policy.operator.identity
        if decision:
            refusal = driver.obey(time, decision.action, decision.onset, decision.continued)
            if not refusal:
                self._updater.acted(decision.action)
            if not decision.continued:
                self.gestures.append((decision, refusal))
        return driver.command(time) or ZERO
