"""Nodes as child processes that end when their parent does, however it ends."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from types import TracebackType

from behavior_pomdp.errors import SetupError

_LIFELINE = "BEHAVIOR_POMDP_LIFELINE"
# Long enough for the watchdog's last zeros, s.
_PATIENCE = 5.0


def node_command(kind: str) -> list[str]:
    """The command that runs one node in this interpreter."""
    return [sys.executable, "-m", f"behavior_pomdp.nodes.{kind}"]


def when_parent_ends(callback: Callable[[], None]) -> None:
    """In a child of `Children`, call back from a thread once the parent has let go or died."""

    def wait() -> None:
        os.read(0, 1)
        callback()

    if os.environ.pop(_LIFELINE, None):
        threading.Thread(target=wait, daemon=True).start()


class Children:
    """Each child reads a pipe that only this process can write to, and ends when it closes."""

    def __init__(self) -> None:
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, kind: str, words: Sequence[str]) -> None:
        """Start a node."""
        self._processes[kind] = subprocess.Popen(
            [*node_command(kind), *words],
            stdin=subprocess.PIPE,
            env={**os.environ, _LIFELINE: "1", "PYTHONSAFEPATH": "1"},
            # Whatever kills or suspends this process group must spare the watchdog.
            start_new_session=True,
        )

    def check(self) -> None:
        """Raise if a child has ended."""
        for kind, process in self._processes.items():
            if process.poll() is not None:
                raise SetupError(
                    f"{kind} ended with status {process.returncode}, so all nodes stop"
                )

    def __enter__(self) -> "Children":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        for process in self._processes.values():
            assert process.stdin is not None
            process.stdin.close()
        for process in self._processes.values():
            try:
                process.wait(_PATIENCE)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
