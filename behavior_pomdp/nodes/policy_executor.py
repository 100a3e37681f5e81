"""The last stage as a node: `belief` in, `cmd_vel` out. `driving.Driver` holds the logic."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from geometry_msgs.msg import PointStamped
from std_msgs.msg import String
from std_srvs.srv import Trigger

from behavior_pomdp import msg
from behavior_pomdp.decision.belief import Belief
from behavior_pomdp.decision.policy import Costs, Decision
from behavior_pomdp.driving import stops
from behavior_pomdp.driving.people import People
from behavior_pomdp.driving.pursuit import ranged
from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.nodes.support.base import open_model
from behavior_pomdp.nodes.support.calls import Calls
from behavior_pomdp.nodes.support.executor_base import ExecutorNode
from behavior_pomdp.nodes.support.host import Host, run_executable
from behavior_pomdp.nodes.support.messages import from_message, stamped, to_message
from behavior_pomdp.nodes.support.parameters import bindings_of
from behavior_pomdp.nodes.support.stage import BELIEF, LATCHED, listen
from behavior_pomdp.pipeline import make_policy
from behavior_pomdp.storage.model_header import model_file


class PolicyExecutor(ExecutorNode):
    """Obeys what a model's policy makes of each belief."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, changeable=("model",))
        self._calls = Calls(self, self._on_errand_end)
        self._load(self.values)
        self._listening = False
        self._gestures = self.create_publisher(msg.Gesture, "gesture", 50)
        self._models = self.create_publisher(String, "model", LATCHED)
        self._operators = self.create_publisher(PointStamped, "operator", 10)
        if "camera_tracker" in host.kinds:
            host.listeners["people"] = self._on_people
        else:
            self.create_subscription(msg.People, "people", self._on_people_message, 5)
        self.create_service(Trigger, "swap_model", self._swap_model)

    def poll(self) -> None:
        super().poll()
        if self.guarded and not self._listening:
            # This lets the stages before this one start.
            self._listening = True
            listen(self, BELIEF, self._on_belief)
            self._warn_of_idle_actions()

    def after_command(self, now: float) -> None:
        if action := self.driver.take_call(now):
            self._calls.make(action)
        if not self.driver.errand:
            self._calls.cancel()

    def close(self) -> None:
        super().close()
        self._calls.close()

    def _on_errand_end(self) -> None:
        self.driver.errand, self.driver.last_stop = "", stops.CALL_ENDED

    def _load(self, values: dict[str, Any]) -> None:
        """Take up the model and the bindings in `values`, or raise and change nothing."""
        model = open_model(values["model"])
        settings = replace(self.driver.settings, **bindings_of(values))
        self._idle_actions = ", ".join(map(repr, settings.without_velocity(model.actions)))
        self._policy = make_policy(
            model, Costs(values["wrong_move_cost"], values["wrong_stop_cost"])
        )
        self._calls.adopt(settings.calls)
        self.driver.settings, self.fingerprint = settings, model.fingerprint
        self.moving_context.adopt(model.behaviour.task)
        self.facts = {
            "actions without a velocity": self._idle_actions,
            "model": model_file(Path(values["model"]).expanduser()).absolute(),
        }

    def _warn_of_idle_actions(self) -> None:
        if names := self._idle_actions:
            self.get_logger().warning(
                f"these do nothing until `velocities` or `calls` has them: {names}"
            )

    def _on_people_message(self, message: Any) -> None:
        self._on_people(from_message(message, People), message.header.frame_id)

    def _on_people(self, people: People, frame: str) -> None:
        self.driver.locate(time.monotonic(), people)
        self.react()
        person = people.find(self.driver.operator)
        if person and self._operators.get_subscription_count():
            scale = abs(ranged(person, self.driver.health.echoes) / person.place)
            message = stamped(PointStamped(), people.time, frame)
            # An optical frame has x to the right, y down and z ahead.
            message.point.x, message.point.y = -scale * person.left, -scale * person.above
            message.point.z = scale * person.ahead
            self._operators.publish(message)

    def _on_belief(self, belief: Belief, fingerprint: str) -> None:
        same_model = fingerprint == self.fingerprint
        moving = self.driver.moving or bool(self.driver.errand)
        context = self.moving_context.index(moving, belief.context)
        policy, belief = self._policy, replace(belief, context=context)
        decision = policy.step(belief, moving) if same_model else None
        self.note_picture(belief.time, same_model and policy.operator.lost, same_model)
        self.driver.operator, self.held_back = (
            policy.operator.identity,
            str(policy.hesitation or ""),
        )
        if decision:
            action, served = decision.action, self._calls.is_served(decision.action)
            self._report(decision, self.obey(action, decision.onset, decision.continued, served))
        else:
            self.react()

    def _report(self, decision: Decision, refusal: str) -> None:
        if self._gestures.get_subscription_count():
            self._gestures.publish(to_message(decision, msg.Gesture, refusal=refusal))
        if decision.continued:
            return
        self.announce(decision.onset, decision.time)
        self.announce_action(decision.action)
        outcome = f", not obeyed: {self.explain(refusal)}" if refusal else ""
        self.get_logger().info(f"{decision.action!r} ({decision.probability:.0%}){outcome}")

    def _swap_model(self, _: Any, response: Any) -> Any:
        if self.driver.moving or self.driver.errand:
            response.message = "the robot is moving: call again once it stands"
            return response
        path = self.get_parameter("model").value
        try:
            parameters = self.host.parameters.read_again(model=path)
            values = parameters.of("policy_executor", self.get_fully_qualified_name())
            self._load(values)
        except BehaviorError as error:
            response.message = f"keeping the old model: {error}"
            return response
        self.declare_bindings(values)
        self._warn_of_idle_actions()
        self.driver.halt(time.monotonic(), stops.NEW_MODEL)
        # A node on another host may keep the same model under another name.
        elsewhere = "" if path == self.values["model"] else str(self.facts["model"])
        self._models.publish(String(data=elsewhere))
        response.success, response.message = True, self.fingerprint
        return response


def main() -> int:
    """Run this node alone."""
    return run_executable("policy_executor")


if __name__ == "__main__":
    raise SystemExit(main())
