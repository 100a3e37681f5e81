"""The regions of a skin mask that may be a head or a hand, in the units of `blobs`."""

from dataclasses import dataclass

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Integers, Picture
from behavior_pomdp.compiled import kernel

MOST_REGIONS = 4
"""A face sometimes falls into two."""

_SMALLEST_REGION, _SMALLEST_TORSO = 4e-4, 0.08
"""Square picture heights."""
# In radii of the largest disc that fits into the mask: how deep a torso's core lies, which no head
# or arm reaches, and how far the torso goes beyond its core.
_CORE_DEPTH, _TORSO_REACH = 0.6, 0.8
_SMALLEST_HEAD = 0.05
"""In squares of that radius."""


@dataclass(frozen=True)
class Regions:
    """The largest connected regions of a mask, largest first."""

    points: Floats
    """(p, 2) their pixels."""
    owners: Integers
    """(p,) the region of each."""
    pixel: float
    """The side of a pixel."""
    areas: Floats
    """(r,)."""
    centres: Floats
    """(r, 2)."""
    halves: Floats
    """(r, 2) half the width and the height."""


def find_regions(mask: Picture) -> Regions:
    """The largest regions of a (height, width) mask, specks and a torso aside."""
    mask = _without_torso(mask)
    count, labels, boxes, centres = cv2.connectedComponentsWithStats(mask, connectivity=8)
    pixel, middle = 1 / mask.shape[0], (np.array(mask.shape[::-1]) - 1) / 2
    areas = boxes[:, cv2.CC_STAT_AREA] * pixel**2
    kept = 1 + np.argsort(-areas[1:], kind="stable")[:MOST_REGIONS]
    kept = kept[areas[kept] >= _SMALLEST_REGION]
    places = np.full(count, -1)
    places[kept] = np.arange(len(kept))
    points, owners = _gather(np.asarray(labels), places, int(boxes[kept, cv2.CC_STAT_AREA].sum()))
    return Regions(
        (points - middle) * pixel,
        owners,
        pixel,
        areas[kept],
        (centres[kept] - middle) * pixel,
        boxes[kept, 2:4] * pixel / 2,
    )


def _without_torso(mask: Picture) -> Picture:
    """A skin-coloured shirt, or none, joins head and arms into one region. Cut out its middle.

    A face near the camera can be as large, but has no head on top of it.
    """
    least = _SMALLEST_TORSO * len(mask) ** 2
    if cv2.countNonZero(mask) < least:
        return mask
    solid = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    depths = cv2.distanceTransform(solid, cv2.DIST_L2, 3)
    radius = min(float(depths.max()), len(mask))
    outside = (depths < _CORE_DEPTH * radius).astype(np.uint8)
    torso = cv2.distanceTransform(outside, cv2.DIST_L2, 3) < _TORSO_REACH * radius
    rows, columns = np.nonzero(torso & (solid > 0))
    if len(rows) < least:
        return mask
    rest, middle = np.asarray(solid * ~torso, np.uint8), columns.mean()
    neck = slice(max(int(middle - radius / 2), 0), int(middle + radius / 2))
    above = rest[max(int(rows[0] - radius), 0) : rows[0], neck]
    return rest if above.sum() > _SMALLEST_HEAD * radius**2 else mask


@kernel
def _gather(labels: Integers, places: Integers, count: int) -> tuple[Floats, Integers]:
    points, owners = np.empty((count, 2)), np.empty(count, np.int64)
    filled = 0
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            if places[labels[row, column]] >= 0:
                points[filled, 0], points[filled, 1] = column, row
                owners[filled] = places[labels[row, column]]
                filled += 1
    return points, owners
