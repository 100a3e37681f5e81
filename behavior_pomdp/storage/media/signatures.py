"""Telling the videos and figures that commands wrote from those that users made."""

import re
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.storage.files import writing
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.overwrite import Kind, pattern_kind

_SIGNATURE = b"freebehavior-pomdp "


def figure_kind(command: str, dpi: int, size: tuple[int, int] | None = None) -> Kind:
    """A PNG from Matplotlib with the resolution, and the size in pixels, that `command` gives."""
    header = b"IHDR" + (struct.pack(">II", *size) if size else b"")
    resolution = b"pHYs" + struct.pack(">I", round(dpi / 0.0254))
    marks = (header, b"Software\0Matplotlib", resolution)
    pattern = b"(?s)" + b"".join(b".{0,99}" + re.escape(mark) for mark in marks)
    return pattern_kind(f"a figure from `{command}`", pattern)


def sign_video(path: Path, command: str) -> None:
    """Name the command at the end of an MP4, in a box that players skip."""
    with writing(path), path.open("ab") as file:
        file.write(_signature(command))


def video_kind(command: str, looks_right: Callable[[Picture], bool]) -> Kind:
    """A video signed by `command`. One from release 0.1 is unsigned, and goes by its looks."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 2**20, 0))
            tail = file.read()
        if _SIGNATURE in tail:
            return tail.endswith(_signature(command))
        return b"mp4v" in tail and looks_right(next(read_clip(path))[1])

    return Kind(f"a video from `{command}`", matches)


def looks_like_replay(picture: Picture) -> bool:
    """Whether it has the dimmed caption strip, and the green left end of the belief's bars."""
    if picture.shape[1] != 640:
        return False
    blue, green, red = picture[8:18, 130:132].mean(axis=(0, 1))
    return bool(green - max(blue, red) > 30 and picture[-24:, 320:].max() < 110)


def looks_like_avatar(picture: Picture) -> bool:
    """Whether it has the size of either demo's panels, and their black strip of captions."""
    return picture.shape[:2] in ((268, 960), (268, 640)) and bool(np.median(picture[:24]) < 8)


def looks_like_preview(picture: Picture, source: Picture) -> bool:
    """Whether it is the picture `source`, with most of what is bright dimmed to a third."""
    if picture.shape != source.shape or not (bright := source > 60).any():
        return False
    return bool(np.median(np.abs(picture - source / 3)[bright]) < 8)


def _signature(command: str) -> bytes:
    content = _SIGNATURE + command.encode()
    return struct.pack(">I", 4 + len(content)) + content
