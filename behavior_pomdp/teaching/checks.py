"""Faults in a take that the operator can put right at once."""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.seeding import FLOW_TRUST, POSE_TRUST, shared_parts, signatures
from behavior_pomdp.displays.ticks import Pace, Ticks, ticks_of
from behavior_pomdp.vision.body.skeleton import KNUCKLES, SHOULDERS
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.settings import BODY, FLOW, VisionSettings

_ALIKE = 1.5
"""Multiple of the usual squared distance between two takes of one gesture."""


def framing_fault(person: Sequence[Features]) -> str:
    """What is wrong with how somebody stands in the picture, by their latest features."""
    if not person:
        return ""
    if not person[-1].facing:
        return "Face the camera."
    hands, shoulders = person[-1].keypoints[KNUCKLES], person[-1].keypoints[SHOULDERS]
    # A hand may hang below the picture, as that of somebody who sits at a desk does.
    raised = hands[:, 1] < shoulders[:, 1] + abs(np.diff(shoulders[:, 0]))
    outside = (hands[:, 0] < 0) | (hands[:, 0] > 1) | (hands[:, 1] < 0)
    return "An arm leaves the picture: step back." if (raised & outside).any() else ""


def lookalike(takes: Sequence[tuple[str, Sequence[Features]]]) -> str | None:
    """Another action that the last of these (action, features) takes could be taken for."""
    with_body = bool(takes[-1][1]) and bool(len(takes[-1][1][0].keypoints))
    takes = [
        (a, own) for a, own in takes if len(own) > 2 and bool(len(own[0].keypoints)) == with_body
    ]
    if len({action for action, _ in takes}) < 2:
        return None
    vision, pace = (
        VisionSettings(front_end=BODY if with_body else FLOW),
        Pace.of(f for _, f in takes),
    )
    clips = [(action, ticks.trimmed()) for action, own in takes if (ticks := ticks_of(own, pace))]
    actions, parts = np.array([action for action, _ in clips]), [ticks for _, ticks in clips]
    trusts = FLOW_TRUST, POSE_TRUST
    channels, _ = shared_parts(Ticks.joined(parts), vision.front_end, vision.blocks, trusts)
    looks = signatures(Sequences.of(parts, channels), np.random.default_rng(0))
    distances = 2 - 2 * looks @ looks.T
    repeats = distances[np.triu(actions[:, None] == actions, 1)]
    others = np.where(actions == actions[-1], np.inf, distances[-1])
    alike = len(repeats) and others.min() < _ALIKE * np.median(repeats)
    return str(actions[others.argmin()]) if alike else None
