"""The motions on offer for a new action, and speeds as people type them."""

from collections.abc import Mapping, Sequence

from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.text import parse_number

_FASTEST = 10.0
"""m/s or rad/s. More is a slip of the keys."""


def motion_menu(velocities: Mapping[str, Velocity]) -> dict[str, Velocity | None]:
    """By description. They follow the standard actions' `velocities`, so they suit the robot."""
    forward, left, right = (velocities[name] for name in ("forward", "left", "right"))
    return {
        "forward": forward,
        "backward": velocities["backward"],
        "turn left": left,
        "turn right": right,
        "curve left": Velocity(forward.linear, left.angular),
        "curve right": Velocity(forward.linear, right.angular),
        "stop": Velocity(),
        "nothing": None,
    }


def parse_motion(words: Sequence[str]) -> Velocity:
    """Metres a second forwards, then radians a second to the left."""
    numbers = [parse_number(word.rstrip(",;")) for word in words]
    speeds = [n for n in numbers if n is not None and abs(n) <= _FASTEST]
    if not len(speeds) == len(words) == 2:
        raise InputError(
            f"{' '.join(words)!r:.60} is no motion: give m/s forwards and rad/s to the left, "
            f"each up to {_FASTEST:g}, as in 0.1 -0.2"
        )
    return Velocity(*speeds)
