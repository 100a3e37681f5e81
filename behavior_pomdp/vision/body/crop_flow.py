"""Flow in a crop that is fixed to a person's body."""

from typing import NamedTuple

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture, Places
from behavior_pomdp.compiled import kernel
from behavior_pomdp.vision.body.networks import Crop
from behavior_pomdp.vision.body.skeleton import ARMS, KNUCKLES, SHOULDERS, Skeleton
from behavior_pomdp.vision.optical_flow import GRID, PATCH, estimate_flow, project_flow
from behavior_pomdp.vision.sampling import to_grey
from behavior_pomdp.vision.settings import VisionSettings
from behavior_pomdp.vision.zernike import zernike_basis

_LIGHT_WINDOW = 9
_DARK = np.float32(30)
"""Grey levels added before dividing, so that noise in the dark is not magnified."""
_CHANGE = 12
"""Levels of the evened crop by which a pixel must change to have moved."""
_LIMB_RADIUS = 0.35
"""Shoulder widths round a keypoint in which flow is the limb's own."""
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)


class Movement(NamedTuple):
    """What happened in the crop between two pictures."""

    shifts: Places
    """(11,) how far each keypoint went, pixels of the camera's picture."""
    stirring: float
    """Share of the crop that changed."""
    flutter: Floats
    """(2,) speed of the picture round each hand, shoulder widths a second."""
    precision: Floats
    information: Floats
    """J and h of the arms' flow relative to the shoulders."""


class CropFlow:
    """Compares each picture with the one before, round one person."""

    def __init__(self, settings: VisionSettings) -> None:
        self._settings = settings.body
        self._basis = np.ascontiguousarray(zernike_basis(settings.flow_order, GRID).T, np.float32)
        d = settings.flow_size
        self._still = Movement(
            np.zeros(11, complex), 0.0, np.zeros(2), np.zeros((d, d)), np.zeros(d)
        )

    def anchor(self, picture: Picture, skeleton: Skeleton) -> None:
        """Make this the picture to compare with."""
        self._crop = Crop(skeleton.neck, -1j * self._settings.crop_side * skeleton.span)
        self._old = self._cut(picture)

    def measure(
        self, picture: Picture, skeleton: Skeleton, interval: float, resting: bool = False
    ) -> Movement:
        """The movement since the last picture, in which the keypoints were `skeleton`.

        If the person was `resting` and nothing has changed, no flow is computed.
        """
        old, new = self._old, self._cut(picture)
        self._old = new
        stirring = _changed_share(old, new)
        if resting and stirring < self._settings.stirring / 2:
            self._old = old  # So a slow movement adds up, until it shows.
            return self._still
        pixels, side = self._settings.crop_pixels, self._settings.crop_side
        zoom = pixels / abs(self._crop.up)
        places = (skeleton.places[ARMS] - self._crop.centre) * zoom + (pixels - 1) * (0.5 + 0.5j)
        starts = places.astype(np.complex64).view(np.float32).reshape(-1, 1, 2)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            old, new, starts, None, winSize=(9, 9), maxLevel=2, criteria=_CRITERIA
        )
        shifts = np.zeros_like(skeleton.places)
        trusted = found.ravel() * (skeleton.visibility[ARMS] > 0.5)
        shifts[ARMS] = (ends - starts).view(np.complex64).ravel() * trusted
        # One shoulder alone may be carried off by the arm that passes it.
        torso = complex(min(shifts[SHOULDERS], key=abs))
        shifts[:] = np.where(np.append(trusted, [0, 0, 0]), shifts, torso)
        shifts[SHOULDERS] = torso

        radius = _LIMB_RADIUS * pixels / side
        flutter = [_normal_flow(old, new, hand, torso, radius) for hand in places[KNUCKLES]]
        before, after = (
            cv2.resize(crop, (PATCH, PATCH), interpolation=cv2.INTER_AREA).astype(np.float32)
            for crop in (old, new)
        )
        mask = _limb_mask(places[2:] * GRID / pixels, radius * GRID / pixels)
        flow, _ = estimate_flow(before, after, mask)
        flow[0] -= torso.real * PATCH / pixels
        flow[1] -= torso.imag * PATCH / pixels
        precision, information = project_flow(flow, mask / (mask.sum() + 1e-3), self._basis)
        unit = interval * PATCH / side  # Patch pixels that a shoulder width a second moves.
        speeds = np.array(flutter) * side / pixels / interval
        return Movement(
            np.asarray(shifts / zoom), stirring, speeds, precision * unit**2, information * unit
        )

    def _cut(self, picture: Picture) -> Picture:
        """The crop in grey, divided by its local mean, which takes shadows and flicker out."""
        grey = to_grey(self._crop.cut(picture, self._settings.crop_pixels))
        return _evened(grey, np.asarray(cv2.blur(grey, (_LIGHT_WINDOW, _LIGHT_WINDOW))))


@kernel
def _evened(grey: Picture, local: Picture) -> Picture:
    out = np.empty(grey.shape, np.uint8)
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            ratio = (np.float32(grey[y, x]) + _DARK) / (np.float32(local[y, x]) + _DARK)
            out[y, x] = np.uint8(min(np.float32(128) * ratio, np.float32(255)))
    return out


@kernel
def _changed_share(old: Picture, new: Picture) -> float:
    """Over blocks of 2×2 pixels, which halves the sensor's noise."""
    changed = 0
    for y in range(0, old.shape[0], 2):
        for x in range(0, old.shape[1], 2):
            a = np.int32(old[y, x]) + old[y, x + 1] + old[y + 1, x] + old[y + 1, x + 1]
            b = np.int32(new[y, x]) + new[y, x + 1] + new[y + 1, x] + new[y + 1, x + 1]
            changed += abs(a - b) > 4 * _CHANGE
    return 4 * changed / old.size


@kernel
def _normal_flow(
    old: Picture, new: Picture, place: complex, shift: complex, radius: float
) -> float:
    """Σ |f_t + ∇f·shift|·|∇f| / Σ |∇f|² round `place`: pixels moved beyond `shift`."""
    moved = texture = 0.0
    top, left = max(int(place.imag - radius), 1), max(int(place.real - radius), 1)
    for y in range(top, min(int(place.imag + radius) + 1, old.shape[0] - 1)):
        for x in range(left, min(int(place.real + radius) + 1, old.shape[1] - 1)):
            fx = (np.int32(new[y, x + 1]) - np.int32(new[y, x - 1])) / 2
            fy = (np.int32(new[y + 1, x]) - np.int32(new[y - 1, x])) / 2
            ft = np.int32(new[y, x]) - np.int32(old[y, x]) + fx * shift.real + fy * shift.imag
            moved += abs(ft) * np.hypot(fx, fy)
            texture += fx * fx + fy * fy + 9
    return moved / (texture + 1e-9)


@kernel
def _limb_mask(places: Places, radius: float) -> Floats:
    """(GRID, GRID) nearness to the keypoints, up to 1, so that the room's flow counts little."""
    mask = np.zeros((GRID, GRID), np.float32)
    for y in range(GRID):
        for x in range(GRID):
            for place in places:
                squared = (x + 0.5 - place.real) ** 2 + (y + 0.5 - place.imag) ** 2
                mask[y, x] = max(mask[y, x], 1 / (1 + squared / radius**2) ** 2)
    return mask
