"""Tables whose axes have names, so that a large joint table is never built.

An axis is `action`, `display`, a variable's name for its value before a step, or any of the last
two with a prime (`moving'`) for its value after the step.
"""

import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers

ACTION = "action"
DISPLAY = "display"


def after(name: str) -> str:
    """The axis of a variable's value after the step."""
    return name + "'"


def variable_of(axis: str) -> str:
    """The variable that an axis belongs to, before or after the step."""
    return axis.rstrip("'")


@dataclass(frozen=True, eq=False)
class Factor:
    """A table with one name for each axis. A distribution sums to 1 over its last axis."""

    axes: tuple[str, ...]
    table: Floats

    def at(self, columns: Mapping[str, Integers], free: Sequence[str] = ()) -> Floats:
        """Look up n cases at once: (n, *free), with length 1 wherever the table does not vary."""
        given = [axis for axis in self.axes if axis not in free]
        table = self.aligned([*given, *free])
        return table[tuple(columns[axis] for axis in given)] if given else table[None]

    def aligned(self, axes: Sequence[str]) -> Floats:
        """The table in the order of `axes`, with length 1 along those that it lacks."""
        order = [self.axes.index(axis) for axis in axes if axis in self.axes]
        missing = tuple(place for place, axis in enumerate(axes) if axis not in self.axes)
        return np.expand_dims(self.table.transpose(order), missing)

    def averaged_over(self, distribution: "Factor") -> "Factor":
        """Σ_x P(x | parents) f(x, …), where x is the distribution's last axis."""
        summed = distribution.axes[-1]
        if summed not in self.axes:
            return self
        axes = union([self.axes, distribution.axes])
        kept = tuple(axis for axis in axes if axis != summed)
        letters = dict(zip(axes, string.ascii_letters, strict=False))
        words = ("".join(letters[a] for a in some) for some in (self.axes, distribution.axes, kept))
        return Factor(kept, np.einsum("{},{}->{}".format(*words), self.table, distribution.table))


def union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """Every name once, in order of first appearance."""
    return tuple(dict.fromkeys(name for group in groups for name in group))


def normalised(counts: Floats) -> Floats:
    """Scale the last axis to sum to 1."""
    return counts / counts.sum(axis=-1, keepdims=True)


def is_distribution(table: Floats) -> bool:
    """Whether every row along the last axis holds probabilities."""
    return bool(np.all(table >= 0) and np.allclose(table.sum(axis=-1), 1, atol=1e-6))


def draw(probabilities: Floats, rng: np.random.Generator) -> Integers:
    """One index from each row of (…, k) probabilities."""
    cumulative = probabilities.cumsum(axis=-1)
    level = rng.random((*probabilities.shape[:-1], 1)) * cumulative[..., -1:]
    return (cumulative <= level).sum(axis=-1)
