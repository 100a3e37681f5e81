"""The topics and services through which the world stops the robot."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.driver import Driver
from behavior_pomdp.nodes.support.base import HostedNode


class SafetyInputs:
    """Tells `driver` of each, and then calls `react`, which sends any stop without waiting."""

    def __init__(self, node: HostedNode, driver: Driver, react: Callable[[], None]) -> None:
        self._node, self._driver, self._react = node, driver, react
        self._button_topic = node.resolve_topic_name("emergency_stop")
        self._button_forms: set[tuple[Any, Any]] = set()
        self._hear_button(ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)
        node.create_subscription(Bool, "training/feedback", self._on_feedback, 10)
        node.create_service(SetBool, "enable", self._enable)
        node.create_service(Trigger, "emergency_stop", self._emergency_stop)
        node.create_service(Trigger, "reset_emergency_stop", self._reset)
        if not node.values["start_enabled"]:
            driver.health.latches.add(stops.DISABLED)

    def poll(self) -> None:
        """Match each publisher of the emergency stop, to hear even one that was latched earlier."""
        publishers = self._node.get_publishers_info_by_topic(self._button_topic)
        for each in publishers:
            self._hear_button(each.qos_profile.reliability, each.qos_profile.durability)

    def _hear_button(self, reliability: Any, durability: Any) -> None:
        if (reliability, durability) not in self._button_forms:
            self._button_forms.add((reliability, durability))
            qos = QoSProfile(depth=10, reliability=reliability, durability=durability)
            self._node.create_subscription(Bool, "emergency_stop", self._on_button, qos)

    def _latch(self, reason: str) -> None:
        self._driver.latch(time.monotonic(), reason)
        self._react()

    def _release(self, reason: str) -> None:
        self._driver.release(reason)
        self._react()

    def _on_button(self, pressed: Bool) -> None:
        if pressed.data:
            self._latch(stops.EMERGENCY)

    def _on_feedback(self, right: Bool) -> None:
        if not right.data and self._driver.moving:
            self._driver.halt(time.monotonic(), stops.WRONG)
            self._react()

    def _enable(self, request: Any, response: Any) -> Any:
        (self._release if request.data else self._latch)(stops.DISABLED)
        response.success, response.message = True, "enabled" if request.data else stops.DISABLED
        if stops.EMERGENCY in self._driver.health.latches:
            response.message += ", and the emergency stop holds until reset_emergency_stop"
        return response

    def _emergency_stop(self, _: Any, response: Any) -> Any:
        self._latch(stops.EMERGENCY)
        response.success, response.message = True, "stopped until reset_emergency_stop"
        return response

    def _reset(self, _: Any, response: Any) -> Any:
        self._release(stops.EMERGENCY)
        response.success, response.message = True, "released; a new gesture can move the robot"
        return response
