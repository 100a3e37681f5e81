"""One run of the simulation: Gazebo, its bridges and the driving nodes, apart from any robot."""

import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from behavior_pomdp.errors import OutputError, SetupError
from behavior_pomdp.nodes.support.host import ros_running
from behavior_pomdp.nodes.support.isolation import isolate_this_process
from behavior_pomdp.nodes.support.parameters import Parameters
from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.gazebo import installation
from behavior_pomdp.sim.gazebo.figure import STEP
from behavior_pomdp.sim.gazebo.processes import Program
from behavior_pomdp.sim.gazebo.scenes import record_takes

_DURATIONS = (
    "motion_time",
    "extension_time",
    "picture_timeout",
    "watchdog_timeout",
    "scan_timeout",
)
_COMMAND = (sys.executable, "-m", "behavior_pomdp")
_RATES = ("max_linear_acceleration", "max_angular_acceleration")
_HEADROOM = 0.8
"""Share of the simulation's top speed that it keeps to, which leaves time for the nodes."""
_IDLE = 0.2
"""Times real time while training has the CPU."""
_FLAT_OUT = 3.0
"""Times real time. Any faster, a script's own delays would show in the figures' timing."""


def camera_topic(camera: str) -> str:
    """The pictures of the camera "robot", "fixed" or "overview"."""
    return f"{camera}_camera/image_raw"


@contextmanager
def simulation(folder: Path) -> Iterator["Simulation"]:
    """Run the room in an unused ROS domain on this host. Every program logs to `folder`."""
    server, bridge = installation.server_command(), installation.bridge_command()
    isolate_this_process(folder / "logs")
    try:
        (folder / "logs").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write to {folder}: {error.strerror}") from error
    with ros_running([]), ExitStack() as cleanup:
        yield Simulation(folder / "logs", cleanup, server, bridge)


class Simulation:
    """The running programs. `director` moves the figures and watches the robot."""

    def __init__(
        self, logs: Path, cleanup: ExitStack, server: Sequence[str], bridge: Sequence[str]
    ) -> None:
        from behavior_pomdp.nodes.sim_director import Director

        self._logs, self._cleanup, self._bridge = logs, cleanup, bridge
        self._programs: list[Program] = []
        self.pace = 1.0
        """Simulated seconds in a real one."""
        self.director = Director(self._check)
        cleanup.callback(self.director.destroy_node)
        self.start("gazebo", server)
        self._start_bridge("gazebo_bridge")
        self.connect_cameras()
        self.director.connect()

    def start(
        self,
        name: str,
        command: Sequence[str],
        ending: signal.Signals = signal.SIGKILL,
        lasts: bool = True,
    ) -> Program:
        """Start a program, which ends with the simulation. If it `lasts`, then no sooner."""
        variables = installation.gazebo_environment()
        program = Program(command, self._logs / f"{name}.log", variables, ending, lasts)
        self._programs.append(program)
        self._cleanup.callback(program.stop)
        return program

    def connect_cameras(self) -> None:
        """Start the bridge that carries the pictures."""
        self.cameras = self._start_bridge("gazebo_cameras")

    def teach(
        self,
        folder: Path,
        camera: str,
        random: np.random.Generator,
        progress: Callable[[list[str]], Iterable[str]] = iter,
    ) -> Path:
        """Record takes.bag as fast as the machine can, train model.npz on it, and return that."""
        bag, model = folder / "takes.bag", folder / "model.npz"
        self._set_pace(_FLAT_OUT)
        record_takes(self.director, bag, camera_topic(camera), random, progress)
        self._set_pace(_IDLE)
        # In a process of its own, so that this one goes on taking its messages.
        training = self.start(
            "train", [*_COMMAND, "train", str(bag), "-o", str(model)], lasts=False
        )
        self.director.wait_really(math.inf, lambda: not training.running)
        training.check()
        return model

    def settle_pace(self, cameras: Sequence[str]) -> None:
        """Run in real time, or as much slower as it takes to render these cameras steadily."""
        self._set_pace(_FLAT_OUT)
        director, seen = self.director, set[str]()
        director.start_scanner()  # The executor will use it, so its cost counts.

        def note(topic: str, *_: object) -> None:
            seen.add(topic)

        with ExitStack() as watched:
            for topic in map(camera_topic, cameras):
                watched.enter_context(director.watching(topic, partial(note, topic)))
            director.expect(lambda: len(seen) == len(cameras), "pictures from Gazebo")
            director.wait(0.5)
            simulated, real = director.now, time.monotonic()
            director.wait(2.0)
            top_speed = (director.now - simulated) / (time.monotonic() - real)
        self._set_pace(min(_HEADROOM * top_speed, 1.0))

    @contextmanager
    def driving(
        self,
        model: Path,
        camera: str = "robot",
        options: Sequence[str] = (),
        configs: Sequence[Path] = (),
        values: Mapping[str, object] | None = None,
    ) -> Iterator[Program]:
        """Run `behavior-pomdp run` with these further options, from when it would obey.

        The executor times motions on the real clock. Its times are stretched to the pace, so that
        a gesture moves the robot equally far on every machine.
        """
        words = (
            ["--ros-args", "-r", f"image_raw:={camera_topic(camera)}"] if camera else ["--ros-args"]
        )
        for path in (share_path("config/gazebo.yaml"), *configs):
            words += ["--params-file", str(path)]
        words += _rules(values or {})
        given = Parameters(words).of("policy_executor")
        words += _rules({name: given[name] / self.pace for name in _DURATIONS})
        words += _rules({name: given[name] * self.pace for name in _RATES})
        run = [*_COMMAND, "run", f"--model={model}", *options]
        self.director.statuses.clear()
        nodes = self.start("nodes", [*run, *words], signal.SIGTERM)
        try:
            self.director.expect(
                lambda: any(status.state != status.BLOCKED for status in self.director.statuses),
                "the driving nodes",
            )
            yield nodes
        finally:
            nodes.stop()

    def control(self, request: str) -> None:
        """Do as the buttons in Gazebo's window do: "pause: true", or "reset: {all: true}"."""
        self._call("control", "WorldControl", request)

    def _start_bridge(self, name: str) -> Program:
        rules = _rules({"config_file": share_path(f"config/{name}.yaml")})
        return self.start(name, [*self._bridge, "--ros-args", "-r", f"__node:={name}", *rules])

    def _set_pace(self, pace: float) -> None:
        self._call("set_physics", "Physics", f"max_step_size: {STEP}, real_time_factor: {pace}")
        self.pace = pace

    def _call(self, service: str, kind: str, request: str) -> None:
        command = [installation.gz_program(), "service", "-s", f"/world/room/{service}"]
        command += ["--reqtype", f"gz.msgs.{kind}", "--reptype", "gz.msgs.Boolean"]
        command += ["--timeout", "60000", "--req", request]
        environment = {**os.environ, **installation.gazebo_environment()}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as call:
            self.director.expect(lambda: call.poll() is not None, f"Gazebo's {service}")
            answer = call.communicate()[0].strip()
        if "data: true" not in answer:
            raise SetupError(f"Gazebo refused `{request}`: {answer or 'it gave no reason'}")

    def _check(self) -> None:
        for program in self._programs:
            program.check()


def _rules(values: Mapping[str, object]) -> list[str]:
    return [word for name, value in values.items() for word in ("-p", f"{name}:={value}")]
