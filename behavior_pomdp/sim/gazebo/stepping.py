"""The room in Gazebo, advanced one picture at a time, each after the controller has answered."""

import math
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.driving.obstacles import Scan
from behavior_pomdp.driving.velocity import ZERO, Velocity
from behavior_pomdp.errors import SetupError
from behavior_pomdp.sim.controller import Controller
from behavior_pomdp.sim.gazebo import installation
from behavior_pomdp.sim.gazebo.figure import HOMES, JOINTS, STEP, Figure
from behavior_pomdp.sim.gazebo.odometry import Odometry
from behavior_pomdp.sim.gazebo.processes import Program
from behavior_pomdp.sim.gazebo.scenes import Stage

PERIOD = 0.1
"""s between the pictures of worlds/robot.sdf. Its scanner takes twice as long."""
_SCANNER = 0.1 + 0j
_PATIENCE = 90.0
"""Real seconds for Gazebo to answer."""


@contextmanager
def stepped_room(log: Path, *cameras: str) -> Iterator["SteppedRoom"]:
    """Run Gazebo paused, on this host and apart from any other Gazebo.

    `cameras` are the topics of those to render beside the robot's.
    """
    os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=f"behavior_pomdp_{uuid.uuid4().hex}")
    *command, world = (word for word in installation.server_command() if word != "-r")
    command += ["-z", "500", world]  # Steps a second, or each would take its own real time.
    with ExitStack() as cleanup:
        server = Program(command, log, installation.gazebo_environment())
        cleanup.callback(server.stop)
        room = SteppedRoom(server.check)
        cleanup.callback(room.close)
        room.connect(cameras)
        yield room


def _message(name: str, module: str) -> Any:
    return getattr(installation.gazebo_module("msgs", f"{module}_pb2"), name)


def _stamp(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec * 1e-9)


class SteppedRoom(Stage):
    """`controller` drives the robot, unless `joystick` is held. `check` may raise to end a wait."""

    def __init__(self, check: Callable[[], None]) -> None:
        super().__init__()
        self._check = check
        self.controller: Controller | None = None
        self.joystick: Velocity | None = None
        self.on_picture: Callable[[float, Picture], None] = lambda *_: None
        self._node = installation.gazebo_module("transport").Node()
        self._latest: dict[str, Any] = {}
        self._twist = _message("Twist", "twist")
        self._trajectory = _message("JointTrajectory", "joint_trajectory")
        self._wheels = self._node.advertise("/robot/cmd_vel", self._twist)
        self._figures = {
            name: self._node.advertise(f"/model/{name}/joint_trajectory", self._trajectory)
            for name in HOMES
        }
        self._time = 0.0
        stepper = [sys.executable, "-m", "behavior_pomdp.sim.gazebo.stepper"]
        self._stepper = subprocess.Popen(stepper, stdin=subprocess.PIPE, text=True)

    def connect(self, cameras: Sequence[str]) -> None:
        """Wait until Gazebo listens, and every sensor delivers."""
        for topic in ("/robot/camera", *cameras):
            self._subscribe(_message("Image", "image"), topic)
        self._subscribe(_message("LaserScan", "laserscan"), "/robot/scan")
        self._subscribe(_message("Odometry", "odometry"), "/robot/odometry")
        publishers = self._wheels, *self._figures.values()
        self._expect(lambda: all(each.has_connections() for each in publishers), "the robot")

        def delivering() -> bool:
            self._advance()
            time.sleep(0.3)  # Gazebo loads its renderer meanwhile.
            return None not in self._latest.values()

        self._expect(delivering, "the sensors")
        self.step()

    def picture(self, topic: str) -> Picture:
        """The BGR picture that a camera took at the last step."""
        image = self._await(topic, PERIOD)
        pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        return np.ascontiguousarray(pixels[..., ::-1])

    def close(self) -> None:
        """Take no more messages."""
        for topic in self._latest:
            self._node.unsubscribe(topic)
        self._stepper.kill()
        self._stepper.communicate()

    def move(self, figure: Figure, rows: Floats) -> float:
        message = self._trajectory(joint_names=JOINTS)
        for index, row in enumerate(rows.tolist()):
            sec, nsec = divmod(round(index * STEP * 1e9), 10**9)
            message.points.add(positions=row, time_from_start={"sec": sec, "nsec": nsec})
        self._figures[figure.name].publish(message)
        return self._note_move(figure, rows)

    def wait(self, duration: float, until: Callable[[], object] = lambda: False) -> bool:
        for _ in range(math.ceil(duration / PERIOD - 1e-6)):
            if until():
                return True
            self.step()
        return bool(until())

    def step(self) -> None:
        """Advance by one picture, and send the controller's answer to it."""
        self._advance()
        picture, odometry = (
            self.picture("/robot/camera"),
            self._await("/robot/odometry", PERIOD / 2),
        )
        pose, twist = odometry.pose, odometry.twist
        heading = math.remainder(2 * math.atan2(pose.orientation.z, pose.orientation.w), math.tau)
        place = complex(pose.position.x, pose.position.y)
        self.track.append(Odometry(self._time, place, heading, twist.linear.x, twist.angular.z))
        velocity = ZERO
        if self.controller:
            scan = self._await("/robot/scan", 2 * PERIOD)
            bearings = scan.angle_min + scan.angle_step * np.arange(scan.count)
            seen = Scan(_SCANNER, bearings, np.array(scan.ranges), scan.range_min, scan.range_max)
            self.controller.driver.health.note_scan(_stamp(scan), seen)
            velocity = self.controller.step(picture, self._time)
        velocity = velocity if self.joystick is None else self.joystick
        command = self._twist(linear={"x": velocity.linear}, angular={"z": velocity.angular})
        self._wheels.publish(command)
        self.on_picture(self._time, picture)

    def _advance(self) -> None:
        print(round(PERIOD / STEP), file=self._stepper.stdin, flush=True)
        self._time = round(self._time + PERIOD, 6)

    def _subscribe(self, message_type: Any, topic: str) -> None:
        self._latest[topic] = None
        self._node.subscribe(message_type, topic, lambda m: self._latest.__setitem__(topic, m))

    def _await(self, topic: str, period: float) -> Any:
        """The last message that a sensor with this period owes by now."""

        def has_come() -> bool:
            message = self._latest[topic]
            return message is not None and _stamp(message) > self._time - period + STEP / 2

        self._expect(has_come, topic)
        return self._latest[topic]

    def _expect(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            self._check()
            if self._stepper.poll() is not None:
                raise SetupError("Gazebo did not take a step")
            if time.monotonic() > deadline:
                raise SetupError(f"waited {_PATIENCE:g} s in vain for {what} in Gazebo")
            time.sleep(0.002)
