"""The stick figure that a head and two hands imply, in the blobs' own units."""

from dataclasses import dataclass

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture

GROUND = 0.72
"""The y of the feet."""

_NECK, _SHOULDER, _HIP = np.array([0, 0.12]), np.array([0.11, 0.01]), np.array([0, 0.44])
_STANCE = 0.08
_ARM_BONE, _LEG_BONE = 0.19, 0.24
_SMALLEST_RADIUS = 0.01


@dataclass(frozen=True)
class Figure:
    """x points to the viewer's right and y down, in picture heights."""

    bones: Floats
    """(12, 2, 2) line segments. The first four are the arms."""
    centres: Floats
    """(3, 2) of the head, the left hand and the right hand."""
    radii: Floats
    """(3, 2) of their ellipses."""
    angles: Floats
    """(3,) from x towards y, of each ellipse's first axis, rad."""


def figure_of(parameters: Floats) -> Figure:
    """Join up (15,) blob parameters. The feet stay on the ground, so a low head bends the knees."""
    blobs = parameters.reshape(3, 5)
    head = blobs[0, :2]
    neck, hip = head + _NECK, head + _HIP
    arms, rest = [], [(head, neck), (neck, hip)]
    for side, hand in zip((1, -1), blobs[1:, :2], strict=True):
        shoulder = neck + _SHOULDER * (side, 1)
        foot = np.array([head[0] + side * _STANCE, GROUND])
        elbow = _joint(shoulder, hand, _ARM_BONE, np.array([side, 1.0]))
        knee = _joint(hip, foot, _LEG_BONE, np.array([side, 0.0]))
        arms += [(shoulder, elbow), (elbow, hand)]
        rest += [(neck, shoulder), (hip, knee), (knee, foot)]
    spreads, axes = np.linalg.eigh(blobs[:, [[2, 3], [3, 4]]])
    radii = np.maximum(2 * spreads, _SMALLEST_RADIUS)
    angles = np.arctan2(axes[:, 1, 0], axes[:, 0, 0])
    return Figure(np.array(arms + rest), blobs[:, :2], radii, angles)


def _joint(start: Floats, end: Floats, bone: float, outwards: Floats) -> Floats:
    """Where two bones meet. The bend fades through the pose at which it changes sides."""
    span = end - start
    length = max(float(np.hypot(*span)), 1e-6)
    across = np.array([-span[1], span[0]]) / length
    bend = np.sqrt(max(bone**2 - length**2 / 4, 0.0)) * np.tanh(3 * across @ outwards)
    return (start + end) / 2 + bend * across


def to_pixels(points: Floats, picture: Picture, zoom: float = 1.0) -> Floats:
    """Where (…, 2) points fall in a picture."""
    height, width = picture.shape[:2]
    return points * height * zoom + (np.array([width, height]) - 1) / 2


def draw_figure(picture: Picture, figure: Figure, colour: tuple[int, int, int]) -> None:
    """Paint the whole figure, small enough for its feet to show."""
    zoom, raised = 0.72, np.array([0, 0.08])
    bones = to_pixels(figure.bones - raised, picture, zoom).round().astype(np.int32)
    cv2.polylines(picture, list(bones), False, colour, 3, cv2.LINE_AA)
    centres = to_pixels(figure.centres - raised, picture, zoom)
    sizes = 2 * figure.radii * len(picture) * zoom
    for centre, size, angle in zip(centres, sizes, np.degrees(figure.angles), strict=True):
        cv2.ellipse(picture, (tuple(centre), tuple(size), angle), colour, -1, cv2.LINE_AA)
