"""Features on a steady beat and a steady scale, which is what the chains are made for.

Cameras differ in frame rate and drop frames, so the chains do not step once a picture. They step
once a *tick*, on the time-weighted mean of the pictures' statistics. People differ in speed
and in distance, so flow is divided by (speed + a constant): its direction and pattern remain,
and its size saturates.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from math import log
from typing import NamedTuple

import numpy as np

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.features import Features

SHORTEST_TICK = 1 / 15
"""s."""
_LONGEST_TICK = 0.125
_SATURATION = 0.5
"""Share of the usual speed at which scaled flow is half of its limit."""
MOVING = 0.17
"""Share of the usual speed from which a tick holds movement."""
_LEAST_SPEED = 0.05
"""Spans a second. A slower usual speed would turn noise into gestures."""
_MEASUREMENTS = 320.0
"""Independent flow vectors that a region is worth."""


@dataclass(frozen=True)
class Pace:
    """The units of time and speed of one model."""

    tick: float
    """s."""
    speed: float
    """Usual speed of the slower taught gestures, spans a second."""

    @classmethod
    def of(cls, takes: Iterable[Sequence[Features]]) -> "Pace":
        """The units that suit these takes, of which at least one has flow."""
        flowing = [flow for take in takes if (flow := [f for f in take if f.interval > 0])]
        interval = np.median([np.median([f.interval for f in take]) for take in flowing])
        # Weighted by itself, a take's speed is that of its movement, however long it rests.
        speeds = [np.array([f.speed for f in take]) for take in flowing]
        usual = np.quantile([s @ s / (s.sum() + 1e-9) for s in speeds], 0.25)
        tick = np.clip(interval, SHORTEST_TICK, _LONGEST_TICK)
        return cls(float(tick), max(float(usual), _LEAST_SPEED))


class Tick(NamedTuple):
    """The pictures of one beat."""

    precision: Floats
    """(d, d) J of the scaled flow."""
    information: Floats
    """(d,) h of the scaled flow."""
    pose: Floats
    """(k,)."""
    speed: float
    """As a multiple of the usual speed."""
    log_size: float
    """Of the movement's radius in spans."""
    time: float
    """When it began, s."""


@dataclass(frozen=True)
class Ticks:
    """A stretch of T ticks: each field of `Tick`, with a first axis of T."""

    precision: Floats
    information: Floats
    pose: Floats
    speed: Floats
    log_size: Floats
    time: Floats

    def __len__(self) -> int:
        return len(self.speed)

    def __getitem__(self, which: slice | Flags | np.ndarray) -> "Ticks":
        return Ticks(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def stacked(cls, ticks: Sequence[Tick]) -> "Ticks":
        """One tick after another."""
        return cls(*map(np.array, zip(*ticks, strict=True)))

    @classmethod
    def joined(cls, parts: Sequence["Ticks"]) -> "Ticks":
        """One stretch after another."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def moving(self) -> Flags:
        """(T,)."""
        return self.speed > MOVING

    def flow(self) -> Floats:
        """(T, d) the most probable coefficients under a weak prior: (J + λI)⁻¹ h."""
        prior = 10.0 * np.eye(self.information.shape[1])
        return np.linalg.solve(self.precision + prior, self.information[..., None])[..., 0]

    def trimmed(self) -> "Ticks":
        """Without the rest before and after the movement; whole if nothing moves."""
        moving = np.flatnonzero(self.moving)
        if len(moving) == 0:
            return self
        # A twitch long before or after the gesture is not part of it.
        path = np.cumsum(self.speed[moving])
        first, last = moving[np.searchsorted(path, np.array([0.02, 0.98]) * path[-1])]
        return self[first : last + 1]


class Metronome:
    """Turns a stream of features into ticks."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self.reset()

    def reset(self) -> None:
        """Drop the unfinished tick."""
        self._parts: list[tuple[float, Features]] = []
        self._filled = 0.0

    def step(self, features: Features) -> list[Tick]:
        """The ticks that this picture completes."""
        done, left, tick = [], features.interval, self._pace.tick
        # The slack keeps a camera that runs at the tick's own rate from lagging by rounding.
        while left > 0 and self._filled + left >= 0.95 * tick:
            used = min(tick - self._filled, left)
            left -= used
            done.append(self._pooled([*self._parts, (used, features)], features.time - left - tick))
            self.reset()
        if left > 0.05 * tick:
            self._parts.append((left, features))
            self._filled += left
        return done

    def _pooled(self, parts: list[tuple[float, Features]], time: float) -> Tick:
        total, last = sum(seconds for seconds, _ in parts), parts[-1][1]
        sums = np.zeros(last.precision.shape), np.zeros(len(last.information))
        pose, speed, log_size = np.zeros(len(last.pose)), 0.0, 0.0
        for seconds, f in parts:
            share, unit = seconds / total, f.speed + _SATURATION * self._pace.speed
            _add(*sums, pose, f.precision, f.information, f.pose, share, unit)
            speed += share * f.speed / self._pace.speed
            log_size += share * log(f.size)
        return Tick(*sums, pose, speed, log_size, time)


@kernel
def _add(
    precisions: Floats,
    informations: Floats,
    poses: Floats,
    precision: Floats,
    information: Floats,
    pose: Floats,
    share: float,
    unit: float,
) -> None:
    """Add a `share` of one picture to the three sums, with its flow measured in `unit`."""
    for i in range(len(information)):
        informations[i] += share * _MEASUREMENTS * unit * information[i]
        for j in range(len(information)):
            precisions[i, j] += share * _MEASUREMENTS * unit**2 * precision[i, j]
    for i in range(len(pose)):
        poses[i] += share * pose[i]


def ticks_of(take: Iterable[Features], pace: Pace) -> Ticks | None:
    """A whole take's ticks, or None if it is shorter than one."""
    metronome = Metronome(pace)
    ticks = [tick for features in take for tick in metronome.step(features)]
    return Ticks.stacked(ticks) if ticks else None
