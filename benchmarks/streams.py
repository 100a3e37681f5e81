"""Recorded clips as a robot's camera would give them: moving, slow, uneven, and without ends."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture

Film = Sequence[tuple[float, Picture]]
"""(seconds, picture)."""
Change = Callable[[Film, int], Film]
"""A film and a seed give another film."""
PAUSE = 1.0
"""s for which a joined clip's first picture stands before it, and its last one after it."""


def unchanged(film: Film, seed: int = 0) -> Film:
    """The film as it was recorded."""
    return film


def moving_camera(film: Film, seed: int = 0) -> Film:
    """15% nearer, panning 35 px/s, zooming 4%/s, and shaking by 1.5 px and 0.2° a frame.

    Pixels are those of a picture 640 wide. Odd seeds pan the other way.
    """
    rng, moved = np.random.default_rng(seed), []
    middle = (film[0][0] + film[-1][0]) / 2
    for time, picture in film:
        height, width = picture.shape[:2]
        zoom = 1.15 * 1.04 ** (time - film[0][0])
        view = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 0.2), zoom)
        pan = np.array([(-1) ** seed * 35 * (time - middle), 0])
        view[:, 2] += (pan + rng.normal(0, 1.5, 2)) * width / 640
        warped = cv2.warpAffine(picture, view, (width, height), borderMode=cv2.BORDER_REFLECT)
        moved.append((time, warped))
    return moved


def every_third(film: Film, seed: int = 0) -> Film:
    """A third of the frame rate."""
    return film[::3]


def dropping(film: Film, seed: int = 0) -> Film:
    """About half of the frames lost, in bursts of 1 to 5."""
    rng, kept, place = np.random.default_rng(seed), [], 0
    while place < len(film):
        run, burst = rng.integers(1, 6, 2)
        kept += film[place : place + run]
        place += run + burst
    return kept


def joined(films: Sequence[Film]) -> tuple[Film, list[tuple[float, float]]]:
    """One stream with still pauses and hard cuts, and when each film begins and ends in it."""
    stream: list[tuple[float, Picture]] = []
    spans, now = [], 0.0
    for film in films:
        length = film[-1][0] - film[0][0]
        period, start = length / (len(film) - 1), now + PAUSE
        stream += _held(film[0][1], now, period)
        stream += [(start + time - film[0][0], picture) for time, picture in film]
        stream += _held(film[-1][1], start + length + period, period)
        spans.append((start, start + length))
        now = stream[-1][0] + period
    return stream, spans


def _held(picture: Picture, start: float, period: float) -> Iterator[tuple[float, Picture]]:
    return ((start + step * period, picture) for step in range(round(PAUSE / period)))
