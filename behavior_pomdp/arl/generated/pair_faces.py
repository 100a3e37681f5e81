"""Action and reaction between two generated faces, on the region tracker's Zernike features.

A face's channels are the coefficients of its displacement: the sum of its flow, which slowly
leaks away so that errors do not pile up. The avatar is a still face, warped by them.
"""

from collections.abc import Sequence
from itertools import cycle

import cv2
import numpy as np

from behavior_pomdp.arl.channels import PEOPLE
from behavior_pomdp.arl.generated.pair import shuffled
from behavior_pomdp.arl.generated.pair_show import Screen
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.playback import side_by_side
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.arl.series import Recording
from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.sim.faces import FACE_BOX, GeneratedFace
from behavior_pomdp.vision.flow.tracker import FlowTracker
from behavior_pomdp.vision.settings import VisionSettings
from behavior_pomdp.vision.zernike import terms, zernike_basis

ANSWERS = {"smile": "smile", "frown": "surprise", "nod": "shake", "nothing": "nothing"}
"""What b does when a does each."""

_SETTINGS = VisionSettings("fixed", FACE_BOX, flow_order=6)
_PARTS = [f"{k.lower()}{n}{m}_{axis}" for axis in "xy" for k, n, m in terms(_SETTINGS.flow_order)]
_LEAK_SECONDS = 4.0
_DELAY = 6
"""Frames by which b follows a."""
_GRID = 64
_BASIS = zernike_basis(_SETTINGS.flow_order, _GRID)


def measure(take: Sequence[tuple[float, Picture]]) -> Floats:
    """(n, d) the displacement of the face in each picture, in spans."""
    tracker, shift, shifts = FlowTracker(_SETTINGS), np.zeros(len(_PARTS)), []
    for time, picture in take:
        (features,) = tracker.step(picture, time).subjects
        flow = np.linalg.solve(features.precision + np.eye(len(shift)), features.information)
        interval = features.interval * (features.time == time)
        shift = shift * np.exp(-interval / _LEAK_SECONDS) + flow * interval
        shifts.append(shift)
    return np.array(shifts)


def rehearse(each: int = 8, seed: int = 0) -> tuple[tuple[str, ...], list[Recording]]:
    """The channels' names, and short takes of one face that answers five others."""
    second, *visitors = (GeneratedFace(seed + number, 0.1) for number in range(1, 7))
    recordings = []
    for action, first in zip(shuffled(tuple(ANSWERS), each, seed), cycle(visitors)):
        take = list(first.take(action))
        a, b = measure(take), measure(list(second.take(ANSWERS[action])))
        a = np.pad(a, ((0, _DELAY), (0, 0)), mode="edge")
        b = np.pad(b, ((_DELAY, 0), (0, 0)), mode="edge")
        recordings.append((np.arange(len(a)) * take[1][0], np.hstack([a, b])))
    return tuple(f"{person}_{part}" for person in PEOPLE for part in _PARTS), recordings


def perform(model: ReactionModel, screen: Screen, each: int = 2) -> list[tuple[str, str]]:
    """Show a new face at each action. Return (action, the answer that the avatar's is nearest)."""
    person, likeness = GeneratedFace(101, 0.1), GeneratedFace(1, 0.0)
    still = next(likeness.take("nothing"))[1]
    patterns = {
        name: np.mean([_pattern(measure(list(likeness.take(name)))) for _ in range(3)], axis=0)
        for name in dict.fromkeys([*ANSWERS, *ANSWERS.values()])
    }
    results, clock = [], 0.0
    for action in [*ANSWERS] * each:
        take, reactor, avatar = list(person.take(action)), Reactor(model), []
        steps = list(zip(take, measure(take), strict=True))
        for (_, picture), seen in steps + steps[-1:] * _DELAY:
            avatar.append(reactor.step(seen).avatar)
            faces = [_enlarge(picture), _enlarge(_warp(still, avatar[-1]))]
            screen(clock, side_by_side(faces, [f"generated: {action}", "avatar"]))
            clock += model.interval
        pattern = _pattern(np.array(avatar[_DELAY:]))
        misses = {name: np.linalg.norm(pattern - usual) for name, usual in patterns.items()}
        results.append((action, min(misses, key=misses.__getitem__)))
    return results


def _pattern(shifts: Floats) -> Floats:
    """What a take holds and what it swings, whatever its timing."""
    return np.append(shifts.mean(axis=0), shifts.std(axis=0))


def _warp(still: Picture, shift: Floats) -> Picture:
    height, width = still.shape
    left, top, right, bottom = (np.array(FACE_BOX) * (width, height, width, height)).astype(int)
    size = int(right - left), int(bottom - top)
    field = _BASIS @ shift.reshape(2, -1).T
    moves = np.zeros((height, width, 2), np.float32)
    moves[top:bottom, left:right] = cv2.resize(field.reshape(_GRID, _GRID, 2), size) * size / 2
    source = np.indices((width, height), np.float32).T - cv2.GaussianBlur(moves, (0, 0), 2)
    x, y = np.ascontiguousarray(source.transpose(2, 0, 1))
    return np.asarray(cv2.remap(still, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _enlarge(grey: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(cv2.resize(grey, None, fx=2, fy=2), cv2.COLOR_GRAY2BGR))
