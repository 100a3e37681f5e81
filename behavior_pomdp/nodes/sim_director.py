"""The node through which a script moves the simulated figures and watches the robot.

Scripts wait in simulated time, so they do the same on a slow machine as on a fast one.
"""

import array
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from builtin_interfaces.msg import Duration
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.errors import SetupError
from behavior_pomdp.msg import Gesture, Status
from behavior_pomdp.nodes.support.messages import heading_of, seconds
from behavior_pomdp.sim.gazebo.figure import HOMES, JOINTS, STEP, Figure
from behavior_pomdp.sim.gazebo.odometry import Odometry
from behavior_pomdp.sim.gazebo.scenes import Stage
from behavior_pomdp.storage.media.pictures import decode_colour

_PATIENCE = 180.0
"""Real seconds for anything to start, which the first time includes compiling."""


class Director(Node, Stage):
    """`check` is called during every wait, and may raise to end it."""

    def __init__(self, check: Callable[[], None] = lambda: None) -> None:
        Node.__init__(self, "sim_director")
        Stage.__init__(self)
        self._check = check
        self.status = Status()
        self.statuses: list[Status] = []
        """Each change of the executor's state, action or reason."""
        self.gestures: list[Gesture] = []
        """Each gesture that the executor recognised."""
        self.requests: list[str] = []
        """What has come on `perform` and is still to be done."""
        self._figures = {
            name: self.create_publisher(JointTrajectory, f"{name}/trajectory", 10) for name in HOMES
        }
        self.create_subscription(OdometryMessage, "odom", self._on_odometry, 100)
        self.create_subscription(Status, "status", self._on_status, 100)
        self.create_subscription(Gesture, "gesture", self._on_gesture, 100)
        self.create_subscription(String, "perform", self._on_request, 10)
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)

    def start_scanner(self) -> None:
        """Have Gazebo render the scanner, which it does only for a subscriber."""
        self.create_subscription(LaserScan, "scan", lambda _: None, 1)

    def connect(self) -> None:
        """Wait for the simulation and its bridge."""
        listeners = self._figures.values()
        self.expect(
            lambda: self.track and all(each.get_subscription_count() for each in listeners),
            "odometry from Gazebo",
        )

    def expect(self, condition: Callable[[], object], what: str) -> None:
        """Wait for something that must come, whether or not the simulation runs."""
        if not self.wait_really(_PATIENCE, condition):
            raise SetupError(f"waited {_PATIENCE:g} s in vain for {what}")

    def wait_really(self, duration: float, until: Callable[[], object] = lambda: False) -> bool:
        """Wait `duration` real seconds at most. Returns whether `until` came true."""
        deadline = time.monotonic() + duration
        while not until():
            if time.monotonic() > deadline:
                return False
            self._check()
            self._spinner.spin_once(timeout_sec=0.1)
        return True

    def wait(self, duration: float, until: Callable[[], object] = lambda: False) -> bool:
        while not until():
            if duration <= 1e-6:
                return False
            last = self.robot
            # A pause lasts as long as the user likes, and a reset must not lengthen the wait.
            self.wait_really(math.inf, lambda: self.robot is not last)  # noqa: B023
            duration -= max(self.now - last.time, 0.0)
        return True

    def move(self, figure: Figure, rows: Floats) -> float:
        points = [
            JointTrajectoryPoint(positions=array.array("d", row), time_from_start=_duration(index))
            for index, row in enumerate(rows.tolist())
        ]
        self._figures[figure.name].publish(JointTrajectory(joint_names=JOINTS, points=points))
        return self._note_move(figure, rows)

    @contextmanager
    def watching(self, topic: str, callback: Callable[[float, Picture], None]) -> Iterator[None]:
        """Have `callback` given the stamp and the BGR picture of each frame."""

        def receive(image: Any) -> None:
            callback(seconds(image.header.stamp), decode_colour(image))

        subscription = self.create_subscription(Image, topic, receive, 100)
        try:
            yield
        finally:
            self.destroy_subscription(subscription)

    def _on_odometry(self, message: Any) -> None:
        stamp, pose, twist = seconds(message.header.stamp), message.pose.pose, message.twist.twist
        if self.track and stamp < self.now:
            self.forget()
        place, heading = complex(pose.position.x, pose.position.y), heading_of(pose)
        self.track.append(Odometry(stamp, place, heading, twist.linear.x, twist.angular.z))

    def _on_status(self, status: Status) -> None:
        old, self.status = self.status, status
        if (status.state, status.action, status.reason) != (old.state, old.action, old.reason):
            self.statuses.append(status)

    def _on_request(self, word: String) -> None:
        self.requests.append(word.data)

    def _on_gesture(self, gesture: Gesture) -> None:
        if not gesture.continued:
            self.gestures.append(gesture)


def _duration(steps: int) -> Duration:
    whole, rest = divmod(round(steps * STEP * 1e9), 10**9)
    return Duration(sec=whole, nanosec=rest)
