"""A person's channels as a stick figure: from keypoints, or implied by a head and two hands."""

from dataclasses import dataclass

import cv2
import numpy as np

from behavior_pomdp.arl.channels import KEYPOINT_PARTS
from behavior_pomdp.arrays import Floats, Picture

HEAD, HANDS, SHOULDERS, HIP = 0, slice(1, 3), slice(5, 7), 7
"""The rows of an (8, 2) pose, which is in the order of KEYPOINT_PARTS."""
ARM_JOINTS = ("left_shoulder", "left_elbow", "right_shoulder", "right_elbow")
"""Those of urdf/avatar.urdf."""
GROUND = 0.72
"""The y of the feet."""

Colour = tuple[int, int, int]

_NECK, _SHOULDER, _HIP = np.array([0, 0.12]), np.array([0.11, 0.01]), np.array([0, 0.44])
_STANCE = 0.08
_ARM_BONE, _LEG_BONE = 0.19, 0.24
_SMALLEST_RADIUS = 0.01
_FRAMING_GAIN = 0.01
_SHAPES = np.array([[0.029, 0, 0.038], [0.012, 0, 0.012], [0.012, 0, 0.012]])
"""Blobs for a head and hands that were not measured."""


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


def torso_length(pose: Floats) -> float:
    """From the shoulders to the hip. Unlike a width, it stays as a person turns."""
    return max(float(np.linalg.norm(pose[SHOULDERS].mean(axis=0) - pose[HIP])), 1e-6)


def implied_pose(places: Floats) -> Floats:
    """(8, 2) a pose that faces the viewer, with the head and the hands at (3, 2) places."""
    head, *hands = places
    shoulders = head + _NECK + _SHOULDER * [(1, 1), (-1, 1)]
    elbows = [
        _joint(shoulder, hand, _ARM_BONE, np.array([side, 1.0]))
        for side, shoulder, hand in zip((1, -1), shoulders, hands, strict=True)
    ]
    return np.vstack([places, elbows, shoulders, head + _HIP])


def upper_bones(pose: Floats) -> Floats:
    """(8, 2, 2) the upper arm and forearm of each side, the neck, the spine and the shoulders."""
    points = np.vstack([pose, pose[SHOULDERS].mean(axis=0)])
    return points[[(5, 3), (3, 1), (6, 4), (4, 2), (0, 8), (8, 7), (8, 5), (8, 6)], :]


def figure_of(values: Floats) -> Figure:
    """Join up (16,) keypoints, (15,) blob parameters or (6,) places. A low hip bends the knees."""
    if len(values) == len(KEYPOINT_PARTS):
        pose, shapes = values.reshape(-1, 2), _SHAPES
    else:
        blobs = values.reshape(3, -1)
        pose, shapes = implied_pose(blobs[:, :2]), blobs[:, 2:] if blobs[:, 2:].size else _SHAPES
    legs = []
    for side in (1, -1):
        foot = np.array([pose[HIP, 0] + side * _STANCE, GROUND])
        knee = _joint(pose[HIP], foot, _LEG_BONE, np.array([side, 0.0]))
        legs += [(pose[HIP], knee), (knee, foot)]
    spreads, axes = np.linalg.eigh(shapes[:, [[0, 1], [1, 2]]])
    radii = np.maximum(2 * spreads, _SMALLEST_RADIUS)
    angles = np.arctan2(axes[:, 1, 0], axes[:, 0, 0])
    return Figure(np.vstack([upper_bones(pose), legs]), pose[:3], radii, angles)


def arm_angles(figure: Figure) -> Floats:
    """(4,) ARM_JOINTS in the picture's plane, rad: outwards from hanging, and from straight."""
    x, y = (figure.bones[:4, 1] - figure.bones[:4, 0]).T
    upper, fore = np.arctan2(x * (1, 1, -1, -1), y).reshape(2, 2).T
    # Each angle has to jump somewhere. That is where an arm cannot go.
    shoulders = (upper + 0.75 * np.pi) % (2 * np.pi) - 0.75 * np.pi
    return np.column_stack([shoulders, (fore - upper + np.pi) % (2 * np.pi) - np.pi]).ravel()


class Framing:
    """Brings keypoints to the size and height of a figure that stands on the ground.

    Both adapt over some seconds, so a crouch shows, and a step away from the camera does not last.
    """

    def __init__(self) -> None:
        self._usual: Floats | None = None

    def fit(self, keypoints: Floats) -> Floats:
        """(16,) the next keypoints of a stream, moved and scaled."""
        pose = keypoints.reshape(-1, 2)
        now = np.array([torso_length(pose), pose[HIP, 1]])
        usual = now if self._usual is None else self._usual
        torso, hip = self._usual = usual + _FRAMING_GAIN * (now - usual)
        return ((pose - (0, hip)) * (_HIP - _NECK)[1] / torso + (0, GROUND - 2 * _LEG_BONE)).ravel()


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


def draw_bones(picture: Picture, pose: Floats, colour: Colour) -> None:
    """Paint an (8, 2) pose where it was seen."""
    bones = to_pixels(upper_bones(pose), picture).round().astype(np.int32)
    cv2.polylines(picture, list(bones), False, colour, 2, cv2.LINE_AA)


def draw_figure(picture: Picture, figure: Figure, colour: Colour) -> None:
    """Paint the whole figure, small enough for its feet to show."""
    zoom, raised = 0.72, np.array([0, 0.08])
    bones = to_pixels(figure.bones - raised, picture, zoom).round().astype(np.int32)
    cv2.polylines(picture, list(bones), False, colour, 3, cv2.LINE_AA)
    centres = to_pixels(figure.centres - raised, picture, zoom)
    sizes = 2 * figure.radii * len(picture) * zoom
    for centre, size, angle in zip(centres, sizes, np.degrees(figure.angles), strict=True):
        cv2.ellipse(picture, (tuple(centre), tuple(size), angle), colour, -1, cv2.LINE_AA)
