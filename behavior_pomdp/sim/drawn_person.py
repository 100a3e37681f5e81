"""A person who faces the camera, made of textured parts so that cloth moves with the limb."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.sim.drawn_room import colour, mottle

_DETAIL = 400
"""Pixels a metre at which parts are drawn, before they are reduced to the picture's scale."""
_SHOULDER = np.array([0.185, -0.47])
"""From the middle of the hips, in metres; x is to the picture's right and y is down."""
_UPPER_ARM, _FOREARM = 0.29, 0.26
_SKINS = ((150, 178, 226), (118, 152, 204), (84, 118, 168), (58, 80, 120))


@dataclass(frozen=True)
class _Part:
    """A cut-out that hangs straight down from its joint."""

    pixels: Picture
    """(height, width, 4): colour, already multiplied by the opacity that follows it."""
    joint: Floats
    """(2,) in `pixels`."""


class DrawnPerson:
    """One seeded appearance, `scale` pixels to the metre."""

    def __init__(self, scale: float, random: np.random.Generator) -> None:
        self._scale, self._random = scale, random
        skin = list(_SKINS[random.integers(len(_SKINS))])
        shirt = [
            int(level) for level in random.permutation([55, int(random.integers(60, 150)), 165])
        ]
        trousers = (random.integers(50, 62, 3) + np.array([35, 10, 0])).tolist()
        self._leg = self._cut(_limb(0.9, 0.092, 0.055), trousers, weave=0.09)
        self._upper_arm = self._cut(_limb(_UPPER_ARM, 0.055, 0.046), shirt, weave=0.13)
        self._forearm = self._cut(_limb(_FOREARM - 0.02, 0.046, 0.036), shirt, weave=0.13)
        self._torso = self._cut(_torso(), shirt, weave=0.13)
        self._hand = self._cut(_hand(), skin, weave=0.03)
        self._head = self._cut(_head(colour(random, 45, 80)), skin, weave=0.015)

    def draw(self, picture: Picture, hips: Floats, arms: Floats, stride: float = 0.0) -> None:
        """Paint onto `picture`, with the hips at that pixel.

        `arms` is a pose as drawn_moves describes it, and `stride` parts the legs, in degrees.
        """
        for side in (1, -1):
            self._paste(picture, self._leg, hips + self._metres(side * 0.08, 0), side * stride)
        self._paste(picture, self._torso, hips)
        self._paste(picture, self._head, hips + self._metres(0, -0.66))
        # The person faces us, so their left arm is on the picture's right.
        for side, (upper, fore, upper_seen, fore_seen) in zip((1, -1), arms, strict=True):
            # A hand that is pushed at the camera bends back, and shows its whole palm upright.
            pushed = fore > 150 and fore_seen < 0.5
            fore, fore_seen = fore + 180 * (fore_seen < 0), max(abs(fore_seen), 0.02)
            shoulder = hips + self._metres(side * _SHOULDER[0], _SHOULDER[1])
            elbow = shoulder + self._along(side * upper, _UPPER_ARM * upper_seen)
            wrist = elbow + self._along(side * fore, _FOREARM * fore_seen)
            self._paste(picture, self._upper_arm, shoulder, side * upper, upper_seen)
            self._paste(picture, self._forearm, elbow, side * fore, fore_seen)
            hand, hand_seen = (180.0, 1.0) if pushed else (fore, (1 + fore_seen) / 2)
            self._paste(picture, self._hand, wrist, side * hand, hand_seen)

    def _metres(self, x: float, y: float) -> Floats:
        return self._scale * np.array([x, y])

    def _along(self, degrees: float, length: float) -> Floats:
        angle = math.radians(degrees)
        return self._metres(length * math.sin(angle), length * math.cos(angle))

    def _cut(self, sketch: Picture, base: list[int], weave: float) -> _Part:
        """Colour a sketch, shade it towards its outline so that it looks round, and reduce it."""
        left, top, width, height = cv2.boundingRect(sketch[..., 3].copy())
        left, top = left - 8, top - 8
        sketch = sketch[top : top + height + 16, left : left + width + 16]
        depth = cv2.distanceTransform(sketch[..., 3].copy(), cv2.DIST_L2, 3)[..., None]
        shade = 1.05 - 0.4 * np.exp(-depth / 6) + weave * mottle(sketch.shape, 11, self._random)
        paint = np.clip(sketch[..., :3] / 255 * base * shade, 0, 255) * (sketch[..., 3:] / 255)
        pixels = np.dstack([paint, sketch[..., 3]]).astype(np.uint8)
        ratio = self._scale / _DETAIL
        reduced = cv2.resize(pixels, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_AREA)
        joint = (np.array(_at(0, 0)) - (left, top) + 0.5) * ratio - 0.5
        return _Part(np.asarray(reduced, dtype=np.uint8), joint)

    @staticmethod
    def _paste(
        picture: Picture, part: _Part, joint: Floats, degrees: float = 0.0, stretch: float = 1.0
    ) -> None:
        sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        linear = np.array([[cosine, sine * stretch], [-sine, cosine * stretch]])
        offset = joint - linear @ part.joint
        height, width = part.pixels.shape[:2]
        corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ linear.T + offset
        left, top = np.maximum(corners.min(axis=0), 0).astype(int)
        right, bottom = np.maximum(corners.max(axis=0) + 1, 0).astype(int)
        patch = picture[top:bottom, left:right]
        if patch.size:
            placement = np.column_stack([linear, offset - (left, top)])
            layer = cv2.warpAffine(part.pixels, placement, (patch.shape[1], patch.shape[0]))
            clear = cv2.cvtColor(255 - layer[..., 3], cv2.COLOR_GRAY2BGR)
            behind = cv2.multiply(patch, clear, scale=1 / 255)
            patch[:] = cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR))


# A sketch is a part's outline in white, with darker details, on a clear sheet. It is drawn in
# metres from the joint.
_WHITE = (255, 255, 255, 255)


def _sheet() -> Picture:
    return np.zeros((int(1.7 * _DETAIL), int(0.6 * _DETAIL), 4), dtype=np.uint8)


def _at(x: float, y: float) -> tuple[int, int]:
    return round((x + 0.3) * _DETAIL), round((y + 0.65) * _DETAIL)


def _oval(
    sheet: Picture, x: float, y: float, across: float, down: float, ink: tuple[int, ...] = _WHITE
) -> None:
    radii = round(across * _DETAIL), round(down * _DETAIL)
    cv2.ellipse(sheet, _at(x, y), radii, 0, 0, 360, ink, -1)


def _symmetric(sheet: Picture, right_edge: list[tuple[float, float]]) -> None:
    outline = [_at(x, y) for x, y in right_edge] + [_at(-x, y) for x, y in reversed(right_edge)]
    cv2.fillPoly(sheet, [np.array(outline, dtype=np.int32)], _WHITE)


def _limb(length: float, top_radius: float, end_radius: float) -> Picture:
    sheet = _sheet()
    _symmetric(sheet, [(top_radius, 0), (end_radius, length)])
    _oval(sheet, 0, 0, top_radius, 0.75 * top_radius)
    _oval(sheet, 0, length, end_radius, end_radius / 2)
    return sheet


def _torso() -> Picture:
    sheet = _sheet()
    _symmetric(sheet, [(0.06, -0.56), (0.19, -0.505), (0.18, -0.35), (0.155, -0.14), (0.18, 0.05)])
    for height in np.arange(-0.45, 0.02, 0.09):
        _oval(sheet, 0, float(height), 0.008, 0.008, (90, 90, 90, 255))
    return sheet


def _hand() -> Picture:
    sheet = _sheet()
    _oval(sheet, 0, 0.045, 0.042, 0.055)
    for x, length in ((-0.05, 0.09), (-0.03, 0.15), (-0.006, 0.165), (0.018, 0.16), (0.04, 0.135)):
        cv2.line(sheet, _at(x * 0.6, 0.05), _at(x, length), _WHITE, round(0.02 * _DETAIL))
    return sheet


def _head(hair: list[int]) -> Picture:
    sheet = _sheet()
    _oval(sheet, 0, 0.09, 0.045, 0.06, (215, 215, 215, 255))
    _oval(sheet, 0, -0.03, 0.092, 0.102, (*hair, 255))
    _oval(sheet, 0, 0.012, 0.077, 0.092)
    for side in (1, -1):
        _oval(sheet, side * 0.031, -0.005, 0.011, 0.007, (60, 55, 50, 255))
        _oval(sheet, side * 0.032, -0.026, 0.018, 0.003, (*hair, 255))
    _oval(sheet, 0, 0.028, 0.011, 0.006, (205, 205, 215, 255))
    _oval(sheet, 0, 0.06, 0.023, 0.005, (150, 140, 200, 255))
    return sheet
