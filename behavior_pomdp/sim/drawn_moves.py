"""The arm movements of the generated operator, as joint angles over time.

An arm's pose is four numbers: the directions of the upper arm and of the forearm, in degrees from
straight down with outwards positive, then the length of each as the camera sees it, which is less
than 1 when it points at the camera, and negative once it has swung up past it without turning the
hand over. A body's pose is (2, 4): its left arm, then its right.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError

Arm = tuple[float, float, float, float]
Keys = tuple[tuple[float, Arm], ...]
"""Poses between the two rests, each with its fraction of the movement's time."""

_HANGING: Arm = (8, 3, 1, 1)
REST = np.array([_HANGING, _HANGING], dtype=float)

_POINT: Keys = ((0.42, (84, 96, 1, 1)), (0.58, (86, 94, 1, 1)))
_LIFT: Keys = (
    (0.2, (16, 80, 0.85, 0.25)),
    (0.44, (28, 174, 0.35, 1)),
    (0.58, (28, 176, 0.35, 1)),
    (0.8, (16, 80, 0.85, 0.25)),
)
_SPREAD: Keys = ((0.42, (42, 66, 1, 1)), (0.56, (44, 68, 1, 1)))
_CROSS: Keys = ((0.4, (4, -128, 0.9, 1)), (0.6, (4, -132, 0.9, 1)))

# The keys of the left arm and of the right.
_GESTURES: dict[str, tuple[Keys, Keys]] = {
    "left": (_POINT, ()),
    "right": ((), _POINT),
    "forward": (_LIFT, _LIFT),
    "backward": (_SPREAD, _SPREAD),
    "stop": (_CROSS, _CROSS),
}
ACTIONS = tuple(_GESTURES)
"""Point to that side; lift both hands; spread both arms low; cross the forearms."""

# The hand rises in front of the body, and turns over while the forearm points at the camera.
_RISING: Keys = (
    (0.16, (0, 8, 0.8, 0.04)),
    (0.32, (-12, 188, 0.6, 0.04)),
    (0.43, (-22, 198, 0.45, 0.28)),
)
_PALM: Keys = (*_RISING, *((1 - time, arm) for time, arm in reversed(_RISING)))
_WAVE: Keys = (
    (0.1, (22, 85, 0.85, 0.2)),
    *((0.2 + 0.1 * k, (55, 172 + 24 * (-1) ** k, 0.85, 1)) for k in range(7)),
    (0.9, (22, 85, 0.85, 0.2)),
)
_BECKON: Keys = tuple(
    (0.2 + 0.1 * k, (6, 25, 0.85, -0.8) if k % 2 else (6, 25, 0.85, -0.05)) for k in range(7)
)
# The starter model's other gestures, which one arm makes, with how much longer they take.
_ONE_ARMED = {"palm": (_PALM, 1.0), "wave": (_WAVE, 1.8), "beckon": (_BECKON, 1.8)}
STARTER_MOVES = {
    "left": "left",
    "right": "right",
    "stop": "palm",
    "follow": "wave",
    "come": "beckon",
}
"""The movement for each action of the starter model."""

_HAND_ON_HIP: Keys = ((0.3, (26, -32, 1, 0.9)), (0.7, (27, -34, 1, 0.9)))
_LOOK_AT_WATCH: Keys = ((0.35, (14, -78, 0.9, 0.8)), (0.65, (14, -82, 0.9, 0.8)))
_SCRATCH_LEG: Keys = tuple((0.2 * k, (10, -14, 1, 0.8 + 0.07 * (-1) ** k)) for k in range(1, 5))
_FIDGETS = (_HAND_ON_HIP, _LOOK_AT_WATCH, _SCRATCH_LEG)


@dataclass(frozen=True)
class Movement:
    """One performance, which starts and ends at rest."""

    seconds: float
    arms: tuple[PchipInterpolator, ...]
    hold: float = 0.0
    """Of `seconds`, those for which it stands still halfway."""

    def pose(self, time: float) -> Floats:
        """(2, 4) at `time` seconds from the start; at rest before and after."""
        moving = self.seconds - self.hold
        time -= min(max(time - moving / 2, 0.0), self.hold)
        return np.array([arm(min(max(time / moving, 0.0), 1.0)) for arm in self.arms])


def perform(action: str, random: np.random.Generator, hold: float = 0.0) -> Movement:
    """A new performance of one of ACTIONS or STARTER_MOVES' values, or of a fidget for "none"."""
    keys: tuple[Keys, Keys]
    length = 1.0
    if action == "none":
        fidget = _FIDGETS[random.integers(len(_FIDGETS))]
        keys = (fidget, ()) if random.random() < 0.5 else ((), fidget)
    elif action in _GESTURES:
        keys = _GESTURES[action]
    elif action in _ONE_ARMED:
        arm, length = _ONE_ARMED[action]
        keys = (arm, ()) if random.random() < 0.5 else ((), arm)
    else:
        known = ", ".join([*ACTIONS, *_ONE_ARMED])
        raise InputError(f"the generated operator knows {known} and none: {action!r}")
    reach = random.uniform(0.88, 1.08)
    seconds = length * random.uniform(1.3, 1.9) + hold
    return Movement(seconds, tuple(_curve(k, reach, random) for k in keys), hold)


def _curve(keys: Keys, reach: float, random: np.random.Generator) -> PchipInterpolator:
    shift, skew = random.uniform(-0.04, 0.04), np.append(random.normal(0, 3, 2), [0, 0])
    poses = [REST[0] + reach * (np.array(arm) - REST[0]) + skew for _, arm in keys]
    # A rest beyond each end makes the speed zero there.
    times = [-1, 0, *(time + shift for time, _ in keys), 1, 2]
    return PchipInterpolator(times, [REST[0], REST[0], *poses, REST[0], REST[0]])
