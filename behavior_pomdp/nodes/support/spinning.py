"""Running nodes on rclpy's executor, with timers that a frozen /clock cannot stop."""

import gc
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.timer import Timer

# Nodes look at the graph this often, s: eagerly at first, so that they find each other soon.
_EAGER_POLL, _EAGER_TIME, _POLL = 0.04, 2.0, 0.25


class PolledNode(Node):
    """A node that follows the graph, or has work to finish."""

    def poll(self) -> None:
        """Called a few times a second."""

    def close(self) -> None:
        """Called once before the node is destroyed, also after an error."""


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """A timer on the steady clock. `period` is in seconds."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def restart(timer: Timer, period: float) -> None:
    """Have `timer` fire `period` seconds from now, and as often from then on."""
    timer.timer_period_ns = max(period, 1e-3) * 1e9
    timer.reset()


def spin(
    nodes: Sequence[Node], ending: threading.Event, check: Callable[[], None] = lambda: None
) -> None:
    """Work until `ending` is set or an error comes. `check` precedes each round of polls."""
    polled = [node for node in nodes if isinstance(node, PolledNode)]
    eager_until = time.monotonic() + _EAGER_TIME

    def poll() -> None:
        check()
        for node in polled:
            node.poll()
        if time.monotonic() > eager_until:
            restart(timer, _POLL)

    # This also ends each wait in time for Python to handle a signal.
    timer = steady_timer(nodes[0], _EAGER_POLL, poll)
    executor = SingleThreadedExecutor()
    # A full collection of all that numba has loaded would hold up a picture, or a stop.
    gc.freeze()
    with ExitStack() as closing:
        for each in reversed(polled):
            closing.callback(each.close)
        for node in nodes:
            executor.add_node(node)
        while not ending.is_set():
            executor.spin_once()
