"""A picture with what the pipeline made of it: region, flow, belief and command."""

from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.zernike import flow_field

WIDTH = 640
_GREEN, _RED, _AMBER, _WHITE = (90, 220, 90), (70, 70, 240), (40, 190, 255), (255, 255, 255)
_ARROWS = 7
_ARROW_TIME = 0.15
"""s of motion that an arrow shows."""
_ROW = 20


class HasProbabilities(Protocol):
    """A belief, as far as drawing needs one."""

    @property
    def probabilities(self) -> Floats:
        """(displays + 1,) with the background last."""


def annotate(
    picture: Picture,
    features: Features,
    belief: HasProbabilities | None = None,
    labels: Sequence[str] = (),
    caption: str = "",
    flip: bool = False,
) -> Picture:
    """A BGR copy, WIDTH wide. `labels` name the displays; `flip` is the tracker's own."""
    height = 2 * max(round(WIDTH * picture.shape[0] / picture.shape[1] / 2), 1)
    canvas = np.asarray(
        cv2.resize(picture[:, ::-1] if flip else picture, (WIDTH, height)), np.uint8
    )
    if canvas.ndim == 2:
        canvas = np.dstack([canvas] * 3)
    corners = np.reshape(features.box, (2, 2)) * (WIDTH, height)
    centre, half = corners.mean(axis=0), (corners[1] - corners[0]) / 2
    colour = _RED if features.operator_lost else _GREEN
    cv2.ellipse(canvas, _pixel(centre), _pixel(half), 0, 0, 360, colour, 2, cv2.LINE_AA)
    if features.speed > 0:
        prior = 0.05 * np.trace(features.precision) / len(features.information) + 1e-9
        precision = features.precision + prior * np.eye(len(features.information))
        places, flow = flow_field(np.linalg.solve(precision, features.information), _ARROWS)
        for start, step in zip(centre + half * places, flow * _ARROW_TIME * WIDTH / 4, strict=True):
            if np.hypot(*step) > 3:
                ends = _pixel(start), _pixel(start + step)
                cv2.arrowedLine(canvas, *ends, _AMBER, 1, cv2.LINE_AA, tipLength=0.3)
    if belief is not None:
        bars = list(zip([*labels, "background"], belief.probabilities, strict=False))
        canvas[: _ROW * len(bars) + 8, :200] //= 3
        for row, (label, probability) in enumerate(bars):
            top = 6 + _ROW * row
            cv2.rectangle(canvas, (130, top), (131 + round(62 * probability), top + 13), _GREEN, -1)
            _write(canvas, label[:15], (6, top + 12), 0.45)
    if caption:
        canvas[-30:] //= 3
        _write(canvas, caption, (8, height - 9), 0.6)
    return canvas


def _pixel(place: Floats) -> tuple[int, int]:
    x, y = np.clip(place, -10_000, 10_000)
    return round(float(x)), round(float(y))


def _write(canvas: Picture, text: str, origin: tuple[int, int], size: float) -> None:
    cv2.putText(canvas, text, origin, cv2.FONT_HERSHEY_SIMPLEX, size, _WHITE, 1, cv2.LINE_AA)
