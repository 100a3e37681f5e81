"""Programs that end when this process does, even if it is killed.

Gazebo and ros_gz_bridge are not ours, so they cannot watch a pipe as `nodes.children` has our
nodes do. The kernel signals them instead.
"""

import ctypes
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from behavior_pomdp.errors import SetupError

_PR_SET_PDEATHSIG = 1
_PATIENCE = 10.0


class Program:
    """A running program, whose output goes to `log`. `ending` is the signal that stops it."""

    def __init__(
        self,
        command: Sequence[str],
        log: Path,
        variables: Mapping[str, str] | None = None,
        ending: signal.Signals = signal.SIGKILL,
        lasts: bool = True,
    ) -> None:
        self._log, self._ending, self._lasts, self._stopped = log, ending, lasts, False
        prctl = ctypes.CDLL(None).prctl

        def tie_to_parent() -> None:
            # Its own group keeps Ctrl-C from it, so that everything is stopped in order.
            os.setpgid(0, 0)
            prctl(_PR_SET_PDEATHSIG, int(ending))

        with log.open("ab") as output:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, **(variables or {})},
                preexec_fn=tie_to_parent,
            )

    @property
    def running(self) -> bool:
        """False once it has ended."""
        return self._process.poll() is None

    def check(self) -> None:
        """Raise if it has failed, or has ended unasked though it should last."""
        if not (self._stopped or self.running) and (self._lasts or self._process.returncode):
            last = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise SetupError(
                f"{self._log.stem} ended with status {self._process.returncode} "
                f"({last.removeprefix('error: ') or 'no message'}): see {self._log}"
            )

    def stop(self, ending: signal.Signals | None = None) -> None:
        """End it, with whatever it has started in its group, and wait for that."""
        self._stopped = True
        for number in (ending or self._ending, signal.SIGKILL):
            if self.running:
                os.killpg(self._process.pid, number)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_PATIENCE)
