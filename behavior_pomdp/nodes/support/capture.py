"""Pictures from a camera device or a video file, read by a thread that keeps only the newest."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.media.clips import read_clip

_SIZE = (640, 480)
_RETRY_TIME = 1.0
_FAILED_READS = 3
"""In a row, after which a camera has failed. Webcams lose a frame now and then."""
_NEVER_READ = (
    "it opens, but cannot be read. End any program that uses it. A Raspberry Pi camera module "
    "needs libcamera: run camera_ros, and take its topic"
)


def is_device(source: str) -> bool:
    """Whether `source` is a camera's number or device file, and not a video."""
    return source.isdecimal() or source.startswith("/dev/")


def read_device(source: str) -> Iterator[tuple[float, Picture]]:
    """Stream (seconds on the steady clock, BGR picture) until the camera fails, which raises."""
    device = f"/dev/video{int(source)}" if source.isdecimal() else source
    if not Path(device).exists():
        present = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
        raise InputError(f"there is no camera {device}; this machine has {present}")
    if not os.access(device, os.R_OK | os.W_OK):
        raise InputError(f"no permission to open {device}: join the group `video` and log in again")
    camera = cv2.VideoCapture(os.path.realpath(device), cv2.CAP_V4L2)
    try:
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, _SIZE[0])
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, _SIZE[1])
        failures, cause = 0, _NEVER_READ if camera.isOpened() else "is it in use, or no camera?"
        while failures < _FAILED_READS:
            read, picture = camera.read()
            failures = 0 if read else failures + 1
            if read:
                cause = "is it unplugged?"
                yield time.monotonic(), np.asarray(picture, np.uint8)
        raise InputError(f"{device} gives no pictures: {cause}")
    finally:
        camera.release()


class Capture:
    """Opens `source` at once, so that a wrong one is refused, and reads it after `start`.

    A video plays once, at its own pace. A camera that fails is opened again.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.trouble = ""
        """Why there are no pictures."""
        self._live = is_device(source)
        pictures = read_device(source) if self._live else read_clip(Path(source).expanduser())
        first = next(pictures)
        self._pictures = pictures if self._live else chain([first], pictures)
        self._newest: list[tuple[float, Picture]] = []
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, notify: Callable[[], None]) -> None:
        """Start reading. The thread calls `notify` when there is a picture to `take`."""
        self._thread = threading.Thread(target=self._read, args=[notify], daemon=True)
        self._thread.start()

    def take(self) -> tuple[float, Picture] | None:
        """The newest picture and its time on the steady clock, unless it has been taken."""
        return self._newest.pop() if self._newest else None

    def close(self) -> None:
        """Stop reading."""
        self._closed.set()
        if self._thread:
            self._thread.join(_RETRY_TIME)

    def _read(self, notify: Callable[[], None]) -> None:
        origin = 0.0 if self._live else time.monotonic()
        while True:
            try:
                for moment, picture in self._pictures:
                    if self._closed.wait(origin + moment - time.monotonic()):
                        return
                    self._newest[:], self.trouble = [(origin + moment, picture)], ""
                    notify()
                self.trouble = "the video has ended"
            except InputError as error:
                self.trouble = str(error)
            if not self._live or self._closed.wait(_RETRY_TIME):
                return
            self._pictures = read_device(self.source)
