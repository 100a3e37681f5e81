"""The demo's stand-in for a robot: a camera on the generated operator, and a simulated base."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from geometry_msgs.msg import Twist
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image

from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import SetupError
from behavior_pomdp.msg import Belief, Gesture, Status
from behavior_pomdp.nodes.support.children import Children
from behavior_pomdp.nodes.support.messages import image_message
from behavior_pomdp.nodes.support.parameters import NODES
from behavior_pomdp.sim.demo_trip import CAMERA_CUT, SCRIPT, Step, Trip
from behavior_pomdp.sim.operator import GeneratedOperator

_NAMESPACE = "/behavior_pomdp_demo"
_TIMEOUT = 2.0
"""Seconds without a picture or a heartbeat. It is generous, as the machine may be busy."""
_PARAMETERS = {
    "picture_timeout": _TIMEOUT,
    "watchdog_timeout": _TIMEOUT,
    # Longer than the trip, so that a motion never ends merely by running out.
    "motion_time": 600.0,
    "command_type": "twist",
    "velocities.forward.linear": 0.4,
    "velocities.backward.linear": -0.3,
    "velocities.left.angular": 0.6,
    "velocities.right.angular": -0.3,
}
_PAUSE = 0.6
"""Seconds of standing after a take, in which the base reaches its new velocity."""
_PATIENCE = 180.0
"""Seconds for the nodes to start, which the first time includes compiling."""
_FIRST_STAMP = 1000.0


def drive(model: Path, operator: GeneratedOperator, trip: Trip) -> Iterator[Step]:
    """Start each node as a process, play the script into `trip`, and yield each step once done.

    ROS must be running, in isolation.
    """
    words = ["--ros-args", "--log-level", "error", "-r", f"__ns:={_NAMESPACE}"]
    for name, value in {**_PARAMETERS, "model": f"'{model}'"}.items():
        words += ["-p", f"{name}:={value}"]
    # The watchdog ends last, so that it sees the executor leave in good order.
    with Children() as guard, Children() as stages, ExitStack() as cleanup:
        for kind in NODES:
            (guard if kind == "watchdog" else stages).start(kind, words)
        robot = _DemoRobot(operator, trip, [guard, stages])
        cleanup.callback(robot.destroy_node)
        robot.wait_for_nodes()
        for action in SCRIPT:
            yield robot.play(action)


class _DemoRobot(Node):
    def __init__(self, operator: GeneratedOperator, trip: Trip, children: list[Children]) -> None:
        super().__init__("demo_robot", namespace=_NAMESPACE)
        self._operator, self._trip, self._children = operator, trip, children
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self._camera = self.create_publisher(Image, "image_raw", 1)
        self.create_subscription(Twist, "cmd_vel", self._on_command, 100)
        self.create_subscription(Gesture, "gesture", self._on_gesture, 100)
        self.create_subscription(Status, "status", self._on_status, 1)
        self._state = Status.BLOCKED
        self._newest_belief = 0.0
        self._frame_due = time.monotonic()
        self._origin = math.inf  # The trip has not begun.

    def wait_for_nodes(self) -> None:
        """Return once pictures pass through all four stages and the executor would obey."""
        deadline = time.monotonic() + _PATIENCE
        self._spin_until(self._camera.get_subscription_count, deadline)
        # Any earlier, this subscription would start the stages before the executor is ready.
        self.create_subscription(Belief, "belief", self._on_belief, 1)
        # These stamps lie long before the trip's. The stages start afresh after the gap, so what
        # they decide does not depend on how long this took.
        for moment, picture in GeneratedOperator().idle(_PATIENCE):
            if time.monotonic() > deadline:
                break
            self._show(moment - 2 * _PATIENCE, picture)
            if self._state == Status.STANDING and self._newest_belief > 0:
                self._stand()
                self._origin = time.monotonic()
                return
        raise SetupError(f"the nodes did not connect within {_PATIENCE:g} s")

    def play(self, action: str) -> Step:
        """Act one step of the script."""
        step = Step(action, self._elapsed())
        self._trip.steps.append(step)
        if action == CAMERA_CUT:
            self._await_outcome(step, 5 * _TIMEOUT)
            self._spin_until(lambda: False, time.monotonic() + _PAUSE)
        else:
            pictures = []
            for moment, picture in self._operator.take(action):
                self._show(moment, picture)
                pictures.append(picture)
            step.picture = pictures[len(pictures) // 2]
            self._stand()
            self._await_outcome(step, _TIMEOUT / 2)
        step.end = self._elapsed()
        return step

    def _await_outcome(self, step: Step, patience: float) -> None:
        """On a busy machine, a decision or a command may still be on its way."""

        def as_asked() -> bool:
            step.end = self._elapsed()
            return not self._trip.fault(step)

        self._spin_until(as_asked, time.monotonic() + patience)

    def _stand(self) -> None:
        for frame in self._operator.idle(_PAUSE):
            self._show(*frame)

    def _show(self, moment: float, picture: Picture) -> None:
        """Publish at the camera's pace, but no faster than the nodes work: no frame may drop."""
        period = 1 / self._operator.fps
        stamp = _FIRST_STAMP + moment
        self._camera.publish(image_message(picture, stamp))
        now = time.monotonic()
        self._frame_due = max(self._frame_due + period, now + period / 2)
        self._spin_until(lambda: self._newest_belief > stamp - period / 2, now + _TIMEOUT / 2)
        self._spin_until(lambda: False, self._frame_due)

    def _spin_until(self, condition: Callable[[], object], deadline: float) -> None:
        while not condition() and (left := deadline - time.monotonic()) > 0:
            for children in self._children:
                children.check()
            self._spinner.spin_once(timeout_sec=min(left, 0.05))

    def _elapsed(self) -> float:
        return time.monotonic() - self._origin

    def _on_command(self, twist: Twist) -> None:
        self._trip.commands.append((self._elapsed(), twist.linear.x, twist.angular.z))

    def _on_gesture(self, gesture: Gesture) -> None:
        if self._trip.steps and not gesture.continued:
            self._trip.steps[-1].recognised.append((gesture.action, gesture.probability))

    def _on_status(self, status: Status) -> None:
        self._state = status.state

    def _on_belief(self, belief: Belief) -> None:
        self._newest_belief = belief.time
