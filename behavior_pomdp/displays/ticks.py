"""Features on a steady beat and a steady scale, which is what the chains are made for.

Cameras differ in frame rate and drop frames, so the chains do not step once a picture. They step
once a *tick*, on the time-weighted mean of the pictures' statistics. People differ in speed
and in distance, so flow is divided by (speed + a constant): its direction and pattern remain,
and its size saturates.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.vision.features import Features

SHORTEST_TICK = 1 / 15
"""s."""
_LONGEST_TICK = 0.125
_SATURATION = 0.5
"""Share of the usual speed at which scaled flow is half of its limit."""
_MOVING = 0.17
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


@dataclass(frozen=True)
class Ticks:
    """A stretch of T ticks."""

    precision: Floats
    """(T, d, d) J of the scaled flow."""
    information: Floats
    """(T, d) h of the scaled flow."""
    pose: Floats
    """(T, k)."""
    speed: Floats
    """(T,) as a multiple of the usual speed."""
    time: Floats
    """(T,) when each tick began, s."""

    def __len__(self) -> int:
        return len(self.speed)

    def __getitem__(self, which: slice | Flags | np.ndarray) -> "Ticks":
        return Ticks(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Ticks"]) -> "Ticks":
        """One stretch after another."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def moving(self) -> Flags:
        """(T,)."""
        return self.speed > _MOVING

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

    def step(self, features: Features) -> list[Ticks]:
        """The ticks that this picture completes, each on its own."""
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

    def _pooled(self, parts: list[tuple[float, Features]], time: float) -> Ticks:
        total = sum(seconds for seconds, _ in parts)
        precision: Any = 0.0
        information: Any = 0.0
        pose: Any = 0.0
        speed = 0.0
        for seconds, f in parts:
            share, unit = seconds / total, f.speed + _SATURATION * self._pace.speed
            precision = precision + share * _MEASUREMENTS * unit**2 * f.precision[None]
            information = information + share * _MEASUREMENTS * unit * f.information[None]
            pose = pose + share * f.pose[None]
            speed += share * f.speed / self._pace.speed
        return Ticks(precision, information, pose, np.array([speed]), np.array([time]))


def ticks_of(take: Iterable[Features], pace: Pace) -> Ticks | None:
    """A whole take's ticks, or None if it is shorter than one."""
    metronome = Metronome(pace)
    ticks = [tick for features in take for tick in metronome.step(features)]
    return Ticks.joined(ticks) if ticks else None
