"""Running nodes: any of them in one process, or each in its own."""

import gc
import importlib
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from behavior_pomdp.errors import BehaviorError, InputError, SetupError
from behavior_pomdp.nodes.support.children import Children, when_parent_ends
from behavior_pomdp.nodes.support.parameters import NODES, Parameters, driving_settings
from behavior_pomdp.nodes.support.transport import prepare_transport

_CHILD_CHECK = 0.25
_SLOW_START = 4.0
_RARE_COLLECTIONS = 100_000
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Host:
    """What the nodes of one process share."""

    def __init__(self, parameters: Parameters, kinds: Sequence[str]) -> None:
        self.parameters = parameters
        self.kinds = kinds
        self.listeners: dict[str, Callable[[Any, str], None]] = {}
        """By topic, the stages here that take their input directly and not through DDS."""

    def follows(self, kind: str) -> bool:
        """Whether the stage after `kind` runs in this process."""
        return NODES[NODES.index(kind) + 1] in self.kinds


def require_ros() -> None:
    """Raise unless rclpy and our messages are there."""
    try:
        importlib.import_module("rclpy")
        importlib.import_module("behavior_pomdp.msg")
    except ImportError as error:
        raise SetupError(
            f"ROS 2 is not set up ({error}): source your workspace, or install the `ros` extra"
        ) from error


def has_ros() -> bool:
    """Whether `require_ros` passes."""
    with suppress(SetupError):
        require_ros()
        return True
    return False


@contextmanager
def ros_running(words: Sequence[str]) -> Iterator[None]:
    """Initialise rclpy with these arguments, and leave signals to the caller."""
    require_ros()
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    prepare_transport()
    _ensure_ros_can_log()
    try:
        # rclpy's own handlers shut DDS down at once, before a last zero can be sent.
        rclpy.init(args=list(words), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(re.split(r", at /|\. Error: ", str(error))[0].split())
        raise InputError(f"ROS cannot start with these arguments: {cause}") from error
    try:
        yield
    finally:
        rclpy.shutdown()


def run_together(kinds: Sequence[str], words: Sequence[str]) -> None:
    """Run these nodes until a signal comes. Beside other nodes, the watchdog is a child."""
    parameters = Parameters(words)
    here = [kind for kind in NODES if kind in kinds and kind != "watchdog"] or ["watchdog"]
    with ros_running(parameters.other_arguments), Children() as children, ExitStack() as nodes:
        from behavior_pomdp.nodes.support.spinning import spin

        host, ending, running = Host(parameters, here), threading.Event(), []
        when_parent_ends(ending.set)
        with _starting():
            # Downstream first: one round of polls then connects the whole chain.
            for kind in reversed(here):
                module = importlib.import_module(f"behavior_pomdp.nodes.{kind}")
                node = getattr(module, kind.title().replace("_", ""))(host)
                nodes.callback(node.destroy_node)
                running.append(node)
                # Not sooner: beside an executor that is refused, it would stop the other's robot.
                if kind == here[-1] != "watchdog" and "watchdog" in kinds:
                    children.start("watchdog", words)
        on_ending_signal(ending.set)
        spin(running, ending, children.check)


def run_apart(kinds: Sequence[str], words: Sequence[str]) -> None:
    """Run each node in a process of its own, until a signal comes or one of them ends."""
    require_ros()
    from behavior_pomdp.nodes.support.base import HostedNode, open_model
    from behavior_pomdp.nodes.support.claim import Claim

    # Check here what every child would otherwise complain of.
    parameters = Parameters(words)
    driving_settings(parameters.of("policy_executor"))
    if list(kinds) != ["watchdog"]:
        open_model(parameters.of(kinds[0])["model"])
    ending = threading.Event()
    with ros_running(parameters.other_arguments), Children() as children:
        if "policy_executor" in kinds:
            probe = HostedNode("policy_executor", Host(parameters, ()))
            Claim(probe).release()
            probe.destroy_node()
        on_ending_signal(ending.set)
        for kind in kinds:
            children.start(kind, words)
        while not ending.is_set():
            children.check()
            time.sleep(_CHILD_CHECK)


def run_executable(kind: str) -> int:
    """The `main` of one node."""
    words = sys.argv[1:]
    if words[:1] not in ([], ["--ros-args"]):
        print(f"usage: {kind} --ros-args -p model:=FILE [--params-file FILE] [-r FROM:=TO] ...")
        return 0 if words[0] in ("-h", "--help") else 2
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        run_together([kind], words)
    except BehaviorError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


def on_ending_signal(callback: Callable[[], None]) -> None:
    """Call back on SIGINT, SIGTERM and SIGHUP, in place of ending at once."""
    for number in _ENDING_SIGNALS:
        # Under nohup a hang-up is ignored, and must stay so.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: callback())


@contextmanager
def _starting() -> Iterator[None]:
    """Explain a long wait, and seldom look for garbage among imports, which leave little."""
    message = "Still starting. The first start on a machine has to compile the recognizer."
    notice = threading.Timer(_SLOW_START, print, [message], {"file": sys.stderr})
    notice.start()
    usual = gc.get_threshold()
    gc.set_threshold(_RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*usual)
        notice.cancel()


def _ensure_ros_can_log() -> None:
    """ROS refuses to start if it cannot write its log, by default in ~/.ros/log.

    Without a writable home, have it log to the temporary folder, unless the user chose another.
    """
    if os.environ.get("ROS_LOG_DIR") or os.environ.get("ROS_HOME"):
        return
    logs = Path(os.environ.get("HOME") or os.devnull, ".ros", "log")
    nearest = next(path for path in (logs, *logs.parents) if os.access(path, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        os.environ["ROS_LOG_DIR"] = os.environ.get("TMPDIR") or "/tmp"
