"""Features resampled to a steady rate and scale, which is what the chains are made for.

Cameras differ in frame rate and drop frames, so the chains do not step once a picture. They step
once a *tick*, on the time-weighted mean of the pictures' statistics. People differ in speed
and in distance, so flow is divided by (speed + a constant): its direction and pattern remain,
and its size saturates.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from behavior_pomdp.arrays import Flags, Floats
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.settings import Mirror

SHORTEST_TICK = 1 / 15
"""s."""
_LONGEST_TICK = 0.125
_LEAST_SPEED = 0.05
"""Spans a second. A slower usual speed would turn noise into gestures."""


@dataclass(frozen=True)
class Pace:
    """The units of time and speed of one model, and the constants that scale its ticks."""

    tick: float
    """s."""
    speed: float
    """Usual speed of the slower taught gestures, spans a second."""
    saturation: float = 0.5
    """Share of the usual speed at which scaled flow is half of its limit."""
    measurements: float = 320.0
    """Independent flow vectors that a region is worth."""
    moving: float = 0.17
    """Share of the usual speed from which a tick holds movement."""
    lifted: float = 0.45
    """Spans from where it hangs, from which a hand is lifted."""

    @classmethod
    def of(cls, takes: Iterable[Sequence[Features]]) -> "Pace":
        """The units that suit these takes, of which at least one has flow."""
        flowing = [flow for take in takes if (flow := [f for f in take if f.interval > 0])]
        interval = np.median([np.mean([f.interval for f in take]) for take in flowing])
        # Weighted by itself, a take's speed is that of its movement, however long it rests.
        speeds = [np.array([f.speed for f in take]) for take in flowing]
        usual = np.quantile([s @ s / (s.sum() + 1e-9) for s in speeds], 0.25)
        tick = np.clip(interval, SHORTEST_TICK, _LONGEST_TICK)
        # People who only hold poses still sway, which must not become the usual speed.
        lifting = any(features.lift for take in flowing for features in take)
        return cls(float(tick), max(float(usual), 1.5 if lifting else _LEAST_SPEED))


@dataclass(frozen=True)
class Ticks:
    """A stretch of T ticks."""

    precision: Floats
    """(T, d, d) J of the scaled flow."""
    information: Floats
    """(T, d) h of the scaled flow."""
    values: Floats
    confidence: Floats
    """(T, k) and (T, blocks), as in `Features`."""
    speed: Floats
    lift: Floats
    """(T,) as multiples of the speed that is movement, and of the distance that is a lift."""
    facing: Floats
    """(T,) share of the tick in which the subject faced the camera."""
    time: Floats
    """(T,) when each began, s."""

    def __len__(self) -> int:
        return len(self.speed)

    def __getitem__(self, which: slice | Flags | np.ndarray) -> "Ticks":
        return Ticks(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Ticks"]) -> "Ticks":
        """One stretch after another."""
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def activity(self) -> Floats:
        """(T,) from 0 at rest to 1 for a subject who clearly moves or lifts a hand."""
        return np.asarray(1 - 1 / (1 + np.maximum(self.speed, self.lift) ** 4))

    def flow(self) -> Floats:
        """(T, d) the most probable coefficients under a weak prior: (J + λI)⁻¹ h."""
        prior = 10.0 * np.eye(self.information.shape[1])
        return np.linalg.solve(self.precision + prior, self.information[..., None])[..., 0]

    def mirrored(self, mirror: Mirror) -> "Ticks":
        """The ticks of the mirror image."""
        return replace(
            self,
            precision=self.precision * np.outer(mirror.flow_signs, mirror.flow_signs),
            information=self.information * mirror.flow_signs,
            values=self.values[:, mirror.order] * mirror.signs,
            confidence=self.confidence[:, mirror.blocks],
        )

    def held(self) -> slice | None:
        """From when a lifted hand has arrived until it leaves. None if no hand is lifted."""
        if self.lift.max() < 1:
            return None
        height = np.median(self.lift[self.lift > 0.6 * self.lift.max()])
        there = np.flatnonzero(self.lift > 0.85 * height)
        return slice(there[0], there[-1] + 1)

    def trimmed(self) -> "Ticks":
        """Without the rest before and after the gesture; whole if there is none."""
        if held := self.held():
            # The way there and back ends where the hand is low and slow, or has stopped.
            resting = np.flatnonzero(np.where(self.lift < 1, 0.5, 1) * self.speed < 1)
            first = resting[resting < held.start - 1].max(initial=-1) + 1
            return self[first : resting[resting > held.stop].min(initial=len(self))]
        moving = np.flatnonzero(self.speed > 1)
        if len(moving) == 0:
            return self
        # A twitch long before or after the gesture is not part of it.
        path = np.cumsum(self.speed[moving])
        first, last = moving[np.searchsorted(path, np.array([0.02, 0.98]) * path[-1])]
        return self[first : last + 1]


class Resampler:
    """Turns one subject's features into ticks."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._parts: list[tuple[float, Features]] = []
        self._filled = 0.0

    def step(self, features: Features) -> list[Ticks]:
        """The ticks that this measurement completes, each alone."""
        done, left, tick = [], features.interval, self._pace.tick
        if not left:
            self._parts, self._filled = [], 0.0
        # A tick may close a little early, or a camera near the tick's own rate would lag by one.
        while left > 0 and self._filled + left >= 0.6 * tick + 0.35 * tick * (left < 0.6 * tick):
            used = min(tick - self._filled, left)
            left -= used
            done.append(self._pooled([*self._parts, (used, features)], features.time - left - tick))
            self._parts, self._filled = [], self._filled + used - tick
        if left > 0.05 * tick:
            self._parts.append((left, features))
            self._filled += left
        return done

    def _pooled(self, parts: list[tuple[float, Features]], time: float) -> Ticks:
        pace, total = self._pace, sum(seconds for seconds, _ in parts)
        sums: list[Floats] = []
        for seconds, f in parts:
            share, unit = seconds / total, f.speed + pace.saturation * pace.speed
            weight = share * pace.measurements * unit
            levels = f.speed / (pace.speed * pace.moving), f.lift / pace.lifted, f.facing
            terms = [weight * unit * f.precision, weight * f.information, share * f.values]
            terms += [share * f.confidence, share * np.array(levels)]
            sums = [a + b for a, b in zip(sums, terms, strict=True)] if sums else terms
        precision, information, values, confidence = (array[None] for array in sums[:4])
        speed, lift, facing = sums[4][:, None]
        times = np.array([time])
        return Ticks(precision, information, values, confidence, speed, lift, facing, times)


def ticks_of(take: Iterable[Features], pace: Pace) -> Ticks | None:
    """A whole take's ticks, or None if it is shorter than one."""
    resampler = Resampler(pace)
    ticks = [tick for features in take for tick in resampler.step(features)]
    return Ticks.joined(ticks) if ticks else None
