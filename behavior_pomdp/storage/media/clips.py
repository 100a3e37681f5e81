"""Clips: video files, and folders of numbered stills."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from behavior_pomdp import limits
from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.files import reading, visible_entries
from behavior_pomdp.storage.media.h264 import declared_rate
from behavior_pomdp.storage.media.pictures import check_declared_size, decode_file

DEFAULT_FPS = 30.0
VIDEO_SUFFIXES = frozenset(
    {".3g2", ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc", ".m2ts"}
    | {".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogg"}
    | {".ogv", ".qt", ".ts", ".webm", ".wmv", ".y4m"}
)
STILL_SUFFIXES = frozenset(
    {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
_BARE_STREAM = re.compile(rb"\0{2,}\x01[\x01-\x7f]|\xff\xd8|\s*--")
"""How H.264, H.265 and Motion JPEG start outside a container."""


def is_clip(path: Path) -> bool:
    """Whether `path` is named like a video, or is a folder that holds stills."""
    return bool(list_stills(path)) if path.is_dir() else path.suffix.lower() in VIDEO_SUFFIXES


def list_stills(folder: Path) -> list[Path]:
    """A folder's pictures in natural order. Beside numbered ones, a cover picture is no frame."""
    stills = [path for path in visible_entries(folder) if path.suffix.lower() in STILL_SUFFIXES]
    return [path for path in stills if any(map(str.isdecimal, path.stem))] or stills


def read_clip(path: Path, fps: float | None = None) -> Iterator[tuple[float, Picture]]:
    """Stream (seconds from the start, upright BGR picture), with times that always increase.

    `fps` is the rate of stills, by default 30, and of a bare stream that declares none.
    """
    path = Path(path)
    if fps is not None and not 0.01 <= fps <= 1000:
        raise InputError(f"the rate of stills must be from 0.01 to 1000 a second, not {fps:g}")
    with reading(path):
        if path.is_dir():
            yield from _read_stills(path, fps or DEFAULT_FPS)
        else:
            yield from _read_video(path, fps)


def _read_stills(folder: Path, fps: float) -> Iterator[tuple[float, Picture]]:
    stills = list_stills(folder)
    if not stills:
        raise InputError(f"{folder} is a folder with no pictures in it: give a clip")
    for number, still in enumerate(stills):
        with reading(still):
            limits.check_limit(still.stat().st_size, limits.MESSAGE_BYTES, still, "bytes")
            content = still.read_bytes()
        with _naming(still):
            picture = decode_file(content, cv2.IMREAD_COLOR)
        yield number / fps, picture


def _read_video(path: Path, fps: float | None) -> Iterator[tuple[float, Picture]]:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size == 0:
            raise InputError(f"{path} is empty")
        if size < (declared := _declared_size(file, size)):
            raise InputError(
                f"{path} is cut short: it has {size:,} of at least {declared:,} bytes; "
                "copy or record it again"
            )
        with _naming(path):
            check_declared_size(file)  # FFmpeg unpacks a GIF or a TIFF merely to open it
        file.seek(0)
        head = file.read(2**16)
        capture = _open_video(file)
    try:
        width, height = map(capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        with _naming(path):
            limits.check_picture_size(max(int(width), 1), max(int(height), 1))
        if not capture.grab():
            raise InputError(f"{path} is not a video that can be decoded: convert it to H.264 MP4")
        frames = _frames(capture, path)
        # FFmpeg takes every bare stream to have 25 frames a second.
        if _BARE_STREAM.match(head) and capture.get(cv2.CAP_PROP_FRAME_COUNT) <= 0:
            if not (rate := declared_rate(head) or fps):
                raise InputError(
                    f"{path} is a bare stream whose frame rate is unknown: give `import-clips` "
                    f"--fps RATE, or wrap it: ffmpeg -r RATE -i {path.name} -c copy {path.stem}.mp4"
                )
            frames = ((number / rate, picture) for number, (_, picture) in enumerate(frames))
        yield from frames
    finally:
        capture.release()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _open_video(file: BinaryIO) -> cv2.VideoCapture:
    # FFmpeg and OpenCV would print their own lines beside our one.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    log = getattr(cv2.utils, "logging", cv2)
    level = log.getLogLevel()
    log.setLogLevel(0)
    try:
        # By descriptor, a name cannot be taken for a URL or a pattern, and need not be UTF-8.
        capture = cv2.VideoCapture(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG)
    finally:
        log.setLogLevel(level)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # not the default in every release
    return capture


def _frames(capture: cv2.VideoCapture, path: Path) -> Iterator[tuple[float, Picture]]:
    """Stream the pictures of a capture whose first frame has been grabbed."""
    fps = capture.get(cv2.CAP_PROP_FPS)
    period = 1 / (fps if 0 < fps <= 1000 else DEFAULT_FPS)
    start, time = capture.get(cv2.CAP_PROP_POS_MSEC), 0.0
    while True:
        decoded, picture = capture.retrieve()
        if not decoded:
            break
        yield time, np.asarray(picture, np.uint8)
        if not capture.grab():
            # Decoding also stops at a damaged frame. At the true end, nothing more follows.
            if not any(capture.grab() for _ in range(100)):
                return
            break
        stamp = (capture.get(cv2.CAP_PROP_POS_MSEC) - start) / 1000
        # Some containers give no time for the last frames, or for any.
        time = stamp if stamp > time else time + period
    raise InputError(f"{path} is damaged after {time:.1f} s: copy or record it again")


def _declared_size(file: BinaryIO, size: int) -> int:
    """The length that an AVI, Matroska or MP4 container gives for itself; 0 if it gives none.

    FFmpeg plays a cut file to the cut without complaint, and its frame counts are estimates.
    """
    head = file.read(128).ljust(128, b"\0")
    if head.startswith(b"RIFF"):
        length = int.from_bytes(head[4:8], "little")
        return 0 if length == 2**32 - 1 else 8 + length
    if head.startswith(b"\x1a\x45\xdf\xa3") and 0 < (at := head.find(b"\x18\x53\x80\x67")) < 116:
        width = 9 - head[at + 4].bit_length()
        unknown = 2 ** (7 * width) - 1
        length = int.from_bytes(head[at + 4 : at + 4 + width], "big") & unknown
        return 0 if length == unknown else at + 4 + width + length
    end = 0
    while head[4:8] == b"ftyp" and end + 16 <= size:
        file.seek(end)
        length, box, long_length = struct.unpack(">I4sQ", file.read(16))
        length = long_length if length == 1 else length
        # Phones append data of their own, which is not in boxes.
        if length < 8 or (end + length > size and box not in (b"mdat", b"moov", b"moof")):
            break
        end += length
    return end
