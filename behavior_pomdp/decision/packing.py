"""A `Behaviour` as a JSON header and named arrays, which is what a model file holds."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.behaviour import Behaviour, Round
from behavior_pomdp.decision.factors import DISPLAY, Factor
from behavior_pomdp.decision.iohmm import Tables
from behavior_pomdp.decision.task import Task, Variable
from behavior_pomdp.errors import InputError

_PREFIX = "behaviour_"


def pack(behaviour: Behaviour) -> tuple[dict[str, Any], dict[str, Floats]]:
    """The header and the arrays, whose names all begin with `behaviour_`."""
    task, tables = behaviour.task, behaviour.tables
    header = {
        "name": task.name,
        "actions": task.actions,
        "variables": [
            {"name": v.name, "values": v.values, "parents": v.parents, "learned": v.known is None}
            for v in task.variables
        ],
        "rewards": [term.axes for term in task.rewards],
        "display_parents": task.display_parents,
        "horizon": task.horizon,
        "discount": task.discount,
        "symmetries": task.symmetries,
        "history": [asdict(entry) for entry in behaviour.history],
    }
    arrays = {
        "first": tables.first.table,
        "following": tables.following.table,
        "frequencies": behaviour.frequencies.table,
        "values": behaviour.situation_values,
        **{f"dynamics_{i}": factor.table for i, factor in enumerate(tables.dynamics(task))},
        **{f"reward_{i}": term.table for i, term in enumerate(task.rewards)},
    }
    return header, {_PREFIX + name: array for name, array in arrays.items()}


def unpack(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> Behaviour:
    """The inverse of `pack`. Other arrays are ignored, and any damage is an InputError."""

    def array(name: str) -> Floats:
        return np.asarray(arrays[_PREFIX + name], dtype=float)

    try:
        task = Task(
            name=str(header["name"]),
            actions=_names(header["actions"]),
            variables=tuple(
                Variable(
                    entry["name"],
                    _names(entry["values"]),
                    _names(entry["parents"]),
                    None if entry["learned"] else array(f"dynamics_{i}"),
                )
                for i, entry in enumerate(header["variables"])
            ),
            rewards=tuple(
                Factor(_names(axes), array(f"reward_{i}"))
                for i, axes in enumerate(header["rewards"])
            ),
            display_parents=_names(header["display_parents"]),
            horizon=header["horizon"],
            discount=header["discount"],
            symmetries=tuple(map(_names, header["symmetries"])),
        )
        first = (*task.display_context, DISPLAY)
        tables = Tables(
            Factor(first, array("first")),
            Factor(task.display_axes, array("following")),
            tuple(
                Factor(v.axes, array(f"dynamics_{task.variables.index(v)}")) for v in task.learned
            ),
        )
        history = tuple(map(_round, header["history"]))
        return Behaviour(
            task, tables, Factor(first, array("frequencies")), array("values"), history
        )
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"the learned task is damaged ({error!r}): train again") from error


def _names(names: Any) -> tuple[str, ...]:
    if isinstance(names, str) or not all(isinstance(name, str) for name in names):
        raise TypeError("expected a list of names")
    return tuple(names)


def _round(entry: Mapping[str, Any]) -> Round:
    measures = (entry[key] for key in ("distance", "agreement", "gain"))
    return Round(
        str(entry["change"]),
        tuple(map(int, entry["changed"])),
        int(entry["display_count"]),
        tuple(map(float, entry["curve"])),
        str(entry["outcome"]),
        tuple(map(float, entry["values"])),
        *(None if measure is None else float(measure) for measure in measures),
    )
