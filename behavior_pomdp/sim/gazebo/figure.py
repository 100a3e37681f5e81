"""Joint trajectories for worlds/figure.sdf: gestures and walks. Places are x + iy in the world."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from behavior_pomdp.arrays import Floats
from behavior_pomdp.driving.settings import PURSUITS
from behavior_pomdp.sim.drawn_moves import REST, STARTER_MOVES, perform

_LIMB = ("hip", "arm_out", "arm_ahead", "elbow_back", "forearm_out", "forearm_ahead", "wrist_back")
JOINTS = ("x", "y", "turn", *(f"{side}_{part}" for side in ("left", "right") for part in _LIMB))
STEP = 0.01
"""Seconds between the rows of a trajectory. Gazebo does not interpolate, so it is its own step."""
HOMES = {"operator": 3 + 0j, "visitor": -0.2 + 3.65j}
"""Where worlds/room.sdf puts each figure, facing −x."""

_SWAY = 0.006
"""How far the body drifts during a gesture, m."""
_STRIDE = 1.3
"""Metres for two steps."""
_TURNING = 1.0
"""Seconds for a corner, a start, or a turn on the spot."""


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
        self._turn = 0.0
        """rad to the left of facing −x."""

    def gesture(
        self, action: str, style: Style, random: np.random.Generator, hold: float = 1.0
    ) -> Floats:
        """A new performance of an action, as the starter model knows it, or a fidget for "none".

        A pose, unlike a wave or a beckon, is held for `hold` seconds.
        """
        hold = 0.0 if action in PURSUITS else hold
        movement = perform(STARTER_MOVES.get(action, action), random, hold)
        tempo, size = random.uniform(*style.tempo), random.uniform(*style.size)
        fractions = np.linspace(0, 1, round(((movement.seconds - hold) / tempo + hold) / STEP))
        poses = np.array([movement.pose(movement.seconds * each) for each in fractions])
        sway = _SWAY * complex(*random.normal(size=2)) * np.sin(math.pi * fractions) ** 2
        return self._rows(self.place + sway, self._turn, REST + size * (poses - REST), 0.0)

    def walk(self, way: Sequence[complex], speed: float, sidestep: bool = False) -> Floats:
        """Go through these places at `speed` m/s, facing ahead unless it is a `sidestep`."""
        corners = np.array([self.place, *way])
        lengths = np.append(0, np.abs(np.diff(corners)).cumsum())
        times = np.arange(-_TURNING / 2, lengths[-1] / speed + _TURNING / 2 + STEP, STEP)

        def smooth(values: Floats) -> Floats:
            return np.asarray(uniform_filter1d(values, round(_TURNING / STEP), mode="nearest"))

        x, y = (
            smooth(np.interp(speed * times, lengths, part)) for part in (corners.real, corners.imag)
        )
        legs = np.searchsorted(lengths[1:-1], speed * times)
        turns = np.unwrap([self._turn, *np.angle(-np.diff(corners))])
        turn = smooth(turns[np.where((times < 0) | sidestep, 0, legs + 1)])
        steps = np.hypot(np.gradient(x), np.gradient(y))
        swing = steps / STEP / speed * np.sin(math.tau * steps.cumsum() / _STRIDE)
        self.place, self._turn = way[-1], float(turn[-1])
        arms = np.broadcast_to(REST, (len(times), 2, 4))
        return self._rows(x + 1j * y, turn, arms, swing * (0.1 if sidestep else 0.4))

    def face(self, place: complex) -> Floats:
        """Turn on the spot towards a place."""
        change = math.remainder(cmath.phase(self.place - place) - self._turn, math.tau)
        eased = (1 - np.cos(np.linspace(0, math.pi, round(_TURNING / STEP)))) / 2
        turn, self._turn = self._turn + change * eased, self._turn + change
        arms = np.broadcast_to(REST, (len(turn), 2, 4))
        return self._rows(np.full(len(turn), self.place), turn, arms, 0.0)

    def _rows(
        self, places: Floats, turn: Floats | float, arms: Floats, swing: Floats | float
    ) -> Floats:
        """`arms` is (steps, 2, 4), as drawn_moves has them. `swing` is the left leg's angle."""
        offsets = places - HOMES[self.name]
        out = np.radians(arms[..., :2])
        # A limb looks short by the cosine of its lean to the camera. None is ever quite upright,
        # where that angle would change infinitely fast.
        ahead = np.arccos(0.98 * np.clip(arms[..., 2:], -1, 1))
        columns = [offsets.real, offsets.imag, turn]
        for side, leg in enumerate((swing, -swing)):
            (arm_out, forearm_out), (arm_ahead, forearm_ahead) = out[:, side].T, ahead[:, side].T
            columns += [leg, arm_out, arm_ahead - leg, arm_ahead]
            # A hand that has turned over bends back, and so shows its palm.
            turned_over = np.maximum(-np.cos(forearm_out), 0)
            wrist = forearm_ahead * np.clip(4 * turned_over * np.cos(forearm_ahead), 0, 1)
            columns += [forearm_out - arm_out, forearm_ahead, wrist]
        return np.column_stack(np.broadcast_arrays(*columns))
