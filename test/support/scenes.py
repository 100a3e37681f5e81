"""Films changed as a room would change them: by light, by a fan, and by a second person."""

from collections.abc import Sequence

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture

Film = Sequence[tuple[float, Picture]]
"""(seconds, BGR picture)."""


def _lit(picture: Picture, gain: Floats) -> Picture:
    return (picture * gain[..., None].astype(np.float32)).astype(np.uint8)


def shadow(film: Film, seed: int = 0) -> Film:
    """The soft edge of a 30% shadow drifts across the picture in 5 s. Odd seeds go back."""
    across = np.linspace(-0.5, 0.5, film[0][1].shape[1])[None] * (-1) ** seed
    return [(t, _lit(p, 0.85 + 0.15 * np.tanh(20 * (across + 0.4 - t / 5)))) for t, p in film]


def light_bands(film: Film, seed: int = 0) -> Film:
    """Three bands of ±15% roll down the picture twice a second, as mains lighting makes them."""
    down = np.linspace(0, 3, len(film[0][1]))[:, None] + 0.37 * seed
    return [(t, _lit(p, 0.85 + 0.15 * np.sin(2 * np.pi * (down - 2 * t)))) for t, p in film]


def dusk(film: Film, seed: int = 0) -> Film:
    """A quarter of the light, with noise of 6 grey levels."""
    rng = np.random.default_rng(seed)
    noisy = ((t, p / 4 + 6 * rng.standard_normal(p.shape, np.float32)) for t, p in film)
    return [(t, np.clip(p, 0, 255).astype(np.uint8)) for t, p in noisy]


def fan(film: Film, seed: int = 0) -> Film:
    """Three blades turn at the height of the shoulders. Odd seeds have them on the other side."""
    height, width = film[0][1].shape[:2]
    centre, changed = (width * (1 + 4 * (seed % 2)) // 6, 2 * height // 5), []
    for time, picture in film:
        picture = picture.copy()
        for angle in 700 * time + np.arange(3) * 120:
            cv2.ellipse(picture, centre, (height // 7,) * 2, angle, 0, 50, (70, 70, 70), -1)
        changed.append((time, picture))
    return changed


DISTURBANCES = (shadow, light_bands, dusk, fan)


def at(film: Film, time: float) -> Picture:
    """The picture that shows at this time: the first before the film, and the last after it."""
    return film[max(int(np.searchsorted([t for t, _ in film], time, "right")) - 1, 0)][1]


def side_by_side(first: Film, second: Film, delay: float, fps: float = 15.0) -> Film:
    """The middle halves of two films, of which the second begins `delay` s after the first."""
    quarter = first[0][1].shape[1] // 4
    times = np.arange(0, max(first[-1][0], delay + second[-1][0]), 1 / fps)
    pairs = ((t, (at(first, t), at(second, t - delay))) for t in times.tolist())
    return [(t, np.hstack([half[:, quarter:-quarter] for half in both])) for t, both in pairs]
