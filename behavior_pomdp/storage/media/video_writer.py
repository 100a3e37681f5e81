"""Writing a video that plays at the pace of its pictures' stamps."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import OutputError
from behavior_pomdp.storage.atomic import replacing

_RATE = 30.0
_LONGEST_GAP = 5.0
"""s. A stamp that is further ahead, or that runs backwards, just gives the next frame."""


class VideoWriter:
    """MPEG-4 at a steady rate: pictures are repeated or left out to keep to their stamps."""

    def __init__(self, path: Path) -> None:
        self._path, self._count = path, 0
        self._writer = cv2.VideoWriter()
        self._last: tuple[float, Picture] | None = None
        self._clock = 0.0
        """s into the video of the last picture."""

    def add(self, time: float, picture: Picture) -> None:
        """Add a BGR picture, scaled to the size of the first."""
        if self._last is None:
            # OpenCV's wheels have no H.264 encoder.
            codec, size = cv2.VideoWriter.fourcc(*"mp4v"), picture.shape[1::-1]
            self._writer.open(str(self._path), cv2.CAP_FFMPEG, codec, _RATE, size)
        else:
            gap, before = time - self._last[0], self._last[1]
            self._clock += gap if 0 <= gap <= _LONGEST_GAP else 1 / _RATE
            self._hold(before, round(self._clock * _RATE))
            picture = cv2.resize(picture, before.shape[1::-1]).astype("uint8", copy=False)
        self._last = time, picture

    def close(self) -> bool:
        """Finish the file, and say whether it is whole. OpenCV itself reports no failure."""
        if self._last is not None:
            self._hold(self._last[1], self._count + 1)
        self._writer.release()
        written = cv2.VideoCapture(str(self._path), cv2.CAP_FFMPEG)
        return 0 < self._count == written.get(cv2.CAP_PROP_FRAME_COUNT)

    def _hold(self, picture: Picture, until: int) -> None:
        while self._count < until:
            self._writer.write(picture)
            self._count += 1


@contextmanager
def writing_video(path: Path) -> Iterator[VideoWriter]:
    """Yield a writer whose video becomes `path` if the block succeeds."""
    # FFmpeg reads meaning into a name with % or : in it, so it gets a name of ours.
    with TemporaryDirectory() as folder:
        encoded = Path(folder) / "video.mp4"
        writer = VideoWriter(encoded)
        yield writer
        if not writer.close():
            raise OutputError(
                f"cannot write {path}: encoding failed; is {encoded.parents[1]} full?"
            )
        with replacing(path) as scratch:
            shutil.move(encoded, scratch)
