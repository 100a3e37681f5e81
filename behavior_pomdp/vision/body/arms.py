"""From keypoints to the features of each arm.

Places are in shoulder widths from the middle of the shoulders, with x outwards and y downwards, so
that the two arms have the same features for the same gesture.
"""

from math import exp

import numpy as np

from behavior_pomdp.arrays import Floats, Picture, Places
from behavior_pomdp.vision.body.networks import Crop, Networks
from behavior_pomdp.vision.body.skeleton import ELBOWS, KNUCKLES, NOSE, SHOULDERS, WRISTS, Skeleton
from behavior_pomdp.vision.settings import BodySettings

_OUTWARDS = np.array([1.0, -1.0])
_HANGING = 0.68 + 1.5j
"""Where a wrist hangs."""
_FINGERTIPS = [4, 8, 12, 16, 20]
_STILL = 0.3
"""Shoulder widths a second. Velocities are compressed above this, as people differ in vigour."""


class Arms:
    """Keeps the velocities and the latest hand shapes of one person."""

    def __init__(self, settings: BodySettings) -> None:
        self._settings = settings
        self._lagging: Places | None = None
        self._agitation = np.zeros((2, 3))
        self._hands, self._hands_seen = np.zeros((2, 14)), np.zeros(2)
        self.speed = self.lift = 0.0

    def read_hands(self, networks: Networks, picture: Picture, skeleton: Skeleton) -> None:
        """Call the hand network on each raised hand."""
        places, settings = skeleton.places, self._settings
        depth = (places[WRISTS] - skeleton.neck).imag / skeleton.span
        raised = (depth < settings.hand_height) & (skeleton.visibility[WRISTS] > 0.3)
        self._hands_seen[:] = 0
        for side in np.flatnonzero(raised & (skeleton.turn < settings.widest_turn)):
            elbow, wrist, knuckles = (places[joint][side] for joint in (ELBOWS, WRISTS, KNUCKLES))
            up = knuckles - wrist + 0.1 * (wrist - elbow) + 1e-6
            length = max(settings.hand_side * skeleton.span, 3.5 * abs(knuckles - wrist))
            hand = networks.hand(picture, Crop(knuckles, length * up / abs(up)))
            x, y = hand.places.real * _OUTWARDS[side], hand.places.imag
            self.see_hand(int(side), np.column_stack([x, y, hand.depths]), hand.presence)

    def see_hand(self, side: int, points: Floats, presence: float) -> None:
        """Take a hand's (21, 3) keypoints, whose x points outwards. Side 0 is the left."""
        self._hands[side] = _hand_shape(points)
        self._hands_seen[side] = min(max(2.5 * presence - 1, 0), 1)

    def step(self, skeleton: Skeleton, flutter: Floats, interval: float) -> tuple[Floats, Floats]:
        """`Features.values` and `Features.confidence`.

        `flutter` (2,) is the speed of the picture round each hand, shoulder widths a second. It
        shows fingers and quick waves, which the keypoints miss.
        """
        settings, seen = self._settings, skeleton.visibility
        relative = (skeleton.places[:8] - skeleton.neck).reshape(4, 2) / skeleton.span
        places = (relative.real * _OUTWARDS + 1j * relative.imag).ravel()
        moving = np.column_stack([places[ELBOWS], places[KNUCKLES]])
        if self._lagging is None:
            self._lagging = moving
        # A first-order lag trails a steady movement by its time constant.
        before, kept = self._lagging, exp(-interval / settings.velocity_time)
        self._lagging = moving + kept * (before - moving)
        velocity = (self._lagging - before) / max(interval, 1e-3)
        hand = velocity[:, 1]
        sizes = np.column_stack([abs(hand.real), abs(hand.imag), flutter])
        kept = exp(-interval / settings.agitation_time)
        self._agitation = sizes + kept * (self._agitation - sizes)
        rates = np.column_stack([velocity.view(np.float64), self._agitation])

        pointing = places[KNUCKLES] - places[WRISTS]
        pointing /= abs(pointing) + 0.1
        # Much ordinary movement touches the head, and few gestures do.
        head = skeleton.places[NOSE] + 0.15 * (skeleton.places[NOSE] - skeleton.neck)
        apart = 1.5 * np.tanh(1.5 * abs(skeleton.places[KNUCKLES] - head) / skeleton.span)
        columns = [
            *(places[ELBOWS].real, places[ELBOWS].imag, skeleton.depths[ELBOWS]),
            *(places[WRISTS].real, places[WRISTS].imag, skeleton.depths[WRISTS]),
            *(pointing.real, pointing.imag, apart, self._hands, np.arcsinh(rates / _STILL)),
        ]
        known = np.clip(2 * seen[:8] - 0.4, 0, 1)
        confidence = np.array(
            [known[ELBOWS], known[WRISTS], self._hands_seen, *2 * [known[WRISTS]]]
        ).T
        self.speed = float((known[WRISTS] * abs(hand)).max())
        # An upper arm that points away from the body shows a lift even if the hand is out of view.
        upper = places[ELBOWS] - places[SHOULDERS]
        lifts = (
            known[WRISTS] * abs(places[WRISTS] - _HANGING),
            known[ELBOWS] * 2 * abs(upper - 0.17 - 0.75j),
        )
        self.lift = float(np.max(lifts[0] + (1 - known[WRISTS]) * lifts[1]))
        return np.column_stack(columns).ravel(), confidence.ravel()


def _hand_shape(points: Floats) -> Floats:
    """(14,) from a hand's (21, 3) keypoints.

    They are how far each finger reaches in palm lengths, and three unit vectors: the palm's normal,
    the palm's direction, and the index finger's.
    """
    points = points - points[0]
    (a, b, c), (d, e, f) = points[5], points[17]
    normal = b * f - c * e, c * d - a * f, a * e - b * d
    directions = np.array([normal, points[9], points[8] - points[5]])
    lengths = np.linalg.norm(directions, axis=1) + 1e-6
    reach = np.linalg.norm(points[_FINGERTIPS], axis=1) / lengths[1]
    return np.concatenate([np.minimum(reach, 2.5), (directions / lengths[:, None]).ravel()])
