"""The single thread that runs a process's nodes.

rclpy's executor wakes twice for each message and rebuilds its bookkeeping each time, which costs
more than recognising a picture does. This loop waits on the same wait set, through calls that
have been the same since Humble, and times everything on the steady clock.
"""

import gc
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.utilities import get_default_context

# Python handles a signal only once the wait returns, s.
_LONGEST_WAIT = 0.25
# Nodes look at the graph this often, s: eagerly at first, so that they find each other soon.
_EAGER_POLL, _EAGER_TIME, _POLL = 0.04, 2.0, 0.25


@dataclass
class Alarm:
    """A call to be made once the steady clock reaches `due`. The callback may set it again."""

    callback: Callable[[], None]
    due: float = float("inf")


class Loop:
    """Runs the subscriptions and services of `nodes`, and alarms. It ignores rclpy's timers."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        """Each has `poll`, called a few times a second, and `close`, called once at the end."""
        self._context = get_default_context()
        self._alarms: list[Alarm] = []
        self._calls: deque[Callable[[], None]] = deque()
        self._wake = GuardCondition(None, None, self._context)
        self._stopped = False
        self._wait_sets: dict[tuple[int, int], Any] = {}

    def alarm(self, callback: Callable[[], None]) -> Alarm:
        """A new alarm, not yet set."""
        self._alarms.append(Alarm(callback))
        return self._alarms[-1]

    def call_soon(self, callback: Callable[[], None]) -> None:
        """Have the loop make a call. This is for other threads."""
        self._calls.append(callback)
        self._wake.trigger()

    def stop(self) -> None:
        """Make `run` return. This is safe in a signal handler and in another thread."""
        self._stopped = True

    def run(self, check: Callable[[], None] = lambda: None) -> None:
        """Work until `stop` or an error. `check` is called before each round of polls."""
        eager_until = time.monotonic() + _EAGER_TIME

        def poll() -> None:
            check()
            for node in self.nodes:
                node.poll()
            now = time.monotonic()
            polling.due = now + (_EAGER_POLL if now < eager_until else _POLL)

        polling = self.alarm(poll)
        polling.due = 0.0
        # A full collection of all that numba has loaded would hold up a picture, or a stop.
        gc.freeze()
        with ExitStack() as closing:
            for node in reversed(self.nodes):
                closing.callback(node.close)
            while not self._stopped:
                self._turn()

    def _turn(self) -> None:
        """Messages come before alarms, so that a late wake-up is no silence."""
        due = min(alarm.due for alarm in self._alarms)
        self._receive(min(max(due - time.monotonic(), 0.0), _LONGEST_WAIT))
        while self._calls:
            self._calls.popleft()()
        for alarm in self._alarms:
            if alarm.due <= time.monotonic():
                alarm.due = float("inf")
                alarm.callback()

    def _receive(self, timeout: float) -> None:
        everything = [each for node in self.nodes for each in node.subscriptions]
        # A simulator may publish its clock a thousand times a second. Read it only when awake.
        clocks = [each for each in everything if each.topic == "/clock"]
        subscriptions = [each for each in everything if each.topic != "/clock"]
        services = [each for node in self.nodes for each in node.services]

        wait_set = self._wait_set(len(subscriptions), len(services))
        wait_set.add_guard_condition(self._wake.handle)
        for subscription in subscriptions:
            wait_set.add_subscription(subscription.handle)
        for service in services:
            wait_set.add_service(service.handle)
        wait_set.wait(int(timeout * 1e9))

        ready = wait_set.get_ready_entities("subscription")
        for subscription in clocks + [
            each for each in subscriptions if each.handle.pointer in ready
        ]:
            self._deliver(subscription)
        if ready := wait_set.get_ready_entities("service"):
            for service in services:
                if service.handle.pointer in ready:
                    _serve(service)

    def _wait_set(self, subscriptions: int, services: int) -> Any:
        size = (subscriptions, services)
        if size not in self._wait_sets:
            self._wait_sets[size] = rclpy_implementation.WaitSet(
                subscriptions, 1, 0, 0, services, 0, self._context.handle
            )
        self._wait_sets[size].clear_entities()
        return self._wait_sets[size]

    def _deliver(self, subscription: Any) -> None:
        # An earlier callback of this round may have destroyed it.
        if any(subscription in node.subscriptions for node in self.nodes):
            taken = subscription.handle.take_message(subscription.msg_type, False)
            if taken is not None:
                subscription.callback(taken[0])


def _serve(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request) or (None, None)
    if header is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), header)
