"""Finding the numbers that trackers write for "not found", such as -9999, -1 or 0."""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Floats

_CODES = (9999, 99999, 999999)
_FEWEST_LEVELS = 10
"""A channel with fewer different values is a switch, whose jumps are all there is to it."""
_LIVE_ROWS = 900
_JUMP = 3.0
"""Times the longest step that a channel otherwise makes from one row to the next."""


def without_codes(channels: Sequence[str], values: Floats) -> Floats:
    """(rows, channels) values with NaN for each code, however many rows it lasts.

    A single one would set its channel's unit, and be learned as a movement.
    """
    values = np.where(np.isin(np.abs(values), _CODES), np.nan, values)
    for name, column in zip(channels, values.T, strict=True):
        while codes := _isolated_extremes(column[np.isfinite(column)], name):
            column[np.isin(column, codes)] = np.nan
    return values


class CodeDetector:
    """`without_codes` for a live stream, whose last minute stands in for the file."""

    def __init__(self, channels: Sequence[str]) -> None:
        self._channels = np.array(channels)
        self._past = np.zeros((0, len(channels)))

    def is_whole(self, row: Floats) -> bool:
        """Whether the next (channels,) row has every value, and no code."""
        if not np.isfinite(row).all() or np.isin(np.abs(row), _CODES).any():
            return False
        self._past = past = np.vstack([self._past[-_LIVE_ROWS:], row])
        extreme = (row == past.min(axis=0)) | (row == past.max(axis=0))
        checked = without_codes(self._channels[extreme].tolist(), past[:, extreme])
        return bool(np.isfinite(checked[-1]).all())


def _isolated_extremes(column: Floats, name: str) -> list[float]:
    """The lowest and the highest value, if they are whole or recur, and no movement leads there."""
    levels = np.unique(column)
    if len(levels) < _FEWEST_LEVELS:
        return []
    step = np.abs(np.diff(column[(column > levels[0]) & (column < levels[-1])])).max()
    # A position cannot jump. Another channel, such as loudness, may well jump to 0 or to 1.
    position = name.endswith(("_x", "_y", "_z"))
    return [
        extreme
        for extreme, nearest in (levels[:2], levels[:-3:-1])
        if abs(extreme - nearest) > _JUMP * step
        and (extreme.is_integer() or (column == extreme).sum() > 1)
        and (position or extreme == -1 or abs(extreme) >= 999)
    ]
