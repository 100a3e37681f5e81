"""A robot that is being driven, and each way in which that can go wrong.

The tests check that every fault stops the robot, and benchmarks/live.py measures how soon.
"""

import math
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from behavior_pomdp.msg import Belief, Gesture, Status
from rclpy.time import Time
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger

from behavior_pomdp.driving import stops
from behavior_pomdp.nodes.support.parameters import NODES
from behavior_pomdp.sim.operator import Frames, GeneratedOperator
from support.rig import Process, Rig

# Only a fault can end a motion as long as this.
ENDLESS = ("-p", "motion_time:=600")
_TRIES = 20
_GESTURE_SPEED = 4.0
"""Times the natural pace."""
# How long a picture may hold up the next, s. Between gestures, a fault may keep it from coming.
_GESTURE_PATIENCE, _IDLE_PATIENCE = 5.0, 0.2


class Scene:
    """A generated operator before a running camera, a scanner, and a base that holds commands.

    Each picture waits for the belief of the one before, so a busy machine spoils no gesture.
    """

    def __init__(
        self, rig: Rig, stamped: bool = False, scanner: bool = True, compressed: bool = False
    ) -> None:
        self.rig = rig
        self.base = rig.base(stamped=stamped)
        self.gestures = rig.record(Gesture, "gesture")
        self.beliefs = rig.record(Belief, "belief")
        self.statuses = rig.record(Status, "status")
        self.nodes: dict[str, Process] = {}
        self.uncovered = self.scanning = True
        self.ranges = [2.5] * 360
        """Of the scan, m, at each whole degree."""
        self.scan_frame, self.scan_age = "base_link", 0.0
        self._requests: deque[Callable[[GeneratedOperator], Frames]] = deque()
        if scanner:
            self.add_scanner()
        self.camera = rig.camera("image_raw" + "/compressed" * compressed, compressed=compressed)
        self.camera.stream(self._frames())

    @property
    def status(self) -> Status:
        return self.statuses[-1] if self.statuses else Status()

    def add_scanner(self) -> None:
        self._scans = self.rig.node.create_publisher(LaserScan, "scan", 1)
        self.rig.node.create_timer(0.1, self._scan)

    def start_nodes(self, model: Path, *ros_arguments: object) -> None:
        """Start each node as its own executable, in `nodes`."""
        self._arguments = ("-p", f"model:={model}", *ros_arguments)
        for kind in NODES:
            self.restart(kind)

    def restart(self, kind: str) -> None:
        self.nodes[kind] = self.rig.start_node(kind, *self._arguments)

    def await_standing(self) -> None:
        """Wait for a fresh status that says that a gesture could move the robot."""
        count = len(self.statuses)
        self.rig.wait(
            lambda: len(self.statuses) > count and self.status.state == Status.STANDING,
            "the robot to stand ready",
        )

    def perform(self, action: str) -> None:
        """Make one gesture, from beginning to end."""
        self.act(lambda operator: operator.take(action))

    def act(self, script: Callable[[GeneratedOperator], Frames]) -> None:
        """Show the pictures that `script` has the operator make."""
        self._requests.append(script)
        self.rig.wait(lambda: not self._requests, "the gesture to end")

    def refusals(self, action: str) -> set[str]:
        """Make a gesture until it is recognised. Returns the executor's answers."""
        since = len(self.gestures)

        def answers() -> set[str]:
            self.perform(action)
            return {each.refusal for each in self.gestures[since:]}

        return self.rig.wait(answers, "a gesture")

    def drive(self, action: str = "forward", by: str = "") -> None:
        """Gesture until the base moves. No two takes are alike, and one may go unrecognised."""
        self._repeat(by or action, lambda: self.base.moving and self.status.action == action)

    def stand(self) -> None:
        """Gesture until the base stands, ready for more."""
        self._repeat("stop", lambda: not self.status.action)
        self.await_standing()
        self.rig.wait(lambda: not self.base.moving, "the base to stop")

    def time_to_stop(self, since: float) -> float:
        """Wait until the base stands. Returns the seconds from `since` to the zero that did it."""
        self.rig.wait(lambda: not self.base.moving, "the base to stop")
        velocities = self.base.velocities()
        last = max(index for index, velocity in enumerate(velocities) if any(velocity))
        return self.base.times[last + 1] - since

    def _repeat(self, action: str, obeyed: Callable[[], bool]) -> None:
        for _ in range(_TRIES):
            self.rig.wait(self._is_watching, "the nodes to watch for a gesture")
            self.perform(action)
            if obeyed():
                return
        raise TimeoutError(f"{action} was not obeyed in {_TRIES} tries: {self.status}")

    def _is_watching(self) -> bool:
        status = self.status
        blocked = status.state == Status.BLOCKED and status.reason != stops.OPERATOR_LOST
        return bool(status.state and self.beliefs) and not blocked

    def _frames(self) -> Frames:
        operator = GeneratedOperator(seed=7)
        while True:
            if self._requests:
                self.camera.speed = _GESTURE_SPEED if self.camera.age is None else 1.0
                parts = operator.idle(0.5), self._requests[0](operator), operator.idle(0.7)
                yield from self._in_step(chain(*parts), _GESTURE_PATIENCE)
                self.camera.speed = 1.0
                self._requests.popleft()
            yield from self._in_step(operator.idle(1 / operator.fps), _IDLE_PATIENCE)

    def _in_step(self, frames: Frames, patience: float) -> Frames:
        for moment, picture in frames:
            yield moment, picture if self.uncovered else picture // 20
            if not self.beliefs.wait(self._came_through, patience):
                patience = _IDLE_PATIENCE

    def _came_through(self) -> bool:
        return bool(self.beliefs.has_reached(self.camera.stamp))

    def _scan(self) -> None:
        if self.scanning:
            scan = LaserScan(angle_increment=math.tau / 360, range_min=0.1, range_max=8.0)
            scan.ranges, scan.header.frame_id = self.ranges, self.scan_frame
            scan.header.stamp = Time(seconds=time.time() - self.scan_age).to_msg()
            self._scans.publish(scan)


class Fault(NamedTuple):
    """Within `with during(scene) as began`, the fault holds. It began at that steady time."""

    name: str
    reason: str
    """What the status gives as the reason; empty where the executor cannot say."""
    during: Callable[[Scene], AbstractContextManager[float]]


def _setting(path: str, value: Any) -> Callable[[Scene], AbstractContextManager[float]]:
    @contextmanager
    def during(scene: Scene) -> Iterator[float]:
        owner, _, name = path.rpartition(".")
        target = getattr(scene, owner) if owner else scene
        usual = getattr(target, name)
        setattr(target, name, value)
        try:
            yield time.monotonic()
        finally:
            setattr(target, name, usual)

    return during


@contextmanager
def _time_jumps_back(scene: Scene) -> Iterator[float]:
    scene.camera.offset -= 100
    yield time.monotonic()


@contextmanager
def _said(topic: str, value: bool, scene: Scene) -> Iterator[float]:
    publisher = scene.rig.publisher(Bool, topic)
    began = time.monotonic()
    publisher.publish(Bool(data=value))
    try:
        yield began
    finally:
        scene.rig.between_callbacks(partial(scene.rig.node.destroy_publisher, publisher))


@contextmanager
def _emergency(scene: Scene) -> Iterator[float]:
    try:
        with _said("emergency_stop", True, scene) as began:
            yield began
    finally:
        scene.rig.call(Trigger, "reset_emergency_stop")


@contextmanager
def _disabled(scene: Scene) -> Iterator[float]:
    began = time.monotonic()
    scene.rig.call(SetBool, "enable", data=False)
    try:
        yield began
    finally:
        scene.rig.call(SetBool, "enable", data=True)


@contextmanager
def _hangs(kind: str, scene: Scene) -> Iterator[float]:
    scene.nodes[kind].send_signal(signal.SIGSTOP)
    try:
        yield time.monotonic()
    finally:
        scene.nodes[kind].send_signal(signal.SIGCONT)


@contextmanager
def _dies(kind: str, scene: Scene) -> Iterator[float]:
    scene.nodes[kind].kill()
    try:
        yield time.monotonic()
    finally:
        scene.nodes[kind].wait()
        scene.restart(kind)


_SILENCE = {"policy_executor": "", "watchdog": stops.NO_WATCHDOG}
FAULTS = (
    Fault("the camera stalls", stops.NO_PICTURES, _setting("camera.stalled", True)),
    Fault("the camera repeats a stamp", stops.NO_PICTURES, _setting("camera.repeats_stamp", True)),
    Fault("pictures cannot be decoded", stops.NO_PICTURES, _setting("camera.encoding", "what8")),
    Fault("time jumps back", stops.TIME_JUMP, _time_jumps_back),
    Fault("the camera is covered", stops.OPERATOR_LOST, _setting("uncovered", False)),
    Fault("an obstacle appears", stops.OBSTACLE, _setting("ranges", [0.3] * 360)),
    Fault("the scanner has no echo", stops.OBSTACLE, _setting("ranges", [math.inf] * 360)),
    Fault("scans come late", stops.LATE_SCANS, _setting("scan_age", 5.0)),
    Fault("the scan stalls", stops.NO_SCAN, _setting("scanning", False)),
    Fault("the operator says wrong", stops.WRONG, partial(_said, "training/feedback", False)),
    Fault("emergency stop", stops.EMERGENCY, _emergency),
    Fault("the executor is disabled", stops.DISABLED, _disabled),
    *(
        Fault(f"{kind} {verb}", _SILENCE.get(kind, stops.NO_PICTURES), partial(how, kind))
        for verb, how in (("hangs", _hangs), ("is killed", _dies))
        for kind in NODES
    ),
)
"""For a Scene after `start_nodes`."""
