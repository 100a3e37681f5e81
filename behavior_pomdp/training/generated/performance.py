"""One performance of an arm movement, as the body front end would measure it."""

from dataclasses import replace

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.training.generated.poses import CLASPED, HANGING, Arm, Movement
from behavior_pomdp.vision.body.arms import Arms
from behavior_pomdp.vision.body.skeleton import Skeleton
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.settings import VisionSettings

_BONES = np.array([0.76, 0.74, 0.22])[:, None]
"""Upper arm, forearm, and wrist to knuckles, in shoulder widths."""
_KEYPOINT_NOISE = (0.02, 0.02, 0.08)
_DEPTH_BIAS = 0.15
"""Standard deviations, in shoulder widths: of each reading, and of a whole take's depths."""
_FINGERS = np.array(
    [(0.55, 0.35, 0.95), (0.25, 0.97, 0.85), (0, 1, 0.9), (-0.2, 0.95, 0.85), (-0.4, 0.85, 0.7)]
)
"""In palm lengths: how far each finger's base is across and along the palm, and its length."""
_FLUTTER = 0.15
"""Share of a hand's speed that shows as flutter."""
_CALL = 3
"""Measurements from one call of the networks to the next."""


def perform(
    movement: Movement, side: int, vision: VisionSettings, rng: np.random.Generator
) -> tuple[Features, ...]:
    """The features of one take. `side` is that of the leading arm: 0 is the person's left."""
    period = vision.body.period
    start, rise, hold = rng.uniform(0.3, 0.8), rng.uniform(0.45, 1.1), rng.uniform(0.8, 2.5)
    times = np.arange(0, start + rise + hold + (rise + 0.3) * (rng.random() < 0.6), period)
    there = _eased((times - start) / rise) - _eased((times - start - rise - hold) / rise)
    rest = CLASPED if rng.random() < 0.1 else HANGING
    leading, other = movement(rng)
    goals = (leading, other or rest)[:: 1 - 2 * side]
    courses = [_course(rest, goal, there, times, rng) for goal in goals]
    directions, curls = (np.stack(parts, axis=1) for parts in zip(*courses, strict=True))

    joints = np.cumsum(directions[:, :, :3] * _BONES * rng.normal(1, 0.06), axis=2)
    joints[..., 0] += 0.5
    flutter = _FLUTTER * np.linalg.norm(np.gradient(joints[:, :, 2, :2], period, axis=0), axis=2)
    flutter = flutter * rng.uniform(0.5, 1.5) + rng.uniform(0, 0.1) * (0.2 + there[:, None])
    joints[..., 2] += rng.normal(0, _DEPTH_BIAS, (2, 1)) * there[:, None, None]
    # Between calls, flow carries the keypoints only part of the way, and knows nothing of depth.
    called = np.arange(len(times)) // _CALL * _CALL
    carried = rng.uniform(0.3, 1) * (joints - joints[called]) * (1, 1, 0)
    joints = (joints + rng.normal(0, _KEYPOINT_NOISE, joints.shape))[called] + carried

    arms, blank, take = Arms(vision.body), Features.blank(vision), []
    nose, hands_seen = complex(rng.normal(0, 0.06), rng.normal(-0.62, 0.08)), rng.uniform(0, 1.4)
    for tick, time in enumerate(times):
        places = (joints[tick, ..., 0] * [[1], [-1]] + 1j * joints[tick, ..., 1]).T.ravel()
        depths = np.concatenate([[0, 0], joints[tick, ..., 2].T.ravel(), [0, 0, 0]])
        places = np.concatenate([[0.5, -0.5], places, [0.3 + 1.6j, -0.3 + 1.6j, nose]])
        for arm in range(2 if tick % _CALL == 0 else 0):
            raised = joints[tick, arm, 1, 1] < vision.body.hand_height
            points = _hand(
                directions[tick, arm, 2], directions[tick, arm, 3], curls[tick, arm], rng
            )
            arms.see_hand(arm, points, float(raised and rng.random() < hands_seen))
        skeleton, interval = Skeleton(places, np.ones(11), depths, 1.0, 0.0), period * (tick > 0)
        values, confidence = arms.step(skeleton, flutter[tick], interval)
        measured = replace(blank, values=values, confidence=confidence, speed=arms.speed)
        take.append(replace(measured, time=float(time), interval=interval, lift=arms.lift))
    return tuple(take)


def _eased(progress: Floats) -> Floats:
    """The minimum-jerk profile that people's reaching follows."""
    x = np.clip(progress, 0, 1)
    return np.asarray(x**3 * (10 - 15 * x + 6 * x**2))


def _course(
    rest: Arm, goal: Arm, there: Floats, times: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """(T, 4, 3) unit directions and (T, 5) curls of an arm that is `there` (T,) of the way."""
    first, last = (arm.rows() + rng.normal(0, arm.looseness, (4, 3)) for arm in (rest, goal))
    swing = np.array([(0, 0, 0), goal.swing, np.add(goal.swing, goal.flap), (0, 0, 0)])
    wave = np.sin(2 * np.pi * (goal.hertz * times + rng.random())) * there**4
    share, through = there[:, None, None], np.sin(np.pi * there)[:, None, None]
    # On the way the forearm passes in front of the body.
    rows = first + share * (last - first) + wave[:, None, None] * swing
    rows[:, 1:3] += through * rng.uniform(0, 0.6) * np.array([0, 0, -1]) * (goal is not rest)
    curls = np.array(rest.curls) + there[:, None] * np.subtract(goal.curls, rest.curls)
    curls += rng.uniform(0, 0.25) + rng.normal(0, 0.06, curls.shape)
    return rows / np.linalg.norm(rows, axis=2, keepdims=True), curls


def _hand(along: Floats, palm: Floats, curls: Floats, rng: np.random.Generator) -> Floats:
    """(21, 3) a hand's keypoints. Only the wrist, and each finger's base and tip, are placed."""
    along, palm = along + rng.normal(0, 0.1, 3), palm + rng.normal(0, 0.2, 3)
    along /= np.linalg.norm(along)
    across = np.cross(palm, along)
    across /= np.linalg.norm(across)
    palm = np.cross(along, across)
    bases = _FINGERS[:, :1] * across + _FINGERS[:, 1:2] * along
    angles = 2.2 * np.clip(curls, 0, 1)[:, None]
    lengths = _FINGERS[:, 2:] * (1 - 0.25 * angles) * rng.normal(1, 0.12)
    points = np.zeros((21, 3))
    points[1::4], points[4::4] = (
        bases,
        bases + lengths * (np.cos(angles) * along + np.sin(angles) * palm),
    )
    return points
