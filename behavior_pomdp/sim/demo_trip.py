"""The demo's trip: what the operator does, what the base was told, and whether the two agree."""

from dataclasses import dataclass, field

import numpy as np

from behavior_pomdp.arrays import Floats, Picture

CAMERA_CUT = "camera cut"
SCRIPT = ("forward", "left", "forward", "stop", "none", "right", "backward", CAMERA_CUT)
"""Each step but the last is a take of the generated operator, who fidgets for "none"."""

_DIRECTIONS = {"forward": (1, 0), "backward": (-1, 0), "left": (0, 1), "right": (0, -1)}
"""The signs of the speed and of the turn that a step asks for. Other steps ask for neither."""


@dataclass
class Step:
    """One step of the script as it went. Times are in seconds from the start of the trip."""

    action: str
    start: float
    end: float = 0.0
    picture: Picture | None = None
    """The operator halfway through."""
    recognised: list[tuple[str, float]] = field(default_factory=list)
    """Each action that the nodes decided on meanwhile, with its probability."""


@dataclass
class Trip:
    """A drive of a base that holds its last command for ever, as many real ones do."""

    steps: list[Step] = field(default_factory=list)
    commands: list[tuple[float, float, float]] = field(default_factory=list)
    """Time of receipt in s, speed in m/s and turn to the left in rad/s."""

    def velocities(self, times: float | Floats) -> Floats:
        """(times, 2), or (2,) for one time: the speed and the turn that the base holds."""
        commands = np.array([(-np.inf, 0.0, 0.0), *self.commands])
        return commands[np.searchsorted(commands[:, 0], times, side="right") - 1, 1:]

    def poses(self, times: Floats) -> Floats:
        """(times, 3) x and y in m and the heading in rad, for closely spaced times from 0."""
        distances, turns = self.velocities(times).T * np.diff(times, prepend=0.0)
        headings = np.cumsum(turns)
        moves = distances * np.array([np.cos(headings), np.sin(headings)])
        return np.column_stack([*np.cumsum(moves, axis=1), headings])

    def fault(self, step: Step) -> str:
        """What went wrong during a step, or an empty string."""
        names = [name for name, _ in step.recognised if name != "none"]
        if names != ([] if step.action in ("none", CAMERA_CUT) else [step.action]):
            return f"recognised {' and '.join(names) or 'nothing'}"
        times = [step.start, *(time for time, *_ in self.commands if step.start < time <= step.end)]
        signs = np.sign(self.velocities(np.array(times)))
        wanted = _DIRECTIONS.get(step.action, (0, 0))
        # Speed and turn each pass from what they were to what is asked, by way of zero at most.
        if not ((signs == signs[0]) | (signs == 0) | (signs == wanted)).all():
            return "the base moved in a way that nobody asked for"
        if not any(wanted):
            return "the base did not stop" if signs[-1].any() else ""
        return "" if (signs == wanted).all(axis=1).any() else "the base did not obey"
