"""Joint trajectories for worlds/figure.sdf: gestures and walks. Places are x + iy in the world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from behavior_pomdp.arrays import Floats
from behavior_pomdp.sim.drawn_moves import REST, perform

_LIMB = ("hip", "arm_out", "arm_ahead", "elbow_back", "forearm_out", "forearm_ahead")
JOINTS = ("x", "y", "turn", *(f"{side}_{part}" for side in ("left", "right") for part in _LIMB))
STEP = 0.01
"""Seconds between the rows of a trajectory. Gazebo does not interpolate, so it is its own step."""
HOMES = {"operator": 4 + 0j, "visitor": 5 + 4.5j}
"""Where worlds/room.sdf puts each figure, facing −x."""

_SWAY = 0.006
"""How far the body drifts during a gesture, m."""
_STRIDE = 1.3
"""Metres for two steps."""


@dataclass(frozen=True)
class Style:
    """Ranges of factors on the speed and the size of gestures, which vary a little anyway."""

    tempo: tuple[float, float] = (1.0, 1.0)
    size: tuple[float, float] = (1.0, 1.0)


TEACHING = Style()
DRIVING = Style(tempo=(0.85, 1.2), size=(0.9, 1.1))
"""Slower, faster, smaller and larger than anything that was taught."""


class Figure:
    """Makes (steps, JOINTS) trajectories, each of which begins where the last one ended."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.place = HOMES[name]

    def gesture(self, action: str, style: Style, random: np.random.Generator) -> Floats:
        """A new performance of one of the generated operator's actions, or a fidget for "none"."""
        movement = perform(action, random)
        tempo, size = random.uniform(*style.tempo), random.uniform(*style.size)
        fractions = np.linspace(0, 1, round(movement.seconds / tempo / STEP))
        poses = np.stack([arm(fractions) for arm in movement.arms], axis=1)
        sway = _SWAY * complex(*random.normal(size=2)) * np.sin(math.pi * fractions) ** 2
        return self._rows(self.place + sway, 0.0, REST + size * (poses - REST), 0.0)

    def walk(self, way: Sequence[complex], speed: float, sidestep: bool = False) -> Floats:
        """Go through these places, facing ahead unless it is a `sidestep`."""
        corners = np.array([self.place, *way])
        lengths = np.append(0, np.abs(np.diff(corners)).cumsum())
        fractions = np.linspace(0, 1, round(max(lengths[-1] / speed, 0.5) / STEP))
        eased = (1 - np.cos(math.pi * fractions)) / 2 if sidestep else fractions
        walked = lengths[-1] * eased
        curve = PchipInterpolator(lengths, np.column_stack([corners.real, corners.imag]))
        places, along = curve(walked) @ [1, 1j], curve(walked, 1) @ [1, 1j]
        # Turning and swinging fade in and out, so that the walk begins and ends at rest.
        going = np.clip(np.minimum(fractions, 1 - fractions) * len(fractions) * STEP / 0.4, 0, 1)
        turn = 0.0 if sidestep else going * np.unwrap(np.angle(-along))
        swing = going * np.sin(math.tau * walked / _STRIDE) * (0.1 if sidestep else 0.4)
        rows = self._rows(places, turn, np.broadcast_to(REST, (len(places), 2, 4)), swing)
        self.place = way[-1]
        return rows

    def _rows(
        self, places: Floats, turn: Floats | float, arms: Floats, swing: Floats | float
    ) -> Floats:
        """`arms` is (steps, 2, 4), as drawn_moves has them. `swing` is the left leg's angle."""
        offsets = places - HOMES[self.name]
        out = np.radians(arms[..., :2])
        # A limb looks short by the cosine of its lean to the camera. None is ever quite upright,
        # where that angle would change infinitely fast.
        ahead = np.arccos(0.98 * np.clip(arms[..., 2:], 0, 1))
        columns = [offsets.real, offsets.imag, turn]
        for side, leg in enumerate((swing, -swing)):
            (arm_out, forearm_out), (arm_ahead, forearm_ahead) = out[:, side].T, ahead[:, side].T
            columns += [leg, arm_out, arm_ahead - leg, arm_ahead]
            columns += [forearm_out - arm_out, forearm_ahead]
        return np.column_stack(np.broadcast_arrays(*columns))
