"""Single keys from the terminal, without waiting."""

import os
import re
import select
import termios
import tty
from contextlib import suppress

ENTER = "\n"
_SEQUENCES = re.compile(r"\x1b(\[[0-9;]*|O)?.?")


class Keyboard:
    """Standard input or, as under `ros2 launch`, the terminal that the process runs in."""

    def __init__(self) -> None:
        self._descriptor: int | None = None
        with suppress(OSError):
            descriptor = os.dup(0) if os.isatty(0) else os.open("/dev/tty", os.O_RDONLY)
            if _is_in_background(descriptor):
                os.close(descriptor)
            else:
                self._descriptor = descriptor

    @property
    def present(self) -> bool:
        """Whether anybody could press a key."""
        return self._descriptor is not None

    def read(self) -> str:
        """What has been typed. An arrow key is left out, or its letters would be commands."""
        with suppress(OSError):
            if self._descriptor is not None and select.select([self._descriptor], [], [], 0)[0]:
                text = os.read(self._descriptor, 1024).decode(errors="ignore")
                return _SEQUENCES.sub("", text).replace("\r", ENTER)
        return ""

    def __enter__(self) -> "Keyboard":
        if self._descriptor is not None:
            self._before = termios.tcgetattr(self._descriptor)
            tty.setcbreak(self._descriptor, termios.TCSANOW)
            # Ctrl-Z and Ctrl-S would freeze the process, perhaps with the robot under way.
            modes = termios.tcgetattr(self._descriptor)
            modes[tty.IFLAG] &= ~termios.IXON
            modes[tty.CC][termios.VSUSP] = b"\0"
            termios.tcsetattr(self._descriptor, termios.TCSANOW, modes)
        return self

    def __exit__(self, *_: object) -> None:
        if self._descriptor is not None:
            with suppress(termios.error):  # The terminal may have hung up.
                termios.tcsetattr(self._descriptor, termios.TCSAFLUSH, self._before)
            os.close(self._descriptor)


def _is_in_background(descriptor: int) -> bool:
    """The kernel suspends a background job that touches its terminal."""
    with suppress(OSError):
        return os.tcgetpgrp(descriptor) != os.getpgrp()
    return False
