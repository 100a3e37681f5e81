"""Ctrl-C and its kin, held back until a sitting is between two steps.

Raised at once, a KeyboardInterrupt could cut a take in two, and numba turns one that meets a
kernel's return into a SystemError.
"""

import signal
from contextlib import ExitStack


class Interrupts(ExitStack):
    """A signal waits for `check`. A second one does not, in case the sitting is stuck."""

    def __init__(self) -> None:
        super().__init__()
        self._pending = False

    def __enter__(self) -> "Interrupts":
        # A script's background job inherits an ignored SIGINT. Only nohup's wish is kept.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                self.callback(signal.signal, number, signal.signal(number, self._note))
        return self

    def check(self) -> None:
        """Raise KeyboardInterrupt, once, if a signal has come."""
        if self._pending:
            self._pending = False
            raise KeyboardInterrupt

    def _note(self, *_: object) -> None:
        self.check()
        self._pending = True
