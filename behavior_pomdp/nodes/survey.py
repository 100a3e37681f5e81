"""Listening to a running system for `doctor`. Nothing here publishes a command."""

import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.qos import QoSCompatibility, qos_check_compatible, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from behavior_pomdp.driving.diagnosis import Survey
from behavior_pomdp.msg import Status
from behavior_pomdp.nodes.support.commands import TYPE_NAMES, subscribed_types
from behavior_pomdp.nodes.support.image_feed import PICTURE_TYPES, ImageFeed, rate_of
from behavior_pomdp.nodes.support.parameters import NODES

# Pictures and the clock are counted for this long, and a node gets this long to report, s.
_LISTENING, _PATIENCE = 2.0, 10.0


def survey_system(seconds: float) -> Survey:
    """Listen, after `seconds` at most for whatever is missing. rclpy must be initialised."""
    surveyor = _Surveyor()
    try:
        return surveyor.survey(seconds)
    finally:
        surveyor.destroy_node()


class _Surveyor(Node):
    def __init__(self) -> None:
        super().__init__(f"doctor_{os.getpid()}")
        self._reports: dict[str, dict[str, str]] = {}
        self._clock_times: set[tuple[int, int]] = set()
        self._arrivals: list[float] = []
        self._status: Status | None = None
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, 10)
        self.create_subscription(Clock, "/clock", self._on_clock, qos_profile_sensor_data)

    def survey(self, seconds: float) -> Survey:
        end = time.monotonic() + seconds + _LISTENING
        self._spin_while(lambda: bool(self._missing(self._find_namespace())), seconds)
        namespace = self._find_namespace()
        prefix = namespace.rstrip("/") + "/"
        self.create_subscription(Status, prefix + "status", self._on_status, 1)
        feed = None
        if "camera_tracker" in self._missing(namespace):
            feed = ImageFeed(self, lambda _: self._arrivals.append(time.monotonic()))
        self._spin_while(lambda: True, _LISTENING, feed)
        self._spin_while(lambda: self._awaits_report(namespace), max(seconds, _PATIENCE), feed)

        def lacks_camera_or_base() -> bool:
            found = self._found(namespace, feed)
            return not (found.camera_found and found.rate and found.subscribed_types)

        # DDS may find the nodes seconds before it finds the processes on either side of them.
        self._spin_while(lacks_camera_or_base, end - time.monotonic(), feed)
        return self._found(namespace, feed)

    def _found(self, namespace: str, feed: ImageFeed | None) -> Survey:
        prefix = namespace.rstrip("/") + "/"
        found = Survey(namespace, self._missing(namespace))
        self._add_camera(found, self._reports.get(prefix + "camera_tracker", {}), feed)
        self._add_executor(found, self._reports.get(prefix + "policy_executor", {}))
        return found

    def _spin_while(
        self, wanted: Callable[[], bool], seconds: float, feed: ImageFeed | None = None
    ) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and wanted():
            rclpy.spin_once(self, timeout_sec=0.05)
            if feed:
                feed.poll()

    def _find_namespace(self) -> str:
        """This node's own, unless the driving nodes all run in one other."""
        used = {space for name, space in self.get_node_names_and_namespaces() if name in NODES[:-1]}
        return str(used.pop() if len(used) == 1 else self.get_namespace())

    def _missing(self, namespace: str) -> list[str]:
        running = self.get_node_names_and_namespaces()
        return [name for name in NODES if (name, namespace) not in running]

    def _awaits_report(self, namespace: str) -> bool:
        reporters = {"camera_tracker", "policy_executor"} - set(self._missing(namespace))
        silent = any(f"{namespace.rstrip('/')}/{name}" not in self._reports for name in reporters)
        return silent or ("policy_executor" in reporters and self._status is None)

    def _add_camera(self, found: Survey, report: dict[str, str], feed: ImageFeed | None) -> None:
        topics = feed.topics if feed else report.get("topics", "").split()
        publishers = [each for topic in topics for each in self.get_publishers_info_by_topic(topic)]
        found.camera = topics[0] if topics else report.get("source", "the tracker")
        found.camera_found = not topics or any(p.topic_type in PICTURE_TYPES for p in publishers)
        best_effort = qos_profile_sensor_data.reliability
        found.best_effort = any(p.qos_profile.reliability == best_effort for p in publishers)
        found.rate = rate_of(self._arrivals) if feed else float(report.get("rate", 0))
        found.picture_trouble = report.get("trouble", "")
        found.other_cameras = [
            topic
            for topic in self._topics_of(PICTURE_TYPES)
            if self.count_publishers(topic) and not topic.endswith("/debug_image")
        ]

    def _add_executor(self, found: Survey, report: dict[str, str]) -> None:
        status = self._status
        topic = status.command_topic if status else self.resolve_topic_name("cmd_vel")
        found.command_topic = topic
        found.subscribed_types = sorted(subscribed_types(self, topic))
        twists = self._topics_of(TYPE_NAMES.values())
        found.other_bases = [each for each in twists if subscribed_types(self, each)]
        found.qos_clashes = self._clashes(topic)
        if status:
            found.command_type = TYPE_NAMES[status.stamped]
            found.blocked_by = status.reason if status.state == Status.BLOCKED else ""
        elif "policy_executor" not in found.missing_nodes:
            found.blocked_by = "it does not answer"
        found.simulated_time = report.get("use_sim_time") == "True"
        found.clock_advances = len(self._clock_times) > 1
        found.without_velocity = report.get("actions without a velocity", "")
        found.sensors = report
        found.model_path = report.get("model", "")
        if "picture_timeout" in report:
            found.slowest_rate = 2 / float(report["picture_timeout"])

    def _topics_of(self, types: Any) -> list[str]:
        return sorted(t for t, own in self.get_topic_names_and_types() if set(own) & set(types))

    def _clashes(self, topic: str) -> list[str]:
        clashes = set()
        for sender in self.get_publishers_info_by_topic(topic):
            for taker in self.get_subscriptions_info_by_topic(topic):
                verdict, why = qos_check_compatible(sender.qos_profile, taker.qos_profile)
                if verdict == QoSCompatibility.ERROR and sender.node_name in NODES:
                    cause = why.removeprefix("ERROR: ").rstrip("; ")
                    clashes.add(f"{taker.node_name} cannot hear {topic}: {cause}")
        return sorted(clashes)

    def _on_report(self, report: DiagnosticArray) -> None:
        for entry in report.status:
            values = {pair.key: pair.value for pair in entry.values}
            values["trouble"] = "" if entry.level == entry.OK else entry.message
            self._reports[entry.name] = values

    def _on_clock(self, clock: Clock) -> None:
        self._clock_times.add((clock.clock.sec, clock.clock.nanosec))

    def _on_status(self, status: Status) -> None:
        self._status = status
