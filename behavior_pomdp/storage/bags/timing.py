"""When recorded messages were made, from their stamps and their receipts, in nanoseconds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from behavior_pomdp.arrays import Integers
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags.reader import NANOSECONDS, Message
from behavior_pomdp.storage.text import parse_number, read_text

OUT_OF_ORDER = NANOSECONDS
"""A stamp that is less far behind the last is a stray. Further behind, the clock was set back."""
_USUAL_DELAY = NANOSECONDS // 2
_LONGEST_DELAY = 30 * NANOSECONDS
"""A stamp that is further from its receipt is on another clock."""


class PictureClock:
    """Gives each picture of a stream its time: its stamp or, failing that, its receipt."""

    def __init__(self) -> None:
        self._stamp = self._time = self._stamp_minus_receipt = 0

    def time(self, message: Message) -> int | None:
        """None for a picture that is out of order, and is to be dropped.

        A zero or stuck stamp moves on from the last good one by receipt time.
        """
        stamp = message.stamp()
        if stamp not in (0, self._stamp):
            if 0 < self._time - stamp < OUT_OF_ORDER:
                return None
            self._stamp, self._stamp_minus_receipt = stamp, stamp - message.receipt
        self._time = message.receipt + self._stamp_minus_receipt
        return self._time


def picture_delays(times: Sequence[int], receipts: Sequence[int]) -> tuple[Integers, Integers]:
    """(n,) how much longer than the quickest each picture took to arrive, and (n,) how long the
    quickest took if the camera and the recorder share a clock, or 0 if they plainly do not."""
    lags = np.array(receipts, np.int64) - np.array(times, np.int64)
    extra, least = np.zeros_like(lags), np.zeros_like(lags)
    for run in np.split(np.arange(len(lags)), np.flatnonzero(np.diff(times) < 0) + 1):
        lag = lags[run]
        if len(lag) and np.abs(lag).max() <= _LONGEST_DELAY:
            extra[run], least[run] = lag - lag.min(), max(lag.min(), 0)
        else:
            # Another clock may drift, as a simulator's does. A delay is a lag that falls again.
            floor = np.maximum(np.minimum.accumulate(lag), np.minimum.accumulate(lag[::-1])[::-1])
            extra[run] = np.minimum(lag - floor, _LONGEST_DELAY)
    return extra, least


def stated_delay(bag: Path) -> int | None:
    """The quickest picture's delay, if the user has written it down for this bag."""
    if not (path := _delay_file(bag)).exists():
        return None
    seconds = parse_number(read_text(path, 100))
    if seconds is None or not 0 <= seconds * NANOSECONDS <= _LONGEST_DELAY:
        raise InputError(f"{path} must hold only a number of seconds from 0 to 30, such as 2.0")
    return round(seconds * NANOSECONDS)


def check_delay(bag: Path, least: int) -> None:
    """Refuse a lag that could as well be a delay as a difference of clocks."""
    if least > _USUAL_DELAY:
        seconds, path = f"{least / NANOSECONDS:.1f}", _delay_file(bag)
        raise InputError(
            f"{bag}: pictures were received {seconds} s or more after their stamps, so it is "
            "unclear which gesture each action answers. If they arrived late, run "
            f"`echo {seconds} > {path}`; if the camera's clock was behind, `echo 0 > {path}`"
        )


def _delay_file(bag: Path) -> Path:
    return bag / "picture_delay.txt" if bag.is_dir() else bag.with_suffix(".picture_delay.txt")
