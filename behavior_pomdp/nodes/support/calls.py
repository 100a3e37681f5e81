"""The services, actions and topics that gestures call. The driver says when."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.node import Node

from behavior_pomdp.driving.settings import Call
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.interfaces import interface, message_from

_OUTCOMES = {4: "succeeded", 5: "was cancelled", 6: "was aborted"}
"""By the numbers of action_msgs/GoalStatus."""
_LAST_WAIT = 1.0
"""s for which a node that shuts down waits for a goal, in order to cancel it."""


class Calls:
    """At most one goal runs. `on_end` is called if it ends in any way but by `cancel`."""

    def __init__(self, node: Node, on_end: Callable[[], None]) -> None:
        self._node, self._on_end = node, on_end
        self._calls: Mapping[str, Call] = {}
        self._ends: dict[Call, tuple[Any, Any]] = {}
        """The client or publisher of each call, and the type of what it sends."""
        self._goal: Any = None
        """The future of the running goal's handle."""
        self._cancelled: Any = None

    def adopt(self, calls: Mapping[str, Call]) -> None:
        """Take up these calls by action, or raise if a name, a type or a message is wrong."""
        for action, call in calls.items():
            try:
                if call not in self._ends:
                    self._ends[call] = self._connect(call)
                self._message(call)
            except InputError as error:
                raise InputError(f"calls.{action}: {error}") from error
        self._calls = calls

    def is_served(self, action: str) -> bool:
        """False if the action's service or action has no server. A call is never queued."""
        call = self._calls.get(action)
        if call is None or call.kind == "topic":
            return True
        client = self._ends[call][0]
        return bool(
            client.server_is_ready() if call.kind == "action" else client.service_is_ready()
        )

    def make(self, action: str) -> None:
        """Make one call, and log its outcome when that comes."""
        call = self._calls[action]
        end, message = self._ends[call][0], self._message(call)
        self._node.get_logger().info(f"{action!r} calls the {call.kind} {call.name}")
        if call.kind == "topic":
            end.publish(message)
        elif call.kind == "service":
            end.call_async(message).add_done_callback(partial(self._on_response, call))
        else:
            self.cancel()
            self._goal = end.send_goal_async(message)
            self._goal.add_done_callback(partial(self._on_answer, call))

    def cancel(self) -> None:
        """Cancel the running goal: now, or as soon as its server has accepted it."""
        goal, self._goal = self._goal, None
        if goal is not None:
            self._cancelled = goal
            if goal.done():
                _cancel(goal)

    def close(self) -> None:
        """See the last goal cancelled, now that the node no longer spins."""
        if self._cancelled is not None:
            rclpy.spin_until_future_complete(self._node, self._cancelled, timeout_sec=_LAST_WAIT)
            if self._cancelled.done() and (answer := _cancel(self._cancelled)):
                rclpy.spin_until_future_complete(self._node, answer, timeout_sec=_LAST_WAIT)

    def _connect(self, call: Call) -> tuple[Any, Any]:
        kind, node = interface(call.kind, call.type), self._node
        try:
            if call.kind == "topic":
                return node.create_publisher(kind, call.name, 10), kind
            if call.kind == "service":
                return node.create_client(kind, call.name), kind.Request
            from rclpy.action import ActionClient

            return ActionClient(node, kind, call.name), kind.Goal
        except (NameValidationException, ValueError, RuntimeError) as error:
            cause = str(error).splitlines()[0].split(", at /")[0]
            raise InputError(f"cannot use the {call.kind} {call.name!r}: {cause}") from error

    def _message(self, call: Call) -> Any:
        now = self._node.get_clock().now().to_msg()
        return message_from(self._ends[call][1], call.message, now)

    def _on_response(self, call: Call, future: Any) -> None:
        self._node.get_logger().info(f"{call.name} answered {future.result()}")

    def _on_answer(self, call: Call, goal: Any) -> None:
        if not goal.result().accepted:
            self._end(call, goal, "rejected the goal")
            return
        if goal is not self._goal:
            _cancel(goal)
        goal.result().get_result_async().add_done_callback(
            lambda done: self._end(call, goal, _OUTCOMES.get(done.result().status, "ended"))
        )

    def _end(self, call: Call, goal: Any, outcome: str) -> None:
        self._node.get_logger().info(f"{call.name} {outcome}")
        if goal is self._cancelled:
            self._cancelled = None
        if goal is self._goal:
            self._goal = None
            self._on_end()


def _cancel(goal: Any) -> Any:
    """The future of the server's answer, or None if it never took the goal."""
    return goal.result().cancel_goal_async() if goal.result().accepted else None
