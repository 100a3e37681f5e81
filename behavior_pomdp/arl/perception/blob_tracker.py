"""From pictures to the 15 smoothed parameters of a person's head and hands."""

import cv2
import numpy as np

from behavior_pomdp.arl.perception.blob_filter import BlobFilter
from behavior_pomdp.arl.perception.blob_regions import Regions, find_regions
from behavior_pomdp.arl.perception.blobs import LABELLINGS, fit_blobs
from behavior_pomdp.arl.perception.skin import DEFAULT_SKIN, SkinColour
from behavior_pomdp.arrays import Floats, Picture

_HEIGHT = 120
"""Pictures are reduced to this many rows."""
_LONGEST_GAP = 0.5
"""Seconds without the person, after which tracking starts afresh."""
_PATIENCE = 1.5
"""Seconds for which the blobs may look wrongly named before they are renamed."""
_CLEAR_MARGIN = 0.04
"""How much less odd another naming must be for this one to look wrong."""
_GUIDE_SHARE = 0.5
"""Of the way from the Kalman filter's prediction to the guide, at which the fit starts."""
_OVERLAP = 1.3
"""Hands overlap if they are closer than this many times the sum of their Γxx."""
_SMALLEST_PERSON, _LARGEST_REGION = 1.5e-3, 0.3
"""Square picture heights."""
_VARIANCE_ALONE, _VARIANCE_SHARED = 0.003**2, 0.006**2
_COLOURS = ((255, 255, 255), (80, 200, 80), (255, 140, 60))


class BlobTracker:
    """Skin mask, regions, EM and Kalman smoothing. `mirrored` says that the camera mirrors."""

    def __init__(self, skin: SkinColour = DEFAULT_SKIN, mirrored: bool = False) -> None:
        self.skin, self._mirrored = skin, mirrored
        self._filter: BlobFilter | None = None
        self._time = self._seen_at = self._plausible_at = -np.inf
        # Compile now, so that the first picture is not late.
        fit_blobs(find_regions(skin.mask(np.zeros((2, 2, 3), np.uint8))), np.ones((3, 5)))

    def step(self, picture: Picture, time: float, guide: Floats | None = None) -> Floats | None:
        """(15,) parameters in the order of BLOB_PARTS, or None if nobody is in view.

        `guide` is a prediction of them for this moment. It names the blobs and starts the fit,
        together with the Kalman filter's own prediction.
        """
        regions = find_regions(self.skin.mask(self._reduce(picture)))
        elapsed, self._time = time - self._time, time
        if elapsed < 0 or time - self._seen_at > _LONGEST_GAP:
            self._filter = None
        if regions.areas.sum() < _SMALLEST_PERSON or regions.areas[0] > _LARGEST_REGION:
            return None
        if self._filter is None:
            self._filter, self._plausible_at = BlobFilter(_first_guess(regions)), time
            self._seen_at = time
        before = self._filter.values
        self._filter.predict(time - self._seen_at)
        self._seen_at = time
        expected = _proper(self._filter.values)
        if guide is not None:
            places = guide.reshape(3, 5)[:, :2]
            misses = np.linalg.norm(expected[LABELLINGS, :2] - places, axis=2).sum(axis=1)
            order = LABELLINGS[misses.argmin()]
            self._filter.relabel(order)
            expected = expected[order]
            expected[:, :2] += _GUIDE_SHARE * (places - expected[:, :2])
            self._plausible_at = time
        blobs, seen, alone = fit_blobs(regions, expected)
        if guide is None and _bounced(before, expected, blobs):
            blobs, seen, alone = blobs[[0, 2, 1]], seen[[0, 2, 1]], alone[[0, 2, 1]]
        variances = np.where(alone, _VARIANCE_ALONE, np.where(seen, _VARIANCE_SHARED, np.inf))
        self._filter.update(blobs, variances)
        oddities = _oddity(self._filter.values[LABELLINGS])
        if oddities[0] - oddities.min() < _CLEAR_MARGIN:
            self._plausible_at = time
        elif time - self._plausible_at > _PATIENCE:
            self._filter.relabel(LABELLINGS[oddities.argmin()])
        return _proper(self._filter.values).ravel()

    def annotate(self, picture: Picture, parameters: Floats | None) -> Picture:
        """A copy of the picture with all but skin dimmed, and the blobs outlined."""
        shown = np.where(self.skin.mask(picture)[:, :, None], picture, picture // 3)
        height, width = shown.shape[:2]
        angles = np.linspace(0, 2 * np.pi, 32)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        blobs = () if parameters is None else parameters.reshape(3, 5)
        for (x, y, xx, xy, yy), colour in zip(blobs, _COLOURS, strict=False):
            outline = (2 * circle @ [[xx, xy], [xy, yy]] + (x, y)) * height
            outline = outline * (-1 if self._mirrored else 1, 1) + (width / 2, height / 2)
            cv2.polylines(shown, [outline.astype(np.int32)], True, colour, 2, cv2.LINE_AA)
        return shown

    def _reduce(self, picture: Picture) -> Picture:
        height, width = picture.shape[:2]
        if height > _HEIGHT:
            size = (max(round(width * _HEIGHT / height), 1), _HEIGHT)
            picture = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR))
        return picture[:, ::-1] if self._mirrored else picture


def _proper(blobs: Floats) -> Floats:
    """The blobs with shapes that are positive definite, which a prediction need not be."""
    blobs = blobs.copy()
    blobs[:, 2::2] = np.maximum(blobs[:, 2::2], 0.004)
    limit = 0.95 * np.sqrt(blobs[:, 2] * blobs[:, 4])
    blobs[:, 3] = np.minimum(np.maximum(blobs[:, 3], -limit), limit)
    return blobs


def _bounced(before: Floats, expected: Floats, found: Floats) -> bool:
    """Whether the hands were named as if they had crossed, but only met, as in a clap.

    They were expected to overlap, and they did so neither in the last picture nor in this one.
    """
    gaps = np.array([blobs[1, :2] - blobs[2, :2] for blobs in (before, expected, found)])
    overlap = np.hypot(*gaps.T) < _OVERLAP * (before[1, 2] + before[2, 2])
    return bool(gaps[0] @ gaps[2] < 0 and overlap.tolist() == [False, True, False])


def _oddity(blobs: Floats) -> Floats:
    """(n,) how unlike a person (n, 3, 5) blobs are: a head is high, broad and between the hands."""
    x, y, xx, xy, yy = blobs[:, 0].T
    left, right = blobs[:, 1, 0], blobs[:, 2, 0]
    breadth = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    crossed = np.maximum(right - left, 0) + np.maximum(x - left, 0) + np.maximum(right - x, 0)
    return crossed + 0.4 * y - 10 * breadth


def _first_guess(regions: Regions) -> Floats:
    """A blob on each of the largest regions. Hands that are out of sight hang below the head."""
    blobs = np.zeros((3, 5))
    count = min(len(regions.areas), 3)
    blobs[:count, :2] = regions.centres[:count]
    blobs[:count, 2::2] = regions.halves[:count] / 2
    if count == 3:
        return blobs[LABELLINGS[_oddity(blobs[LABELLINGS]).argmin()]]
    x, y = regions.centres[0]
    size = np.sqrt(regions.areas[0])
    for hand in range(count, 3):
        side = -1.0 if hand == 2 and blobs[1, 0] > x else 1.0
        blobs[hand] = (x + 2 * side * size, min(y + 4 * size, 0.5), size / 6, 0, size / 6)
    return blobs if blobs[1, 0] > blobs[2, 0] else blobs[[0, 2, 1]]
