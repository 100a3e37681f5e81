"""The `main` of a node that takes no part in driving, and so needs no `Host`."""

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.nodes.support.host import on_ending_signal, ros_running


def run_plain(make: Callable[[], Any], work: Callable[[Any], None] | None = None) -> int:
    """Make a node and spin it, or do `work` with it, until a signal comes."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ros_running(sys.argv[1:]):
            node = make()
            try:
                (work or _spin)(node)
            finally:
                node.destroy_node()
    except BehaviorError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        pass
    return 0


def _spin(node: Any) -> None:
    from behavior_pomdp.nodes.support.spinning import spin

    # An interrupt that is raised as a kernel returns comes out of numba as a SystemError.
    ending = threading.Event()
    on_ending_signal(ending.set)
    spin([node], ending)
