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
from behavior_pomdp.nodes.support.stop_record import StopRecord

TEACHING_TOPIC = "/behavior_pomdp/teaching"
"""While anybody advertises this, gestures are for teaching. Any robot's camera might see them."""
_UNRECORDED = "a restart will forget the emergency stop: set ROS_HOME to a writable folder"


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
        # A Discovery Server shows the publishers of a topic only to its subscribers.
        node.create_subscription(Bool, TEACHING_TOPIC, lambda _: None, 1)
        self._record = StopRecord(node)
        if self._record.found():
            driver.latch(time.monotonic(), stops.EMERGENCY)
            node.get_logger().warning("an earlier emergency stop holds until reset_emergency_stop")
        if not node.values["start_enabled"]:
            driver.health.latches.add(stops.DISABLED)

    def poll(self) -> None:
        """Follow the publishers in the graph."""
        # Each kind of publisher is matched, to hear even a stop that was latched earlier.
        publishers = self._node.get_publishers_info_by_topic(self._button_topic)
        for each in publishers:
            self._hear_button(each.qos_profile.reliability, each.qos_profile.durability)
        (self._latch if self._node.count_publishers(TEACHING_TOPIC) else self._release)(
            stops.TEACHING
        )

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
            self._stop()

    def _stop(self) -> None:
        self._latch(stops.EMERGENCY)  # The zero goes out before the disk is touched.
        if not (self._record.found() or self._record.write()):
            self._node.get_logger().error(_UNRECORDED, once=True)

    def _on_feedback(self, right: Bool) -> None:
        if not right.data and (self._driver.moving or self._driver.errand):
            self._driver.halt(time.monotonic(), stops.WRONG)
            self._react()

    def _enable(self, request: Any, response: Any) -> Any:
        (self._release if request.data else self._latch)(stops.DISABLED)
        response.success, response.message = True, "enabled" if request.data else stops.DISABLED
        if stops.EMERGENCY in self._driver.health.latches:
            response.message += ", and the emergency stop holds until reset_emergency_stop"
        return response

    def _emergency_stop(self, _: Any, response: Any) -> Any:
        self._stop()
        response.success, response.message = True, "stopped until reset_emergency_stop"
        return response

    def _reset(self, _: Any, response: Any) -> Any:
        self._record.erase()
        if path := self._record.found():
            response.message = f"the stop holds, because {path} cannot be removed"
            return response
        self._release(stops.EMERGENCY)
        response.success, response.message = True, "released; a new gesture can move the robot"
        return response
