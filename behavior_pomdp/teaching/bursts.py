"""Finding gestures before any is known: a burst of movement with rest on either side."""

from collections import deque
from dataclasses import dataclass

import numpy as np

REST = 1.5
"""s of stillness that end a burst. People pause for over a second within a gesture."""
LONGEST = 8.0
"""s."""
_LEAST_SPEED = 0.05
"""Spans a second."""
_LEAST_PATH = 0.2
_LEAST_TIME = 0.25
"""A twitch covers fewer spans than that, or moves for fewer seconds than this."""
_OF_OWN_SPEED = 0.12
"""Share of a burst's own speed under which it has come to rest."""
_HISTORY = 400
_QUIET_SHARE = 0.15
_ABOVE_QUIET = 2.5
"""Movement is this many times faster than the quietest share of the last measurements."""


@dataclass(frozen=True)
class Burst:
    """From the first movement to the last, s."""

    start: float
    end: float
    rested: bool
    """False if it was cut off at LONGEST."""


@dataclass
class _Growing:
    start: float
    end: float
    floor: float
    path: float = 0.0
    energy: float = 0.0
    seconds: float = 0.0

    @property
    def threshold(self) -> float:
        # energy / path is the speed weighted by itself, which pauses do not lower.
        return max(self.floor, _OF_OWN_SPEED * self.energy / (self.path + 1e-9))

    @property
    def substantial(self) -> bool:
        return self.path >= _LEAST_PATH and self.seconds >= _LEAST_TIME


class BurstFinder:
    """Takes the tracker's speeds, on a clock that never runs backwards."""

    def __init__(self) -> None:
        self._speeds: deque[float] = deque([0.0] * 5, maxlen=_HISTORY)
        self._growing: _Growing | None = None

    @property
    def onset(self) -> float | None:
        """When the burst under way began; None at rest."""
        return self._growing.start if self._growing and self._growing.substantial else None

    def forget(self) -> None:
        """Drop the burst under way."""
        self._growing = None

    def step(self, clock: float, interval: float, speed: float) -> Burst | None:
        """Take the speed over the last `interval` s. Returns the burst that has just ended."""
        if interval:
            self._speeds.append(speed)
        if self._growing is None:
            if speed <= _LEAST_SPEED:
                return None
            # A fan or a restless person raises what counts as rest.
            floor = _ABOVE_QUIET * float(np.quantile(self._speeds, _QUIET_SHARE))
            if speed <= floor:
                return None
            self._growing = _Growing(clock - interval, clock, max(floor, _LEAST_SPEED))
        burst = self._growing
        if speed > burst.threshold:
            burst.end = clock
            burst.seconds += interval
            burst.path += speed * interval
            burst.energy += speed**2 * interval
        rested = clock - burst.end >= REST
        if not rested and burst.end - burst.start < LONGEST:
            return None
        self._growing = None
        return Burst(burst.start, burst.end, rested) if burst.substantial else None
