"""Arm movements, as the pose that each arm goes to and what it does there.

A direction is (outwards, downwards, away from the camera), so one pose serves either arm.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from behavior_pomdp.arrays import Floats

Vector = tuple[float, float, float]
_OPEN, _LOOSE = (0.0,) * 5, (0.3,) * 5
_POINTING, _FIST = (0.6, 0.0, 0.9, 0.9, 0.9), (0.7, 0.9, 0.9, 0.9, 0.9)
_UP, _TOWARDS, _AWAY = (0.0, -1.0, 0.0), (0.0, 0.0, -1.0), (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Arm:
    """Where the upper arm, the forearm and the hand point, and where the palm faces."""

    upper: Vector
    forearm: Vector
    hand: Vector | None = None
    """By default, along the forearm."""
    palm: Vector = _AWAY
    curls: tuple[float, ...] = _LOOSE
    """From the thumb to the little finger: 0 is straight, and 1 is curled up."""
    swing: Vector = (0.0, 0.0, 0.0)
    flap: Vector = (0.0, 0.0, 0.0)
    """Amplitudes by which the forearm's and the hand's directions oscillate."""
    hertz: float = 1.5
    looseness: float = 0.12
    """Standard deviation of the directions from one performance to the next."""

    def rows(self) -> Floats:
        """(4, 3) the four directions."""
        return np.array([self.upper, self.forearm, self.hand or self.forearm, self.palm], float)


HANGING = Arm((0.15, 1, 0.1), (0.05, 1, -0.3), palm=(-1, 0, 0), looseness=0.05)
CLASPED = Arm((0.15, 1, -0.1), (-0.65, 0.55, -0.6), looseness=0.1)
_ON_HIP = Arm((0.7, 0.65, 0.3), (-0.5, 0.8, -0.25), (-0.8, 0.5, -0.2))
_CROSSED = Arm((0.15, 0.9, -0.35), (-0.9, -0.15, -0.45), curls=_FIST)
_Random = np.random.Generator
Movement = Callable[[_Random], tuple[Arm, Arm | None]]
"""The leading arm, and the other if it takes part."""


def _between(first: Arm, second: Arm, share: float) -> Arm:
    upper, forearm, hand, palm = map(tuple, (1 - share) * first.rows() + share * second.rows())
    return replace(first, upper=upper, forearm=forearm, hand=hand, palm=palm)


def _point(rng: _Random) -> tuple[Arm, None]:
    straight = Arm((1, 0, 0.1), (1, -0.15, -0.15), palm=_TOWARDS)
    bent = Arm((0.3, 0.95, -0.1), (0.75, -0.35, -0.55), (1, -0.3, -0.1), _TOWARDS)
    arm = _between(straight, bent, rng.choice([rng.uniform(0, 0.3), rng.random()]))
    palm = (0.0, rng.uniform(0, 1), -1.0)
    return replace(arm, palm=palm, curls=_POINTING if rng.random() < 0.7 else _OPEN), None


def _raise_palm(rng: _Random) -> tuple[Arm, None]:
    pushed = Arm((-0.1, 0.35, -0.9), (-0.3, -0.3, -0.9), (-0.3, -1, -0.1), _TOWARDS, _OPEN)
    raised = Arm((0.3, 0.85, -0.45), (0, -0.75, -0.65), _UP, _TOWARDS, _OPEN)
    return replace(_between(pushed, raised, rng.random() ** 2), looseness=0.17), None


def palm_beside(rng: _Random) -> tuple[Arm, None]:
    """A palm that is held still where others wave."""
    low = Arm((0.35, 0.9, -0.35), (0.1, -0.8, -0.6), _UP, _TOWARDS, _OPEN)
    high = Arm((0.7, -0.6, -0.3), (0.1, -0.9, -0.4), _UP, _TOWARDS, _OPEN)
    return _between(low, high, rng.random()), None


def _wave(rng: _Random) -> tuple[Arm, None]:
    swing, flap = (rng.uniform(0.08, 0.5), 0.0, 0.0), (rng.uniform(0.3, 0.7), 0.0, 0.0)
    arm, _ = palm_beside(rng)
    return replace(arm, swing=swing, flap=flap, hertz=rng.uniform(1.2, 2.5)), None


def _beckon(rng: _Random) -> tuple[Arm, Arm | None]:
    arm = Arm((0.15, 0.88, -0.5), (-0.35, -0.4, -0.85), (-0.5, -0.7, -0.3), (0, -0.3, 1))
    swing, flap = (0.0, rng.uniform(0.2, 0.55), -0.2), (0.0, 0.5, -0.7)
    arm = replace(arm, swing=swing, flap=flap, hertz=rng.uniform(0.9, 1.8))
    return arm, arm if rng.random() < 0.2 else None


def _fixed(arm: Arm, both: float = 0.0) -> Movement:
    return lambda rng: (arm, arm if rng.random() < both else None)


GESTURES: dict[str, Movement] = {
    "point": _point,
    "stop": _raise_palm,
    "follow": _wave,
    "come": _beckon,
}
ORDINARY: dict[str, Movement] = {
    "clasp the hands": _fixed(CLASPED, 1),
    "hand on the hip": _fixed(_ON_HIP, 0.5),
    "cross the arms": _fixed(_CROSSED, 1),
    "look at a watch": _fixed(Arm((0.25, 0.9, -0.3), (-0.7, 0, -0.7), (-1, 0, -0.3)), 0.3),
    "hold something": _fixed(Arm((0.15, 1, -0.1), (-0.3, 0.1, -0.95), palm=_UP, curls=_FIST), 0.6),
    "touch the chest": _fixed(Arm((0.25, 0.9, -0.25), (-0.7, -0.4, -0.55)), 0.3),
    "touch the face": _fixed(Arm((0.1, 0.55, -0.7), (-0.35, -0.95, -0.1), flap=(0.1, 0.1, 0)), 0.2),
    "touch the ear": _fixed(Arm((0.4, 0.45, -0.6), (-0.35, -0.95, 0), palm=(-1, 0, 0))),
    "scratch the head": _fixed(
        Arm((0.65, -0.3, -0.45), (-0.7, -0.65, 0.1), palm=(-1, 0.5, 0), flap=(0.1, 0.2, 0)), 0.3
    ),
    "stretch": _fixed(Arm((0.3, -0.9, -0.2), (0, -1, -0.2), looseness=0.25), 1),
    "spread the arms": _fixed(Arm((0.9, 0.3, 0), (0.9, 0, -0.3), looseness=0.25), 1),
    "clap": _fixed(Arm((0.2, 0.9, -0.3), (-0.3, -0.3, -0.9), swing=(0.4, 0, 0), hertz=2.5), 1),
    "talk": _fixed(Arm((0.2, 1, -0.1), (0.3, 0.1, -0.9), palm=_UP, swing=(0.2, 0.3, 0)), 0.7),
    "swing the arms": _fixed(Arm((0.2, 1, 0), (0.1, 0.7, -0.6), swing=(0.2, 0.3, 0.5), hertz=1), 1),
}
