"""A video of a run: the room on the left, and on the right what the tracker sees."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import OutputError

if TYPE_CHECKING:
    from behavior_pomdp.nodes.sim_director import Director

_FPS = 10
"""That of the overview camera."""
_HEIGHT, _WIDTH = 360, 480
"""Of each half."""


@contextmanager
def filming(director: "Director", path: Path, overview_topic: str) -> Iterator[None]:
    """Write a frame for each picture of the overview camera, so the video keeps simulated time."""
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), _FPS, (2 * _WIDTH, _HEIGHT))
    if not video.isOpened():
        raise OutputError(f"cannot write {path}")
    frame = np.zeros((_HEIGHT, 2 * _WIDTH, 3), np.uint8)
    room, seen = frame[:, :_WIDTH], frame[:, _WIDTH:]

    def on_room(_: float, picture: Picture) -> None:
        if seen.any():
            _fit(picture, room)
            if director.caption:
                room[-22:] //= 3
                text, font = f"the operator shows: {director.caption}", cv2.FONT_HERSHEY_SIMPLEX
                cv2.putText(room, text, (6, _HEIGHT - 7), font, 0.45, (255,) * 3, 1, cv2.LINE_AA)
            video.write(frame)

    try:
        with (
            director.watching(overview_topic, on_room),
            director.watching("debug_image", lambda _, picture: _fit(picture, seen)),
        ):
            yield
    finally:
        video.release()


def _fit(picture: Picture, panel: Picture) -> None:
    """Draw a picture of any shape in the middle of a panel."""
    scale = min(_HEIGHT / picture.shape[0], _WIDTH / picture.shape[1])
    height, width = (max(round(scale * side), 1) for side in picture.shape[:2])
    top, left = (_HEIGHT - height) // 2, (_WIDTH - width) // 2
    small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    panel[top : top + height, left : left + width] = small
