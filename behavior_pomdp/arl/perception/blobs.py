"""Head and hands as three Gaussians, fitted by EM to the largest regions of a skin mask.

A blob is (x, y, Γxx, Γxy, Γyy), where Γ is the symmetric square root of its covariance. Lengths
are in picture heights, from the middle of the picture; x points right and y down.
"""

import itertools

import numpy as np

from behavior_pomdp.arl.perception.blob_regions import MOST_REGIONS, Regions
from behavior_pomdp.arrays import Flags, Floats, Integers
from behavior_pomdp.compiled import kernel

LABELLINGS = np.array(list(itertools.permutations(range(3))))
"""(6, 3) the ways to name three blobs. The first changes nothing."""

_ITERATIONS = 6
# The costs of matching blobs to regions, in picture heights.
_HIDING_COST, _UNEXPLAINED_COST, _SIZE_COST = 0.2, 0.25, 0.05
# What a blob's last shape and expected place count for against its pixels, where it shares them.
# The head moves least, so a hand that passes it must not carry it off.
_PULLS = np.array([[1.0, 1, 20, 20, 20], [0.1, 0.1, 4, 4, 4], [0.1, 0.1, 4, 4, 4]])
# Each blob takes one of the regions, or the last choice: out of sight.
_MATCHES = [
    np.array(list(itertools.product(range(n + 1), repeat=3))) for n in range(MOST_REGIONS + 1)
]
_CLAIMS = [np.eye(n + 1)[matches][:, :, :n] for n, matches in enumerate(_MATCHES)]


def _areas(blobs: Floats) -> Floats:
    """(3,) the areas of the filled ellipses that have these moments."""
    return 4 * np.pi * np.maximum(blobs[:, 2] * blobs[:, 4] - blobs[:, 3] ** 2, 1e-6)


def fit_blobs(regions: Regions, expected: Floats) -> tuple[Floats, Flags, Flags]:
    """Fit (3, 5) blobs, starting from those expected. Also say which were seen, and seen alone.

    EM only climbs, and would leave a far region to the wrong Gaussian. So each blob is first
    matched to a region, and EM divides the regions that several blobs share.
    """
    areas, claims = _areas(expected), _match(regions, expected)
    sharers = claims.sum(axis=0)
    seen, alone = claims.sum(axis=1) > 0, claims @ sharers == 1
    start = expected.copy()
    start[alone, :2] = claims[alone] @ regions.centres
    for region in np.flatnonzero(sharers == 0):
        # An unclaimed region that borders on a blob is a piece of it.
        gaps = np.linalg.norm(start[:, :2] - regions.centres[region], axis=1) / np.sqrt(areas)
        claims[gaps.argmin(), region] = gaps.min() < 1.0 and seen[gaps.argmin()]
    pulls = np.where(alone[:, None], 0.0, _PULLS)
    blobs = _maximise(regions.points, regions.owners, claims, start, pulls, regions.pixel)
    head_shares = seen[0] and not alone[0]
    if 2 in sharers and not head_shares:
        # EM takes pixels for a sum of blobs, and so pushes apart hands that hide each other.
        hidden = np.clip(1 - regions.areas[sharers.argmax()] / areas[1:].sum(), 0.0, 0.5)
        blobs[1:, :2] += (2 * hidden) ** 2 * (blobs[1:, :2].mean(axis=0) - blobs[1:, :2])
    return blobs, seen, alone


def _match(regions: Regions, expected: Floats) -> Floats:
    """(3, r) 1 where a blob takes a region, in the cheapest of all matches."""
    count = len(regions.areas)
    offsets = np.abs(expected[:, None, :2] - regions.centres)
    outside = np.linalg.norm(np.maximum(offsets - regions.halves, 0), axis=2)
    distances = 0.7 * outside + 0.3 * np.linalg.norm(offsets, axis=2)
    areas = _areas(expected)
    claimed = areas @ _CLAIMS[count]
    misfit = _SIZE_COST * np.abs(np.log(np.maximum(claimed, 1e-9) / regions.areas))
    unexplained = _UNEXPLAINED_COST * np.minimum(regions.areas / areas.min(), 1.5)
    travel = np.column_stack([distances, np.full(3, _HIDING_COST)])[np.arange(3), _MATCHES[count]]
    costs = travel.sum(axis=1) + np.where(claimed > 0, misfit, unexplained).sum(axis=1)
    return _CLAIMS[count][costs.argmin()].copy()


@kernel
def _maximise(
    points: Floats, owners: Integers, claims: Floats, start: Floats, pulls: Floats, pixel: float
) -> Floats:
    """EM on the pixels. A blob's weight is in proportion to its area, so the peaks are equal."""
    blobs, shares = start.copy(), np.empty(3)
    for _ in range(_ITERATIONS if pulls[0, 0] + pulls[1, 0] + pulls[2, 0] > 0 else 1):
        sums = np.zeros((3, 6))
        for point in range(len(points)):
            x, y, total = points[point, 0], points[point, 1], 0.0
            for blob in range(3):
                shares[blob] = claims[blob, owners[point]]
                if shares[blob] > 0 and pulls[blob, 0] > 0:
                    xx, xy, yy = blobs[blob, 2], blobs[blob, 3], blobs[blob, 4]
                    dx, dy = x - blobs[blob, 0], y - blobs[blob, 1]
                    squares = (yy * dx - xy * dy) ** 2 + (xx * dy - xy * dx) ** 2
                    shares[blob] = np.exp(-min(squares / (xx * yy - xy * xy) ** 2, 600.0) / 2)
                total += shares[blob]
            for blob in range(3):
                if shares[blob] > 0:
                    for moment, term in enumerate((1.0, x, y, x * x, x * y, y * y)):
                        sums[blob, moment] += term * shares[blob] / total
        for blob in range(3):
            count = sums[blob, 0]
            if count < 1:
                continue
            x, y = sums[blob, 1] / count, sums[blob, 2] / count
            xx = sums[blob, 3] / count - x * x + pixel**2 / 12
            xy = sums[blob, 4] / count - x * y
            yy = sums[blob, 5] / count - y * y + pixel**2 / 12
            root = np.sqrt(xx * yy - xy * xy)
            norm = np.sqrt(xx + yy + 2 * root)
            for place, value in enumerate(
                (x, y, (xx + root) / norm, xy / norm, (yy + root) / norm)
            ):
                pull = pulls[blob, place]
                blobs[blob, place] = (value + pull * start[blob, place]) / (1 + pull)
    return blobs
