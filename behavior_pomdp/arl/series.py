"""Recordings as takes without gaps, read at any time: the one place that handles uneven stamps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers

Recording = tuple[Floats, Floats]
"""(n,) increasing times in seconds, and (n, c) values."""

_STRETCHES = 3


def longest_gap(interval: float) -> float:
    """Seconds without a row after which a new take begins, for rows `interval` apart."""
    return max(0.5, 4.5 * interval)


@dataclass(frozen=True)
class Series:
    """Takes laid end to end. No read reaches from one take into another."""

    interval: float
    """One step of the model, s."""
    times: Floats
    """(n,) increasing, in steps."""
    values: Floats
    """(n, c)."""
    first: Integers
    """(n,) the first row of each row's take."""
    last: Integers
    """(n,) the last row of each row's take."""

    @classmethod
    def of(cls, recordings: Sequence[Recording], interval: float) -> "Series":
        """Join recordings, each cut into takes at its gaps."""
        steps = np.concatenate([np.diff(times, prepend=-np.inf) for times, _ in recordings])
        opens = steps > longest_gap(interval)
        starts = np.flatnonzero(opens)
        take = np.cumsum(opens) - 1
        return cls(
            interval,
            np.cumsum(np.where(opens, 1.0, np.maximum(steps / interval, 1e-6))),
            np.concatenate([values for _, values in recordings]),
            starts[take],
            np.append(starts[1:] - 1, len(steps) - 1)[take],
        )

    def only(self, kept: Flags) -> "Series":
        """Some of the rows, with a new take wherever others are left out."""
        rows = np.flatnonzero(kept)
        breaks = (np.diff(self.first[rows]) > 0) | (np.diff(rows) > 1)
        takes = np.split(rows, np.flatnonzero(breaks) + 1)
        recordings = [(self.times[take] * self.interval, self.values[take]) for take in takes]
        return Series.of(recordings, self.interval)

    def folds(self, count: int) -> Integers:
        """(n,) as `folds_of`, but a take that is shorter than a stretch stays whole."""
        rows = np.arange(len(self.times))
        short = _STRETCHES * count * (self.last - self.first) < len(rows)
        return folds_of(rows, count)[np.where(short, (self.first + self.last) // 2, rows)]

    def ages(self, rows: Integers) -> Floats:
        """Steps from the start of each row's take."""
        return self.times[rows] - self.times[self.first[rows]]

    def rows_with_future(self, lead: float) -> Integers:
        """The rows whose take goes on for `lead` more steps."""
        return np.flatnonzero(self.times[self.last] - self.times > lead - 0.05)

    def read(self, rows: Integers, offsets: Floats) -> Floats:
        """(n, t, c) values `offsets` steps from each row, for offsets of shape (t,) or (n, t).

        A take is padded with its first and last values. An offset of zero or less uses no row
        after its own.
        """
        first, last = self.first[rows, None], self.last[rows, None]
        wanted = np.clip(self.times[rows, None] + offsets, self.times[first], self.times[last])
        after = np.searchsorted(self.times, wanted)
        before = np.maximum(after - 1, first)
        span = np.maximum(self.times[after] - self.times[before], 1e-9)
        lag = ((self.times[after] - wanted) / span)[..., None]
        later, values = self.values.take(after, axis=0), self.values.take(before, axis=0)
        values -= later
        values *= lag
        values += later
        return values


def folds_of(rows: Integers, count: int) -> Integers:
    """Deal rows into folds, a few stretches of time each: neighbours are too alike to part."""
    return _STRETCHES * count * (rows - rows.min()) // (np.ptp(rows) + 1) % count


def usual_interval(recordings: Sequence[Recording]) -> float:
    """The mean time between rows, gaps aside, s. Some recording must have two rows."""
    steps = np.concatenate([np.diff(times) for times, _ in recordings])
    median = float(np.median(steps))
    steps = steps[steps <= longest_gap(median)]
    regular = steps[np.abs(steps - median) < median / 2]
    # Dropped frames must not stretch the step, nor rows that come in bursts shrink it.
    return float((regular if 4 * regular.sum() > steps.sum() else steps).mean())


def merge_streams(a: Recording, b: Recording) -> Recording:
    """Rows at a's stamps while both are in view, that is, not NaN. b is carried on from before."""
    (a_times, a_values), (b_times, b_values) = a, b
    last = np.searchsorted(b_times, a_times, side="right") - 1
    before = np.maximum(last - 1, 0)
    waited, step = a_times - b_times[last], b_times[last] - b_times[before]
    onward = np.where(step > 0, np.minimum(waited / np.maximum(step, 1e-9), 1.0), 0.0)
    b_values = b_values[last] + onward[:, None] * np.nan_to_num(b_values[last] - b_values[before])
    values = np.hstack([a_values, b_values])
    both = (last >= 0) & (waited < longest_gap(0.0)) & np.isfinite(values).all(axis=1)
    return a_times[both], values[both]


class Pacer:
    """Turns a live stream with any stamps into one value a step."""

    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._last: tuple[float, Floats] | None = None
        self._due = 0.0

    def add(self, time: float, values: Floats) -> list[tuple[float, Floats]]:
        """(time, values) of the steps that this message completes. A gap starts afresh."""
        before, self._last = self._last, (time, values)
        if before is None or not 0 <= time - before[0] <= longest_gap(self._interval):
            self._due = time + self._interval
            return [(time, values)]
        steps: list[tuple[float, Floats]] = []
        # A message that is a little early must not hold its step back until the next one.
        while time > before[0] and self._due <= time + 0.1 * self._interval:
            lag = (time - self._due) / (time - before[0])
            steps.append((self._due, values + max(lag, 0.0) * (before[1] - values)))
            self._due += self._interval
        return steps
