"""A picture with what the pipeline made of it: skeletons or flow, the belief and the command."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.vision.body.skeleton import BONES, NOSE
from behavior_pomdp.vision.features import Features, Scene
from behavior_pomdp.vision.zernike import flow_field, mirror_signs, order_of

WIDTH = 640
_GREEN, _GREY, _AMBER, _WHITE = (90, 220, 90), (150, 150, 150), (40, 190, 255), (255, 255, 255)
_ARROWS = 7
_ARROW_TIME = 0.15
"""s of motion that an arrow shows."""
_ROW = 20


def annotate(
    picture: Picture,
    scene: Scene,
    bars: Sequence[tuple[str, float]] = (),
    caption: str = "",
    flip: bool = False,
    operator: int | None = None,
) -> Picture:
    """A BGR copy, WIDTH wide. `bars` are named probabilities; `flip` is the tracker's own.

    Whoever may command is green, anybody else amber, and somebody who is turned away grey.
    """
    height = 2 * max(round(WIDTH * picture.shape[0] / picture.shape[1] / 2), 1)
    canvas = np.asarray(
        cv2.resize(picture[:, ::-1] if flip else picture, (WIDTH, height)), np.uint8
    )
    if canvas.ndim == 2:
        canvas = np.dstack([canvas] * 3)
    for subject in scene.subjects:
        if len(subject.keypoints):
            _draw_skeleton(canvas, subject, operator)
        else:
            _draw_flow(canvas, subject)
    if bars:
        canvas[: _ROW * len(bars) + 8, :200] //= 3
    for row, (label, probability) in enumerate(bars):
        top = 6 + _ROW * row
        cv2.rectangle(canvas, (130, top), (131 + round(62 * probability), top + 13), _GREEN, -1)
        _write(canvas, label[:15], (6, top + 12), 0.45)
    if caption:
        canvas[-30:] //= 3
        _write(canvas, caption, (8, height - 9), 0.6)
    return canvas


def mirror_image(scene: Scene) -> Scene:
    """The scene as it is drawn on the mirrored picture."""

    def turned(subject: Features) -> Features:
        signs = np.kron([-1, 1], mirror_signs(order_of(len(subject.information) // 2)))
        return replace(
            subject,
            precision=subject.precision * np.outer(signs, signs),
            information=subject.information * signs,
            box=subject.box[[2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0),
            keypoints=subject.keypoints * (-1, 1, 1) + (1, 0, 0),
        )

    return Scene(scene.time, tuple(map(turned, scene.subjects)))


def _draw_skeleton(canvas: Picture, subject: Features, operator: int | None) -> None:
    colour = _GREEN if operator in (None, subject.identity) else _AMBER
    colour = colour if subject.facing else _GREY
    places, seen = subject.keypoints[:, :2] * canvas.shape[1::-1], subject.keypoints[:, 2] > 0.5
    for a, b in BONES:
        if seen[a] and seen[b]:
            cv2.line(canvas, _pixel(places[a]), _pixel(places[b]), colour, 2, cv2.LINE_AA)
    for place in places[seen]:
        cv2.circle(canvas, _pixel(place), 3, _WHITE, -1, cv2.LINE_AA)
    if operator == subject.identity:
        above = places[NOSE] - (32, 0.6 * abs(places[0, 0] - places[1, 0]) + 6)
        _write(canvas, "operator", _pixel(np.maximum(above, 14)), 0.5, _GREEN)


def _draw_flow(canvas: Picture, subject: Features) -> None:
    corners = np.reshape(subject.box, (2, 2)) * canvas.shape[1::-1]
    centre, half = corners.mean(axis=0), (corners[1] - corners[0]) / 2
    cv2.ellipse(canvas, _pixel(centre), _pixel(half), 0, 0, 360, _GREEN, 2, cv2.LINE_AA)
    if subject.speed > 0:
        prior = 0.05 * np.trace(subject.precision) / len(subject.information) + 1e-9
        precision = subject.precision + prior * np.eye(len(subject.information))
        places, flow = flow_field(np.linalg.solve(precision, subject.information), _ARROWS)
        for start, step in zip(centre + half * places, flow * _ARROW_TIME * WIDTH / 4, strict=True):
            if np.hypot(*step) > 3:
                ends = _pixel(start), _pixel(start + step)
                cv2.arrowedLine(canvas, *ends, _AMBER, 1, cv2.LINE_AA, tipLength=0.3)


def _pixel(place: Floats) -> tuple[int, int]:
    x, y = np.clip(place, -10_000, 10_000)
    return round(float(x)), round(float(y))


def _write(
    canvas: Picture,
    text: str,
    origin: tuple[int, int],
    size: float,
    colour: tuple[int, int, int] = _WHITE,
) -> None:
    cv2.putText(canvas, text, origin, cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
