"""What the running system costs, beside a node that only receives, and how soon it stops.

The operator is generated. Run this on a quiet machine: half of the figures are wall-clock times.
"""

import signal
import sys
import time
from bisect import bisect_right
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from behavior_pomdp.msg import Gesture

from behavior_pomdp.arrays import Picture
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.sim.training_bag import write_training_bag
from behavior_pomdp.storage.models import save_model
from behavior_pomdp.training import train
from benchmarks.rows import Row, show
from support.faults import ENDLESS, FAULTS, Scene
from support.rig import Process, Rig

_SIZE, _RATE = (640, 480), 30.0
_COST_TIME, _IDLE_TIME, _DECISIONS = 15.0, 5.0, 100
_STOP_TARGET, _STARTS = 0.5, 5

_RECEIVER = """
import rclpy
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("receiver")
node.create_subscription(Image, "image_raw", lambda message: None, 1)
rclpy.spin(node)
"""


def measure() -> list[Row]:
    with TemporaryDirectory() as folder:
        bag, model = Path(folder) / "takes.bag", Path(folder) / "model.npz"
        write_training_bag(bag)
        save_model(train([bag]), model)
        film = _film()
        return [*_cost(model, film), *_starting(model), _latency(model, film), *_stopping(model)]


def _film() -> list[Picture]:
    """Gestures with pauses between, drawn beforehand so that drawing does not load the machine."""
    operator = GeneratedOperator(seed=7, size=_SIZE, fps=_RATE)
    return [
        picture
        for action in ("left", "forward", "right", "backward")
        for part in (operator.idle(0.5), operator.take(action))
        for _, picture in part
    ]


def _looped(film: list[Picture], seconds: float) -> Iterator[tuple[float, Picture]]:
    pictures = islice(cycle(film), round(seconds * _RATE))
    return ((number / _RATE, picture) for number, picture in enumerate(pictures))


def _cpu_seconds(process: Process) -> float:
    """Over every thread of the process and its children."""
    threads = [t for pid in process.family() for t in Path(f"/proc/{pid}/task").iterdir()]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def _megabytes(process: Process) -> float:
    """Resident memory, with shared pages counted once for each process."""
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in process.family())
    return pages * 4096 / 1e6


def _share_of_a_core(process: Process, seconds: float) -> float:
    used, started = _cpu_seconds(process), time.monotonic()
    time.sleep(seconds)
    return (_cpu_seconds(process) - used) / (time.monotonic() - started)


def _share_with_pictures(rig: Rig, process: Process, film: list[Picture]) -> float:
    camera = rig.camera()
    rig.wait(camera.publisher.get_subscription_count, "a subscriber")
    camera.stream(_looped(film, 2 * _COST_TIME))
    time.sleep(2)
    return _share_of_a_core(process, _COST_TIME)


def _cost(model: Path, film: list[Picture]) -> Iterator[Row]:
    with Rig() as rig:
        peer = _share_with_pictures(rig, rig.start([sys.executable, "-c", _RECEIVER]), film)
    with Rig() as rig:  # This start compiles, if need be.
        rig.run("--model", model)
        rig.wait(lambda: rig.node.count_subscribers("image_raw"), "the nodes")
    for options in ((), ("--separate",)):
        with Rig() as rig:
            rig.base()
            system = rig.run("--model", model, *options)
            rig.wait(lambda: rig.node.count_subscribers("image_raw"), "the nodes")
            time.sleep(2)
            idle = _share_of_a_core(system, _IDLE_TIME)
            busy, memory = _share_with_pictures(rig, system, film), _megabytes(system)
        if options:
            yield Row(
                "`run --separate`, 640×480 at 30 Hz", f"{busy:.1%} of a core, {memory:.0f} MB"
            )
            continue
        allowed = 1.5 * peer + 0.05
        yield Row(
            "`run` with its watchdog, 640×480 at 30 Hz",
            f"{busy:.1%} of a core",
            f"{peer:.1%} for an rclpy node that only receives",
            f"1.5 × that + 5% = {allowed:.1%}",
            busy <= allowed,
        )
        yield Row("its memory", f"{memory:.0f} MB", target="400 MB", met=memory < 400)
        yield Row("with no pictures", f"{idle:.1%} of a core", target="2%", met=idle < 0.02)


def _starting(model: Path) -> Iterator[Row]:
    """From starting `run`, once compiled, until a camera that was there before is subscribed to."""
    for eager, camera in ((True, "announces itself every 0.1 s"), (False, "has DDS's defaults")):
        times = []
        for _ in range(_STARTS):
            with Rig(eager=eager) as rig:
                rig.base()
                time.sleep(1)
                started = time.monotonic()
                rig.run("--model", model)
                rig.wait(lambda: rig.node.count_subscribers("image_raw"), "the nodes")
                times.append(time.monotonic() - started)
        ours = f"median {np.median(times):.2f} s, at most {max(times):.2f} s in {_STARTS} starts"
        yield Row(f"ready to drive, if the camera {camera}", ours, "", "2 s", max(times) < 2)


def _latency(model: Path, film: list[Picture]) -> Row:
    """From before the deciding picture is published until its command is received.

    That holds two trips through DDS, so it is more than the time from receiving to sending.
    The pictures come at three times their pace, to gather decisions sooner.
    """
    with Rig() as rig:
        base, camera = rig.base(), rig.camera()
        gestures = rig.record(Gesture, "gesture")
        # Each motion is over before the next gesture, so its first command is the first non-zero.
        brief = ("-p", "motion_time:=0.01", "-p", "extension_time:=0.01")
        rig.run("--model", model, "--ros-args", *brief)
        rig.wait(camera.publisher.get_subscription_count, "the nodes")
        camera.speed = 3
        camera.stream(_looped(film, 3600))

        def obeyed() -> list[Gesture]:
            return [g for g in gestures if not (g.continued or g.refusal or g.action == "stop")]

        while len(obeyed()) < _DECISIONS:
            count = len(gestures)
            time.sleep(1)
            rig.wait(lambda count=count: len(gestures) > count, "a gesture")
        camera.close()
        moves = [when for when, v in zip(base.times, base.velocities(), strict=False) if any(v)]
        sent = [camera.sent[round((g.time - camera.offset) * _RATE)] for g in obeyed()]
    delays = [1000 * (moves[bisect_right(moves, when)] - when) for when in sent[:_DECISIONS]]
    median, worst = np.percentile(delays, [50, 99])
    return Row(
        f"deciding picture published to cmd_vel received, {_DECISIONS} decisions",
        f"median {median:.1f} ms, 99th percentile {worst:.1f} ms",
        target="10 ms",
        met=bool(worst < 10),
    )


def _stopping(model: Path) -> Iterator[Row]:
    def row(name: str, delay: float) -> Row:
        target = f"{_STOP_TARGET} s"
        return Row(f"stop after: {name}", f"{delay:.2f} s", "", target, delay <= _STOP_TARGET)

    with Rig() as rig:
        scene = Scene(rig)
        scene.start_nodes(model, *ENDLESS, "-p", "scan_topic:=scan")
        for fault in FAULTS:
            scene.drive()
            with fault.during(scene) as began:
                yield row(fault.name, scene.time_to_stop(began))
        for node in scene.nodes.values():
            node.terminate()
            node.wait()
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            scene.statuses.clear()
            system = rig.run("--model", model, "--ros-args", *ENDLESS)
            scene.drive()
            began = time.monotonic()
            system.send_signal(ending)
            yield row(f"{ending.name} to `run`", scene.time_to_stop(began))
            system.wait()


if __name__ == "__main__":
    show(measure())
