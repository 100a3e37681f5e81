"""Two generated people who play the paper's games, as the blobs of their heads and hands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from behavior_pomdp.arrays import Floats

RATE = 15.0
"""Steps a second."""
ANSWERS = {"scare": "crouch", "wave": "wave", "rub-and-pat": "clap", "idle": "idle"}
"""What b does when a does each."""

_REST = np.array([[0, -0.2], [0.18, 0.3], [-0.18, 0.3]])
_SHAPES = np.array([[0.029, 0, 0.038], [0.016, 0, 0.021], [0.016, 0, 0.021]])
_EASING = 0.55
"""Seconds to get into a pose, or out of it."""


@dataclass(frozen=True)
class Turn:
    """One gesture of a's, in seconds, and the pause after it."""

    action: str
    start: float
    end: float
    until: float


@dataclass(frozen=True)
class Scene:
    """`a` and `b` are (n, 15) true blob parameters at `times`."""

    times: Floats
    a: Floats
    b: Floats
    turns: tuple[Turn, ...]

    def during(self, turn: Turn) -> slice:
        """The rows of a turn and of the pause after it."""
        return slice(*np.searchsorted(self.times, [turn.start, turn.until]))


def shuffled(actions: Sequence[str], each: int, seed: int) -> list[str]:
    """Every action `each` times, in a random order."""
    return [str(name) for name in np.random.default_rng(seed).permutation([*actions] * each)]


def play(actions: Sequence[str], seed: int) -> Scene:
    """a does these in turn and b answers. Timing, pace, size and stance vary at random."""
    rng = np.random.default_rng(seed)
    turns, clock = [], 2.0
    for action in actions:
        end = clock + rng.uniform(2.8, 4.2)
        turns.append(Turn(action, clock, end, end + rng.uniform(2.6, 4.0)))
        clock = turns[-1].until
    times = np.arange(0, clock, 1 / RATE)
    a, b = np.tile(_REST, (2, len(times), 1, 1))
    for turn in turns:
        _perform(a, times, turn.action, turn.start, turn.end, rng)
        late, lingering = rng.uniform(0.5, 0.9, 2)
        answer = ANSWERS.get(turn.action, "idle")
        _perform(b, times, answer, turn.start + late, turn.end + lingering, rng)
    return Scene(times, _enliven(a, rng), _enliven(b, rng), tuple(turns))


def _perform(
    places: Floats, times: Floats, action: str, start: float, end: float, rng: np.random.Generator
) -> None:
    during = slice(*np.searchsorted(times, [start, end]))
    inside = np.minimum(np.minimum(times[during] - start, end - times[during]) / _EASING, 1.0)
    phase = 2 * np.pi * (rng.uniform(0.85, 1.15) * (times[during] - start) + rng.random())
    pose = _pose(action, phase, rng.uniform(0.85, 1.15), rng)
    places[during] += (inside**2 * (3 - 2 * inside))[:, None, None] * (pose - _REST)


def _pose(action: str, phase: Floats, size: float, rng: np.random.Generator) -> Floats:
    """(n, 3, 2) head, left hand and right hand, where `phase` turns about once a second."""
    pose = np.tile(_REST, (len(phase), 1, 1))
    (head_x, head_y), (left_x, left_y), (right_x, right_y) = pose.transpose(1, 2, 0)
    match action:
        case "scare":
            left_x[:], right_x[:] = 0.25 * size, -0.25 * size
            left_y[:] = right_y[:] = -0.33 * size
        case "crouch":
            head_y += 0.2 * size
            left_x[:], right_x[:] = 0.13, -0.13
            left_y[:] = right_y[:] = 0.14
        case "wave":
            right_x[:], right_y[:] = -0.27 + 0.07 * size * np.sin(1.4 * phase), -0.2 * size
        case "rub-and-pat":
            left_x[:] = 0.02 + 0.055 * size * np.cos(phase)
            left_y[:] = 0.17 + 0.055 * size * np.sin(phase)
            right_x[:], right_y[:] = -0.03, -0.33 - 0.03 * size * np.sin(1.8 * phase)
        case "clap":
            left_x[:] = 0.03 + 0.055 * size * (1 + np.cos(1.6 * phase))
            right_x[:] = -left_x
            left_y[:] = right_y[:] = 0.07
        case "cross":
            # The hands slow down as they pass, some times more than others.
            sweep = np.cos(0.8 * phase)
            left_x[:] = 0.14 * size * np.sign(sweep) * np.abs(sweep) ** rng.uniform(1, 2.5)
            right_x[:] = -left_x
            # People have a habit of which hand goes on top.
            left_y[:], right_y[:] = rng.normal([[0.13], [0.15]], 0.004)
        case "idle":
            pose[:, rng.integers(1, 3)] += rng.uniform(-0.04, 0.04, 2)
            head_x += rng.uniform(-0.015, 0.015)
        case _:
            raise ValueError(f"no generated gesture is called {action!r}")
    return pose


def _enliven(places: Floats, rng: np.random.Generator) -> Floats:
    """Add sway, fidgeting and shapes that change a little."""

    def wander(seconds: float, *shape: int) -> Floats:
        noise = rng.standard_normal((len(places), *shape))
        width = seconds * RATE
        return gaussian_filter1d(noise, width, axis=0, mode="wrap") * np.sqrt(3.5 * width)

    places = places + wander(1.5, 1, 2) * (0.015, 0.003) + 0.004 * wander(0.4, 3, 2)
    shapes = _SHAPES + 0.001 * wander(0.5, 3, 3)
    return np.concatenate([places, shapes], axis=2).reshape(len(places), -1)


def name_gesture(blobs: Floats) -> str:
    """What (n, 15) blob parameters show, by geometry alone: one of b's answers, or `unclear`."""
    head, left, right = blobs.reshape(-1, 3, 5)[:, :, :2].transpose(1, 0, 2)
    second = int(RATE)
    low = head[:, 1] > _REST[0, 1] + 0.12
    waving = (right[:, 1] < -0.08) & (left[:, 1] > 0.2)
    clapping = (np.maximum(left[:, 1], right[:, 1]) < 0.16) & ~low
    gap = (left[:, 0] - right[:, 0])[clapping]
    shown = {
        "crouch": low.sum() > second,
        "wave": waving.sum() > second and _strokes(right[waving, 0], 0.06) >= 3,
        "clap": clapping.sum() > second and _strokes(gap, 0.1) >= 4 and -0.02 < gap.min() < 0.1,
        "idle": np.abs(np.stack([head, left, right], axis=1) - _REST).max() < 0.11,
    }
    names = [name for name, holds in shown.items() if holds]
    return names[0] if len(names) == 1 else "unclear"


def _strokes(path: Floats, least: float) -> int:
    """How many movements of at least `least` there are, each against the one before."""
    count, direction, low, high = 0, 0, path[0], path[0]
    for value in path:
        low, high = min(low, value), max(high, value)
        if direction <= 0 and value - low > least:
            count, direction, high = count + 1, 1, value
        elif direction >= 0 and high - value > least:
            count, direction, low = count + 1, -1, value
    return count
