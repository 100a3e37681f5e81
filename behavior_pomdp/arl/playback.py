"""Pictures of a played take: the recorded pair, beside the partner with the avatar."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from behavior_pomdp.arl.channels import KEYPOINT_PARTS, PLACE_PARTS, Channels, partner_of
from behavior_pomdp.arl.figure import (
    HANDS,
    HEAD,
    Colour,
    implied_pose,
    torso_length,
    upper_bones,
)
from behavior_pomdp.arrays import Floats, Picture

_SIZE = np.array([480, 360])
_PARTNER, _PERSON, _AVATAR = (255, 155, 90), (100, 215, 90), (75, 190, 255)
_HANGING_HAND = 0.53
"""From the head, in a pose that `implied_pose` makes at its usual size."""
_CURVES, _CURVE_STEPS = 4, 90
"""Channels plotted for each person, and the steps in view."""


def side_by_side(pictures: Sequence[Picture], captions: Sequence[str]) -> Picture:
    """One picture of several, each under its caption."""
    panels = [np.pad(each, ((28, 0), (0, 0), (0, 0))) for each in pictures]
    for panel, caption in zip(panels, captions, strict=True):
        _write(panel, caption, 19, (255, 255, 255))
    return np.hstack(panels)


def render(channels: Channels, plays: str, truth: Floats, played: Floats) -> Iterator[Picture]:
    """One picture for each of the (n, c) recorded frames and the avatar's (n, k) answers.

    Channels that name a head and two hands are drawn as figures, and any others as curves.
    """
    partner = partner_of(plays)
    people = [
        dict(zip(channels.parts(person), values.T, strict=True))
        for person, values in (
            (partner, truth[:, channels.of(partner)]),
            (plays, truth[:, channels.of(plays)]),
            (plays, played),
        )
    ]
    bodies = all(person.keys() >= set(PLACE_PARTS) for person in people)
    captions = [f"{partner} and {plays}, as recorded", f"{partner}, and the avatar as {plays}"]
    for panels in (_figures if bodies else _curves)(people):
        yield side_by_side(panels, captions)


def _figures(people: Sequence[dict[str, Floats]]) -> Iterator[list[Picture]]:
    poses = np.array([_poses(person, people[0]) for person in people])
    torso = float(np.median([torso_length(pose) for pose in poses[0]]))
    # People who each had a camera of their own stand in the same place.
    if np.percentile(np.abs(poses[0, :, HEAD, 0] - poses[1, :, HEAD, 0]), 90) < torso:
        poses[1:, :, :, 0] += 3 * torso
    low, high = np.percentile(poses[:2].reshape(-1, 2), [0.1, 99.9], axis=0)
    zoom = (_SIZE / (high - low + torso)).min()
    poses = (poses - (low + high) / 2) * zoom + _SIZE / 2
    for partner, person, avatar in poses.swapaxes(0, 1):
        panels = [_blank(), _blank()]
        for panel, own, colour in zip(panels, (person, avatar), (_PERSON, _AVATAR), strict=True):
            for pose, shade in ((partner, _PARTNER), (own, colour)):
                _lines(panel, upper_bones(pose), shade, 3)
                for place, radius in zip(pose, (0.18, 0.06, 0.06), strict=False):
                    centre, size = place.astype(int).tolist(), int(radius * torso * zoom)
                    cv2.circle(panel, centre, size, shade, -1, cv2.LINE_AA)
        yield panels


def _poses(person: dict[str, Floats], sized_as: dict[str, Floats]) -> Floats:
    """(n, 8, 2). Joints that were not measured are implied."""

    def joints(channels: dict[str, Floats], parts: Sequence[str]) -> Floats:
        return np.column_stack([channels[part] for part in parts]).reshape(-1, len(parts) // 2, 2)

    if person.keys() >= set(KEYPOINT_PARTS):
        return joints(person, KEYPOINT_PARTS)
    model = joints(sized_as, PLACE_PARTS)
    reach = np.percentile(np.linalg.norm(model[:, HANDS] - model[:, :1], axis=2), 75)
    size = reach / _HANGING_HAND or 1.0
    return np.array([size * implied_pose(places / size) for places in joints(person, PLACE_PARTS)])


def _curves(people: Sequence[dict[str, Floats]]) -> Iterator[list[Picture]]:
    """The channels that move most, with the partner's above."""
    rows = [
        (name, recorded[name], played[name], colours)
        for recorded, played, colours in (
            (people[0], people[0], (_PARTNER, _PARTNER)),
            (people[1], people[2], (_PERSON, _AVATAR)),
        )
        for name in sorted(recorded, key=lambda name: -recorded[name].std())[:_CURVES]
    ]
    height, across = _SIZE[1] / len(rows), np.linspace(_SIZE[0] - 8, 8, _CURVE_STEPS)
    for step in range(len(rows[0][1])):
        panels = [_blank(), _blank()]
        for row, (name, recorded, played, colours) in enumerate(rows):
            for panel, curve, colour in zip(panels, (recorded, played), colours, strict=True):
                levels = (curve[step::-1][:_CURVE_STEPS] - recorded.min()) / (np.ptp(recorded) or 1)
                points = np.column_stack(
                    [across[: len(levels)], height * (row + 0.9 - 0.8 * levels)]
                )
                _lines(panel, points[None], colour, 2)
                _write(panel, name, int(height * row) + 16, (190, 190, 190))
        yield panels


def _blank() -> Picture:
    return np.full((_SIZE[1], _SIZE[0], 3), 36, np.uint8)


def _lines(picture: Picture, lines: Floats, colour: Colour, width: int) -> None:
    cv2.polylines(picture, list(lines.round().astype(np.int32)), False, colour, width, cv2.LINE_AA)


def _write(picture: Picture, text: str, y: int, colour: Colour) -> None:
    cv2.putText(picture, text, (8, y), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)
