"""Which action a gesture's mirror image means, so that either hand can serve."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Flags, Floats

_SIDES = re.compile("left|right", re.IGNORECASE)
_ALIKE, _CONFUSABLE = 1.5, 4.0
"""Multiples of the usual squared distance within an action, up to which two takes are the same
gesture, and up to which one might be taken for the other."""


@dataclass(frozen=True)
class Handedness:
    """What the takes say about mirror images."""

    meanings: dict[str, str]
    """The action that each action's mirror image means. An action is absent if it means none."""
    flipped: Flags
    """(takes,) those to mirror, so that each action is learned on one side."""


def handedness(
    straight: Floats, mirrored: Floats, said: Sequence[str | None], either_hand: bool
) -> Handedness:
    """From the (takes, n) signatures of the takes and of their mirror images.

    Two actions that are each other's mirror image lend each other their takes. Otherwise the
    mirror image means the same action, unless the action names a side or the image looks like
    another action. Without `either_hand`, it must also look most like the action itself.
    """
    labels = np.array([name or "" for name in said])
    direct, crossed = 2 - 2 * straight @ straight.T, 2 - 2 * mirrored @ straight.T
    np.fill_diagonal(direct, np.inf)
    within = np.where(
        labels[:, None] == labels, np.minimum(direct, crossed + np.diag(direct.diagonal())), np.inf
    )
    spreads = within.min(axis=1)
    usual = np.median(spreads[np.isfinite(spreads)]) if np.isfinite(spreads).any() else 0.3

    nearest, likeness = {}, {}
    for name in set(labels) - {""}:
        own = labels == name
        (other, votes), *_ = Counter(labels[crossed[own].argmin(axis=1)]).most_common(1)
        nearest[name] = other if 2 * votes > own.sum() else ""
        there, here = (np.median(d[own][:, labels == other].min(axis=1)) for d in (crossed, direct))
        # If two are alike without the mirror too, it is not the side that tells them apart.
        sided = nearest[name] not in (name, "") and here > _ALIKE * there
        likeness[name] = there / usual if sided else np.inf

    meanings, flipped = {}, np.zeros(len(labels), bool)
    for name, other in nearest.items():
        pair = other != name and nearest.get(other) == name
        named = _SIDES.search(name)
        if pair and (
            max(likeness[name], likeness[other]) < _ALIKE or (named and _SIDES.search(other))
        ):
            meanings[str(name)] = str(other)
        elif not named and likeness[name] > _CONFUSABLE and (either_hand or other == name):
            meanings[str(name)] = str(name)
            own = labels == name
            flipped[own] = _aligned(straight[own] - mirrored[own])
    return Handedness(meanings, flipped)


def _aligned(asymmetries: Floats) -> Flags:
    """(takes,) the fewer of the two sides, along the first principal axis of the asymmetries."""
    sides = np.linalg.svd(asymmetries, full_matrices=False)[0][:, 0] < 0
    return np.asarray(sides if 2 * sides.sum() <= len(sides) else ~sides)
