"""Real nodes as real processes, with a fake camera and a mock base, for tests and benchmarks.

    with Rig() as rig:
        base, camera = rig.base(), rig.camera()
        rig.run("--model", model)
        camera.show(operator.take("left"))
        rig.wait(lambda: base.moving, "a turn")

A rig has a ROS domain to itself, on this host only, and ends every process that it started.

DDS loses what is published before the publisher has found the subscriber. A process learns of the
rig's subscriptions in the order in which they were made. So record rare events first and a regular
topic, such as `status`, last: once that comes, nothing more from the same process is lost.
"""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from unittest.mock import patch

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.executors import SingleThreadedExecutor

from behavior_pomdp.nodes.support.children import node_command
from behavior_pomdp.nodes.support.isolation import isolated_environment
from support.fake_camera import FakeCamera

Found = TypeVar("Found")
PATIENCE = 120.0
"""Seconds to await a condition. A first start compiles, on what may be a busy machine."""
_FIRST_ANSWER = 10.0
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


class Process(subprocess.Popen[bytes]):
    """A child whose output goes to a file."""

    def __init__(self, command: Sequence[object], environment: dict[str, str], log: Path) -> None:
        self._log = log
        with log.open("wb") as file:
            words = [str(word) for word in command]
            super().__init__(
                words, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )

    @property
    def output(self) -> str:
        """What it and its children have printed so far."""
        return self._log.read_text()

    def family(self) -> list[int]:
        """Its process id, and then those of its children."""
        children = Path(f"/proc/{self.pid}/task").glob("*/children")
        return [self.pid, *(int(pid) for each in children for pid in each.read_text().split())]


def is_running(pid: int) -> bool:
    """Whether a process exists and has not ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Recording(list[Any]):
    """The messages of a topic, and in `times` when each came, on the steady clock."""

    def __init__(self) -> None:
        super().__init__()
        self.times: list[float] = []
        self.subscription: Any = None
        self._grown = threading.Condition()

    def add(self, message: Any) -> None:
        with self._grown:
            self.times.append(time.monotonic())
            self.append(message)
            self._grown.notify_all()

    def wait(self, condition: Callable[[], object], patience: float) -> bool:
        """Whether messages make `condition` true within `patience` seconds."""
        with self._grown:
            return bool(self._grown.wait_for(condition, patience))

    def has_reached(self, stamp: float) -> bool:
        """Whether a stage's last output is for the picture with this stamp."""
        return bool(self) and abs(self[-1].time - stamp) < 1e-6


class MockBase(Recording):
    """A base that holds its last command for ever, as many do."""

    def velocities(self, since: int = 0) -> list[tuple[float, float]]:
        """Each command as (linear.x, angular.z)."""
        twists = [getattr(message, "twist", message) for message in self[since:]]
        return [(twist.linear.x, twist.angular.z) for twist in twists]

    @property
    def moving(self) -> bool:
        return any(map(any, self.velocities(-1)))


class Rig:
    """One node of the caller's, spun by a thread, and the processes around it."""

    def __init__(self, environment: dict[str, str] | None = None, eager: bool = True) -> None:
        """Unless it is `eager`, the rig announces itself as seldom as any ROS program."""
        self._scratch = TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.environment = {
            **(environment or isolated_environment()),
            "ROS_HOME": str(self.folder),
            "ROS_LOG_DIR": str(self.folder),
        }
        # The default range is safe only where nothing can leave, as under .ci/loopback.
        alone = [name for _, name in socket.if_nameindex()] == ["lo"]
        if alone and os.environ.get(_RANGE) == "SUBNET":
            self.environment.pop(_RANGE, None)
        self._processes: list[Process] = []
        self._cameras: list[FakeCamera] = []
        self._clients: dict[str, Any] = {}
        self._context = rclpy.Context()
        profile = {"FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_suffix(".xml"))}
        with patch.dict(os.environ, {**self.environment, **(profile if eager else {})}, clear=True):
            self._context.init(args=[], initialize_logging=False)
            self.node = rclpy.create_node(
                "rig", context=self._context, enable_rosout=False, start_parameter_services=False
            )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def start(self, command: Sequence[object], **variables: str) -> Process:
        """Start any command in this rig's domain."""
        log = self.folder / f"process_{len(self._processes)}.txt"
        self._processes.append(Process(command, {**self.environment, **variables}, log))
        return self._processes[-1]

    def command(self, *words: object, **variables: str) -> Process:
        """Start `behavior-pomdp WORDS`."""
        return self.start([sys.executable, "-m", "behavior_pomdp", *words], **variables)

    def doctor(self, *words: object, **variables: str) -> dict[str, str]:
        """Run `behavior-pomdp doctor WORDS`. Returns the text of each fault, by its check."""
        doctor = self.command("doctor", "--json", *words, **variables)
        status = doctor.wait(PATIENCE)
        rows = [json.loads(line) for line in doctor.output.splitlines() if line.startswith("{")]
        faults = {row["check"]: f"{row['found']}; {row['remedy']}" for row in rows if not row["ok"]}
        assert status == bool(faults) and " ms " in rows[-1]["found"], doctor.output
        return faults

    def run(self, *words: object, **variables: str) -> Process:
        """Start `behavior-pomdp run WORDS`."""
        return self.command("run", *words, **variables)

    def start_node(self, kind: str, *ros_arguments: object) -> Process:
        """Start one node's executable."""
        return self.start([*node_command(kind), "--ros-args", *ros_arguments])

    def record(self, message_type: Any, topic: str, qos: Any = 1000, into: Any = None) -> Any:
        """A growing Recording of a topic."""
        recording = Recording() if into is None else into
        recording.subscription = self.node.create_subscription(
            message_type, topic, recording.add, qos
        )
        return recording

    def base(self, topic: str = "cmd_vel", stamped: bool = False, qos: Any = 1000) -> MockBase:
        """A mock base."""
        base: MockBase = self.record(TwistStamped if stamped else Twist, topic, qos, MockBase())
        return base

    def camera(self, topic: str = "image_raw", **options: Any) -> FakeCamera:
        """A fake camera; see FakeCamera for the options."""
        self._cameras.append(FakeCamera(self, topic, **options))
        return self._cameras[-1]

    def publisher(self, message_type: Any, topic: str, qos: Any = 10) -> Any:
        """A publisher that somebody already hears."""
        publisher = self.node.create_publisher(message_type, topic, qos)
        self.wait(publisher.get_subscription_count, f"a subscriber to {topic}")
        return publisher

    def call(self, service_type: Any, name: str, **request: Any) -> Any:
        """Call a service and return its response."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        client = self._clients[name]
        self.wait(client.service_is_ready, f"the service {name}")
        # A server that has not yet found the client does the work, but its answer is lost.
        with suppress(TimeoutError):
            future = client.call_async(service_type.Request(**request))
            return self.wait(future.result, f"an answer from {name}", _FIRST_ANSWER)
        future = client.call_async(service_type.Request(**request))
        return self.wait(future.result, f"an answer from {name}")

    def between_callbacks(self, work: Callable[[], object]) -> None:
        """Work in the spinning thread. rclpy is not safe against destruction from another."""
        self.wait(self._executor.create_task(work).done, "the rig's thread")

    def wait(self, condition: Callable[[], Found], what: str, patience: float = PATIENCE) -> Found:
        """The first true value of `condition`. A time-out shows what the processes printed."""
        deadline = time.monotonic() + patience
        while not (found := condition()):
            if time.monotonic() > deadline:
                outputs = "\n".join(process.output for process in self._processes)
                raise TimeoutError(f"waited {patience:g} s for {what}\n{outputs}")
            time.sleep(0.005)
        return found

    def close(self) -> None:
        """End everything. The children of `run` end with it."""
        for camera in self._cameras:
            camera.close()
        _end(self._processes)
        self._closing.set()
        self._executor.wake()
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
        self._scratch.cleanup()

    def __enter__(self) -> "Rig":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _spin(self) -> None:
        while not self._closing.is_set():
            self._executor.spin_once(timeout_sec=0.2)


def _end(processes: Iterable[Process]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
