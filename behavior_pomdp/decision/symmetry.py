"""Symmetries of a task: words, such as the suits, that may change places in every name."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from behavior_pomdp.decision.factors import DISPLAY, Factor, union, variable_of
from behavior_pomdp.decision.task import Task, check_size
from behavior_pomdp.errors import InputError

MOST_RENAMINGS = 120
Renaming = Mapping[str, str]


def renamings(task: Task) -> list[Renaming]:
    """Every way to permute the words within their groups, the identity first."""
    words = [word for group in task.symmetries for word in group]
    if len(set(words)) < len(words):
        raise InputError("a word may stand only once in the symmetries")
    if math.prod(math.factorial(len(group)) for group in task.symmetries) > MOST_RENAMINGS:
        raise InputError(f"the symmetries give more than the limit of {MOST_RENAMINGS} orders")
    orders = itertools.product(*map(itertools.permutations, task.symmetries))
    return [dict(zip(words, itertools.chain(*order), strict=True)) for order in orders]


def averaged(task: Task, factors: Sequence[Factor]) -> list[Factor]:
    """Average tables over the symmetries. Displays keep their meaning: a nod stays a nod."""
    group = renamings(task)
    totals = {factor.axes[-1]: (factor.axes, np.zeros_like(factor.table)) for factor in factors}
    for renaming, factor in itertools.product(group, factors):
        image = _renamed(task, factor, renaming)
        axes, total = totals[image.axes[-1]]
        total += image.aligned(axes) / len(group)
    return [Factor(axes, total) for axes, total in totals.values()]


def check_symmetries(task: Task) -> None:
    """Refuse a symmetry that the task's own names, dynamics or rewards break."""
    names = union([task.actions, task.names, *(variable.values for variable in task.variables)])
    parts = {part for name in names for part in name.split("_")}
    if unused := [word for word in union(task.symmetries) if word not in parts]:
        raise InputError(f"the symmetry names {unused[0]!r}, which is in no name of the task")
    for renaming in renamings(task)[1:]:
        if broken := _broken_by(task, renaming):
            swaps = ", ".join(f"{old} to {new}" for old, new in renaming.items() if old != new)
            raise InputError(f"the task is not symmetric: renaming {swaps} changes {broken}")


def _broken_by(task: Task, renaming: Renaming) -> str | None:
    def image(names: Sequence[str]) -> set[str]:
        return {_rename(name, renaming) for name in names}

    for what, names in ("actions", task.actions), ("variables", task.names):
        if image(names) != set(names):
            return f"the {what}"
    if image(task.display_parents) != set(task.display_parents):
        return "what the display depends on"
    twins = [task.variables[task.names.index(_rename(name, renaming))] for name in task.names]
    for variable, twin in zip(task.variables, twins, strict=True):
        if image(variable.values) != set(twin.values) or image(variable.axes) != set(twin.axes):
            return f"the values or parents of {twin.name}"
    for variable, twin in zip(task.variables, twins, strict=True):
        if variable.known is None or twin.known is None:
            same = variable.known is twin.known
        else:
            moved = _renamed(task, Factor(variable.axes, variable.known), renaming)
            same = np.allclose(moved.aligned(twin.axes), twin.known)
        if not same:
            return f"the dynamics of {twin.name}"
    images = [_renamed(task, term, renaming) for term in task.rewards]
    axes = union(term.axes for term in (*task.rewards, *images))
    check_size(math.prod(task.sizes(axes)), "the table of all rewards")
    before, later = (sum(term.aligned(axes) for term in terms) for terms in (task.rewards, images))
    return None if np.allclose(before, later) else "the rewards"


def _rename(name: str, renaming: Renaming) -> str:
    stem = variable_of(name)
    return "_".join(renaming.get(part, part) for part in stem.split("_")) + name[len(stem) :]


def _renamed(task: Task, factor: Factor, renaming: Renaming) -> Factor:
    axes = tuple(_rename(axis, renaming) for axis in factor.axes)
    table = factor.table
    for place, (old, new) in enumerate(zip(factor.axes, axes, strict=True)):
        if variable_of(old) != DISPLAY:
            source = {_rename(label, renaming): i for i, label in enumerate(task.labels(old))}
            table = table.take([source[label] for label in task.labels(new)], axis=place)
    return Factor(axes, table)
