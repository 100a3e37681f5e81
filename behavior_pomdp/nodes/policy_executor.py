"""The last stage as a node: `belief` in, `cmd_vel` out. `driving.Driver` holds the logic."""

import math
import time
from pathlib import Path
from typing import Any

from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from behavior_pomdp.decision.belief import Belief
from behavior_pomdp.decision.policy import Decision
from behavior_pomdp.driving import stops
from behavior_pomdp.driving.driver import Driver
from behavior_pomdp.driving.velocity import ZERO
from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.msg import Gesture, Status
from behavior_pomdp.nodes.base import Diagnostics, HostedNode, open_model
from behavior_pomdp.nodes.commands import (
    STAMPED_BY_DEFAULT,
    TYPE_NAMES,
    CommandPublisher,
    subscribed_types,
)
from behavior_pomdp.nodes.host import Host, run_executable
from behavior_pomdp.nodes.messages import to_message
from behavior_pomdp.nodes.parameters import driving_settings
from behavior_pomdp.nodes.safety_inputs import SafetyInputs
from behavior_pomdp.nodes.stage import BELIEF, LATCHED, listen
from behavior_pomdp.pipeline import make_policy

_LAST_ZEROS = 4
# A fault is logged once it has stopped the robot or has lasted this long, s.
_WORTH_A_WARNING = 5.0


class PolicyExecutor(HostedNode):
    """Decides, drives and reports."""

    def __init__(self, host: Host) -> None:
        super().__init__("policy_executor", host, changeable=("model",))
        self._driver = Driver(driving_settings(self.values))
        self._load(self.values["model"])
        self._listening = False
        self._clock_time = 0
        self._status, self._status_since, self._warned = Status(), time.monotonic(), False
        self._subscribed_types: set[str] = set()
        kind = self.values["command_type"]
        stamped = STAMPED_BY_DEFAULT if kind == "auto" else kind == "twist_stamped"
        self._commands = CommandPublisher(self, "cmd_vel", stamped)
        self._statuses = self.create_publisher(Status, "status", 10)
        self._gestures = self.create_publisher(Gesture, "gesture", 50)
        self._takes = self.create_publisher(String, "training/take", 10)
        self._actions = self.create_publisher(String, "training/action", 10)
        self._models = self.create_publisher(String, "model", LATCHED)
        self._contexts = self.values["publish_context"] and self.create_publisher(
            String, "context", 10
        )
        self._diagnostics = Diagnostics(self)
        self._alarm = host.loop.alarm(self._tick)
        self.create_subscription(Bool, "watchdog/stopping", self._on_watchdog, 1)
        self.create_service(Trigger, "swap_model", self._swap_model)
        self._inputs = SafetyInputs(self, self._driver, self._react)

    def poll(self) -> None:
        self._inputs.poll()
        self._follow_subscribers()
        if not self._driver.settings.require_watchdog:
            self._listen()
        if self._alarm.due == math.inf:
            self._tick()
        if self._diagnostics.due():
            blocked = self._status.state == Status.BLOCKED
            values = {
                "state": self._status.state,
                "last stop": self._driver.last_stop,
                "actions without a velocity": self._without_velocity,
                "command_type": self.values["command_type"],
                "use_sim_time": self.get_parameter("use_sim_time").value,
                "picture_timeout": self._driver.settings.picture_timeout,
                "scan_topic": self._driver.settings.scan_topic,
                "model": Path(self._model_path).absolute(),
            }
            self._diagnostics.report(self._status.reason if blocked else "", values)

    def close(self) -> None:
        self._driver.latch(time.monotonic(), stops.SHUTDOWN)
        for _ in range(_LAST_ZEROS):
            self._tick()
            time.sleep(0.04)
        self._status.commanding = False
        self._statuses.publish(self._status)
        time.sleep(0.04)

    def _load(self, path: str) -> None:
        model = open_model(path)
        without_velocity = self._driver.settings.without_velocity(model.actions)
        self._policy = make_policy(model, self.values["plan_waiting"])
        self._fingerprint = model.fingerprint
        self._model_path = path
        self._without_velocity = ", ".join(map(repr, without_velocity))

    def _listen(self) -> None:
        """Take beliefs, which lets the stages before this one start."""
        if not self._listening:
            self._listening = True
            listen(self, BELIEF, self._on_belief)
            if names := self._without_velocity:
                self.get_logger().warning(f"these do nothing until `velocities` has them: {names}")

    def _on_watchdog(self, stopping: Bool) -> None:
        self._driver.health.unanswered_since = math.inf
        self._listen()
        if stopping.data and self._driver.moving:
            self._driver.halt(time.monotonic(), stops.EXECUTOR_LATE)
            self._tick()

    def _on_belief(self, belief: Belief, fingerprint: str) -> None:
        now, same_model = time.monotonic(), fingerprint == self._fingerprint
        self._driver.see(now, belief.time, belief.operator_lost, same_model)
        decision = self._policy.step(belief) if same_model else None
        if decision is None:
            self._react()
            return
        refusal = self._driver.obey(now, decision.action, decision.onset, decision.continued)
        if not decision.continued:
            if not self._commands.is_heard:
                self._follow_subscribers()
            self._tick()
        self._react()
        self._announce(decision, refusal)

    def _announce(self, decision: Decision, refusal: str) -> None:
        if self._gestures.get_subscription_count():
            self._gestures.publish(to_message(decision, Gesture, refusal=refusal))
        if decision.continued:
            return
        # With these two in a bag, a later answer on training/feedback makes a training example.
        self._takes.publish(String(data=f"window {decision.onset:.6f} {decision.time:.6f}"))
        self._actions.publish(String(data=decision.action))
        outcome = f", not obeyed: {refusal}" if refusal else ""
        self.get_logger().info(f"{decision.action!r} ({decision.probability:.0%}){outcome}")

    def _react(self) -> None:
        """Send a change now, and do not wait for the next command or heartbeat."""
        now = time.monotonic()
        self._driver.check(now)
        if self._state(now) != (self._status.state, self._status.reason):
            self._tick()

    def _state(self, now: float) -> tuple[str, str]:
        driver = self._driver
        fault = driver.health.fault(now)
        if driver.moving:
            return Status.TURNING_BACK if driver.turning_back else Status.MOVING, fault
        return (Status.BLOCKED, fault) if fault else (Status.STANDING, driver.last_stop)

    def _tick(self) -> None:
        """Publish the status and, if one is due, a command."""
        now, driver, before = time.monotonic(), self._driver, self._status
        clock_time, self._clock_time = self._clock_time, self.get_clock().now().nanoseconds
        if self._clock_time < clock_time:
            driver.halt(now, stops.TIME_JUMP)
        velocity = driver.command(now)
        state, reason = self._state(now)
        self._status = Status(
            state=state,
            reason=reason,
            action=driver.action,
            linear=(velocity or ZERO).linear,
            angular=(velocity or ZERO).angular,
            commanding=velocity is not None,
            timeout=driver.settings.watchdog_timeout,
            model=self._fingerprint,
            command_topic=self._commands.topic,
            stamped=self._commands.stamped,
            frame_id=self.values["frame_id"],
        )
        # The watchdog hears first, so that no command is ever unguarded.
        self._statuses.publish(self._status)
        driver.health.unanswered_since = min(driver.health.unanswered_since, now)
        if velocity is not None:
            self._commands.send(velocity, self.values["frame_id"])
        self._alarm.due = math.inf if velocity is None else driver.next_command(now)
        if self._contexts:
            self._contexts.publish(String(data="moving=yes" if driver.moving else "moving=no"))
        self._log_stop(before, now)

    def _log_stop(self, before: Status, now: float) -> None:
        state, reason = self._status.state, self._status.reason
        if (state, reason) != (before.state, before.reason):
            self._status_since, self._warned = now, False
        stopped = before.state == Status.MOVING != state
        stuck = state == Status.BLOCKED and now - self._status_since > _WORTH_A_WARNING
        ordinary = reason in (stops.FINISHED, stops.GESTURE, stops.SHUTDOWN)
        if (stopped or stuck) and not ordinary and not self._warned:
            self._warned = True
            self.get_logger().warning(f"stopped: {reason}")

    def _follow_subscribers(self) -> None:
        """Take the type that the subscribers take, or else say why they will hear nothing."""
        commands = self._commands
        # A base that is being driven must get its zeros in the type that set it going.
        if commands.is_heard and self._status.commanding:
            return
        types = subscribed_types(self, commands.topic)
        if self.values["command_type"] == "auto" and types == {TYPE_NAMES[not commands.stamped]}:
            commands.destroy()
            self._commands = commands = CommandPublisher(self, "cmd_vel", not commands.stamped)
        unserved = types - {TYPE_NAMES[commands.stamped]}
        if unserved and types != self._subscribed_types:
            self.get_logger().warning(
                f"{commands.topic} carries {TYPE_NAMES[commands.stamped]}, but a subscriber takes "
                f"{', '.join(sorted(unserved))}: set command_type to what the base takes, "
                "twist or twist_stamped"
            )
        self._subscribed_types = types

    def _swap_model(self, _: Any, response: Any) -> Any:
        if self._driver.moving:
            response.message = "the robot is moving: call again once it stands"
            return response
        path = self.get_parameter("model").value
        try:
            self._load(path)
        except BehaviorError as error:
            response.message = f"keeping the old model: {error}"
            return response
        self._driver.halt(time.monotonic(), stops.NEW_MODEL)
        # A node on another host may keep the same model under another name.
        elsewhere = "" if path == self.values["model"] else str(Path(path).expanduser().absolute())
        self._models.publish(String(data=elsewhere))
        response.success, response.message = True, self._fingerprint
        return response


def main() -> int:
    """Run this node alone."""
    return run_executable("policy_executor")


if __name__ == "__main__":
    raise SystemExit(main())
