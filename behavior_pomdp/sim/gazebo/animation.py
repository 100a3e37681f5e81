"""The README's animation: python -m behavior_pomdp.sim.gazebo.animation VIDEO GIF"""

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from behavior_pomdp.errors import OutputError
from behavior_pomdp.storage.atomic import replacing
from behavior_pomdp.storage.media.clips import read_clip

MOST_BYTES = 2_000_000
_WIDTH = 640
_START = 0.5
"""Seconds into the video, which begins while the nodes are still starting."""
_EVERY, _FRAME_MILLISECONDS = 6, 150
"""Every sixth frame of ten a second, at four times the speed."""
_COLOURS = 64
_TOLERANCES = (6, 8, 10, 13, 16, 24)
"""Changes of a pixel, in grey levels, to pass over. A GIF stores only the pixels that change."""


def write_animation(video: Path, output: Path) -> None:
    """Shrink a video to a GIF of less than MOST_BYTES."""
    frames = []
    for index, (time, picture) in enumerate(read_clip(video)):
        if index % _EVERY == 0 and time >= _START:
            size = (_WIDTH, _WIDTH * picture.shape[0] // picture.shape[1])
            frames.append(cv2.resize(picture[..., ::-1], size, interpolation=cv2.INTER_AREA))
    sample = Image.fromarray(np.vstack(frames[::10]))
    palette = sample.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    with replacing(output) as scratch:
        for tolerance in _TOLERANCES:
            shown, images = frames[0].copy(), []
            for frame in frames:
                changed = cv2.absdiff(frame, shown).max(axis=2) > tolerance
                shown[changed] = frame[changed]
                image = Image.fromarray(shown)
                images.append(image.quantize(palette=palette, dither=Image.Dither.NONE))
            first, *rest = images
            first.save(
                scratch, save_all=True, append_images=rest, duration=_FRAME_MILLISECONDS, loop=0
            )
            if scratch.stat().st_size < MOST_BYTES:
                return
        raise OutputError(f"{video} does not fit in a GIF of {MOST_BYTES:,} bytes")


if __name__ == "__main__":
    write_animation(*map(Path, sys.argv[1:]))
