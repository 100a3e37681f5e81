"""The gestures that `teach` suggests: in words, and shown by a drawn person."""

import time
from functools import lru_cache

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.sim.drawn_moves import STARTER_MOVES
from behavior_pomdp.sim.operator import GeneratedOperator

SUGGESTIONS = {
    "left": "point to your left",
    "right": "point to your right",
    "stop": "raise a palm",
    "follow": "wave",
    "come": "beckon",
}
"""The starter model's gestures, by action."""
_FPS = 12
_SHARE = 0.35
"""Of the picture's width."""


def with_example(picture: Picture, action: str) -> Picture:
    """A BGR picture with this moment of the action's example in its top right corner."""
    frames = _frames(action)
    frame = frames[int(time.monotonic() * _FPS) % len(frames)]
    scale = min(_SHARE * picture.shape[1] / frame.shape[1], picture.shape[0] / frame.shape[0])
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    picture[: small.shape[0], -small.shape[1] :] = small
    return picture


@lru_cache(maxsize=len(SUGGESTIONS))
def _frames(action: str) -> list[Picture]:
    """Mirrored like the preview, so that the operator can copy it as they see it."""
    hold = 0.0 if action in ("follow", "come") else 0.8
    take = GeneratedOperator(fps=_FPS).take(STARTER_MOVES[action], hold=hold)
    return [np.ascontiguousarray(picture[:, ::-1]) for _, picture in take]
