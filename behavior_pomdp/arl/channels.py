"""What the channels' names say: whose they are, which share a unit, and how they can be turned.

Any names work. Those that end in an axis, such as a_head_x, are taken for lengths in one unit.
"""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers

PEOPLE = ("a", "b")
SYMMETRIES = ("people", "hands", "mirror")
"""The people may change places, so may left and right, and the scene may be seen in a mirror."""

_JOINTS = (
    *("head", "left", "right"),
    *("left_elbow", "right_elbow", "left_shoulder", "right_shoulder", "hip"),
)
KEYPOINT_PARTS = tuple(f"{joint}_{axis}" for joint in _JOINTS for axis in "xy")
"""One person's channels from the keypoint tracker. `left` and `right` are their own hands."""
BLOB_PARTS = tuple(
    f"{blob}_{part}" for blob in _JOINTS[:3] for part in ("x", "y", "xx", "xy", "yy")
)
"""And from the blob tracker."""
PLACE_PARTS = KEYPOINT_PARTS[:6]
"""Those that the two have in common."""

_POSITIONS = ("x", "y", "z")
_LENGTHS = (*_POSITIONS, "xx", "xy", "yy")
_OPPOSITES = {"people": {"a": "b", "b": "a"}, "hands": {"left": "right", "right": "left"}}


def partner_of(person: str) -> str:
    """The other one of the two."""
    return _OPPOSITES["people"][person]


def _axis(name: str) -> str:
    return name.rpartition("_")[2]


def _opposite(name: str, symmetry: str) -> str:
    person, *words = name.split("_")
    if symmetry == "people":
        return "_".join([partner_of(person), *words])
    return "_".join([person, *(_OPPOSITES["hands"].get(word, word) for word in words)])


@dataclass(frozen=True)
class Channels:
    """Names, and the (c,) arrays that give standard units: (value − centre) / scale."""

    names: tuple[str, ...]
    centre: Floats
    scale: Floats

    @classmethod
    def measure(cls, names: tuple[str, ...], values: Floats) -> "Channels":
        """Channels that a symmetry could exchange get one centre and one scale."""
        kinds = np.array([_kind(name) for name in names])
        units = np.where(np.isin(kinds, _LENGTHS), "x", kinds)
        means, variances = values.mean(axis=0), values.var(axis=0)
        scale = np.sqrt([variances[units == unit].mean() for unit in units])
        centre = np.array([means[kinds == kind].mean() for kind in kinds])
        return cls(names, centre, np.where(scale > 1e-12 * (1 + np.abs(centre)), scale, 1.0))

    def standardise(self, values: Floats) -> Floats:
        """From the recordings' units."""
        return (values - self.centre) / self.scale

    def restore(self, standard: Floats) -> Floats:
        """To the recordings' units."""
        return standard * self.scale + self.centre

    def of(self, person: str) -> Integers:
        """The columns of person `a` or `b`."""
        return self._columns[person]

    @cached_property
    def _columns(self) -> dict[str, Integers]:
        return {p: np.flatnonzero([name[0] == p for name in self.names]) for p in PEOPLE}

    def parts(self, person: str) -> tuple[str, ...]:
        """A person's channel names without the prefix."""
        return tuple(self.names[column][2:] for column in self.of(person))

    @cached_property
    def from_head(self) -> Floats:
        """(c, c) matrix that measures a person's other positions from their head, if any."""
        matrix = np.eye(len(self.names))
        for column, name in enumerate(self.names):
            head = f"{name[0]}_head_{_axis(name)}"
            if _axis(name) in _POSITIONS and head in self.names and head != name:
                matrix[self.names.index(head), column] = -1.0
        return matrix

    @cached_property
    def heads(self) -> Integers:
        """The columns that other positions are measured from."""
        return np.flatnonzero((self.from_head < 0).any(axis=1))

    def allows(self, symmetry: str) -> bool:
        """Whether the names give `symmetry` a meaning."""
        if symmetry == "mirror":
            return bool(self.apart.any())
        opposites = tuple(_opposite(name, symmetry) for name in self.names)
        return opposites != self.names and set(opposites) == set(self.names)

    def views(self, symmetries: tuple[str, ...]) -> list["View"]:
        """Every way to see a scene under these symmetries. The first exchanges nothing."""
        views = []
        choices = [(False, True) if name in symmetries else (False,) for name in SYMMETRIES[:2]]
        for chosen in itertools.product(*choices):
            names = list(self.names)
            for symmetry in itertools.compress(SYMMETRIES, chosen):
                names = [_opposite(name, symmetry) for name in names]
            order = np.array([self.names.index(name) for name in names])
            flips = np.array([_axis(name) in ("x", "xy") for name in names])
            views.append(View(order, self.apart, flips & ("mirror" in symmetries)))
        return views

    @cached_property
    def apart(self) -> Floats:
        """Weights that give how far b stands to the right of a, by the first x of each."""
        weights = np.zeros(len(self.names))
        firsts = [[c for c in self.of(p) if _axis(self.names[c]) == "x"][:1] for p in PEOPLE]
        if all(firsts):
            weights[firsts[0]], weights[firsts[1]] = -1.0, 1.0
        return weights


@dataclass(frozen=True)
class View:
    """An exchange of channels, and then a mirror wherever that puts a on the left of b."""

    order: Integers
    """(c,) the column that takes each column's place."""
    apart: Floats
    """(c,) weights that give how far b stands to the right of a."""
    flips: Flags
    """(c,) the columns that change sign in the mirror. None do if there is no mirror."""

    def turn(self, windows: Floats) -> tuple[Floats, Floats]:
        """Turned (n, t, c) windows, and the (n, c) signs used."""
        turned = windows.take(self.order, axis=2)
        signs = np.where((turned[:, :1] @ self.apart < 0) & self.flips, -1.0, 1.0)
        turned *= signs[:, None]
        return turned, signs


def _kind(name: str) -> str:
    """The same text for all channels that a symmetry could exchange."""
    if _axis(name) in _LENGTHS:
        return _axis(name)
    return min(name[1:], _opposite(name, "hands")[1:])
