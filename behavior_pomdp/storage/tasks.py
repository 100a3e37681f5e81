"""Tasks as YAML. A rule only lists values to match, so nothing in a file is ever evaluated."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from behavior_pomdp import limits
from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.factors import ACTION, DISPLAY, Factor, after, normalised, union
from behavior_pomdp.decision.symmetry import check_symmetries
from behavior_pomdp.decision.task import MOST_VARIABLES, Task, Variable, check_size
from behavior_pomdp.errors import InputError
from behavior_pomdp.resources import share_path
from behavior_pomdp.storage.text import suggestion
from behavior_pomdp.storage.typed import Section, check_keys, read_yaml

_EFFECTS = ("becomes", "chances", "copies")
Labels = Mapping[str, tuple[str, ...]]


def load_task(name_or_path: str | Path) -> Task:
    """A shipped task, such as `driving`, or the task in a YAML file."""
    shipped = {path.stem: path for path in sorted(share_path("config/tasks").glob("*.yaml"))}
    path = shipped.get(str(name_or_path), Path(name_or_path))
    if str(path) == path.stem and not path.exists():
        raise InputError(f"there is no task {path.stem!r}: {suggestion(path.stem, shipped)}")
    optional = ("name", "display", "rewards", "horizon", "discount", "symmetries")
    file = check_keys(read_yaml(path), optional, required=("actions", "variables"))

    entries = file.section("variables")
    limits.check_limit(len(entries), MOST_VARIABLES, path, "variables")
    labels = {ACTION: _names(file, "actions")}
    limits.check_limit(len(labels[ACTION]), limits.ACTIONS, path, "actions")
    for name in entries:
        if name in (ACTION, DISPLAY):
            raise entries.error(name, f"{name!r} is taken: give the variable another name")
        entry = check_keys(entries.section(name), ("rules", "learned_from"), required=("values",))
        labels[name] = labels[after(name)] = _names(entry, "values")
    variables = tuple(_variable(entries, name, labels) for name in entries)

    display = check_keys(file.section("display"), ("learned_from",))
    display_parents = _chosen(display, "learned_from", [DISPLAY, ACTION, *entries])
    rewards = _rewards(file, labels)
    name, symmetries = file.text("name", path.stem), _symmetries(file)
    horizon, discount = _horizon(file), file.number("discount", 1)
    try:
        task = Task(
            name, labels[ACTION], variables, rewards, display_parents, horizon, discount, symmetries
        )
        check_symmetries(task)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if horizon == 1 and rewards and not any(after(name) in rewards[0].axes for name in entries):
        raise file.error(
            "rewards",
            "no display can change these rewards in one step: write a prime, as in feedback', "
            "for a value after the action, or set a longer horizon",
        )
    return task


def _horizon(file: Section) -> int | None:
    if "horizon" not in file:
        return None if file.number("discount", 1) < 1 else 1
    horizon = file.number("horizon")
    if not horizon.is_integer():
        raise file.error("horizon", "the horizon must be a whole number of steps")
    return int(horizon)


def _symmetries(file: Section) -> tuple[tuple[str, ...], ...]:
    groups = file.get("symmetries") or []
    if not isinstance(groups, list) or not all(isinstance(group, list) for group in groups):
        groups = [groups]
    return tuple(_as_names(group, file, "symmetries") for group in groups)


def _variable(entries: Section, name: str, labels: Labels) -> Variable:
    entry = entries.section(name)
    earlier = list(entries)[: list(entries).index(name)]
    allowed = [ACTION, *entries, *map(after, earlier)]
    if "learned_from" in entry:
        if "rules" in entry:
            raise entry.error("rules", f"give {name} either rules or learned_from, not both")
        return Variable(name, labels[name], _chosen(entry, "learned_from", [DISPLAY, *allowed]))

    rules = _rules(entry, "rules", allowed, _EFFECTS)
    effects = [_effect(rule, name, labels, allowed) for rule in rules]
    parents = union([*(rule["when"] for rule in rules), *(f.axes[:-1] for f in effects)])
    table = _zeros(entry, (*parents, after(name)), labels)
    for rule, effect in reversed(list(zip(rules, effects, strict=True))):
        matched = _matched(rule, parents, labels)[..., None]
        np.copyto(table, effect.aligned((*parents, after(name))), where=matched)

    unmatched = table.sum(axis=-1, keepdims=True) == 0
    if unmatched.any():
        axes = (*union([parents, [name]]), after(name))
        stays = Factor((name, after(name)), _zeros(entry, (name, after(name)), labels))
        np.fill_diagonal(stays.table, 1)
        ruled = Factor((*parents, after(name)), table).aligned(axes)
        table = _zeros(entry, axes, labels) + ruled
        np.copyto(table, stays.aligned(axes), where=ruled.sum(axis=-1, keepdims=True) == 0)
        parents = axes[:-1]
    return Variable(name, labels[name], parents, table)


def _effect(rule: Section, name: str, labels: Labels, allowed: Sequence[str]) -> Factor:
    """P(next value) where a rule applies; for `copies`, given the value that is copied."""
    values = labels[name]
    if sum(key in rule for key in _EFFECTS) != 1:
        raise rule.error(None, f"a rule needs just one of {', '.join(_EFFECTS)}")
    if "copies" in rule:
        source = _one(rule, "copies", allowed)
        if strange := set(labels[source]) - set(values):
            raise rule.error("copies", f"{source} can be {min(strange)}, and {name} cannot")
        table = _zeros(rule, (source, after(name)), labels)
        table[range(len(table)), [values.index(value) for value in labels[source]]] = 1
        return Factor((source, after(name)), table)
    if "becomes" in rule:
        value = _one(rule, "becomes", values)
        return Factor((after(name),), (np.array(values) == value).astype(float))
    if str(rule["chances"]).casefold() == "equal":
        return Factor((after(name),), normalised(np.ones(len(values))))
    listed = check_keys(rule.section("chances"), values)
    chances = np.array([listed.number(value, 0) for value in values])
    if chances.min() < 0 or not math.isclose(chances.sum(), 1, abs_tol=0.002):
        raise rule.error(
            "chances", f"chances lie from 0 to 1 and sum to 1, but these sum to {chances.sum():g}"
        )
    return Factor((after(name),), normalised(chances))


def _rewards(file: Section, labels: Labels) -> tuple[Factor, ...]:
    rules = _rules(file, "rewards", list(labels), ("pays",))
    axes = union(rule["when"] for rule in rules)
    table = _zeros(file, axes, labels)
    for rule in rules:
        table += rule.number("pays") * _matched(rule, axes, labels)
    return (Factor(axes, table),) if rules else ()


def _rules(owner: Section, key: str, axes: Sequence[str], effects: Sequence[str]) -> list[Section]:
    rules = owner.get(key) or []
    if not isinstance(rules, list) or not all(isinstance(rule, Section) for rule in rules):
        raise owner.error(key, f"{key} must be lines like `- {{when: {{…}}, {effects[0]}: …}}`")
    limits.check_limit(len(rules), limits.TASK_RULES, owner.where(key), "rules")
    for rule in rules:
        when = rule["when"] = check_keys(rule, ("when", *effects)).section("when")
        for typed in [axis for axis in when if _straight(axis) != axis]:
            when[_straight(typed)] = when.pop(typed)
        check_keys(when, axes)
    return rules


def _matched(rule: Section, axes: Sequence[str], labels: Labels) -> Any:
    """Where a rule's conditions all hold, as flags that broadcast over `axes`."""
    matched = np.ones((1,) * len(axes), dtype=bool)
    for axis in rule["when"]:
        listed = np.isin(labels[axis], _chosen(rule["when"], axis, labels[axis]))
        matched = matched & listed.reshape([-1 if other == axis else 1 for other in axes])
    return matched


def _zeros(owner: Section, axes: Sequence[str], labels: Labels) -> Floats:
    shape = [len(labels[axis]) for axis in axes]
    check_size(math.prod(shape), f"{owner.where()}: the table over {', '.join(axes)}")
    return np.zeros(shape)


def _one(section: Section, key: str, choices: Sequence[str]) -> str:
    first, *others = _chosen(section, key, choices)
    if others:
        raise section.error(key, f"{key!r} takes one name")
    return first


def _chosen(section: Section, key: str, choices: Sequence[str]) -> tuple[str, ...]:
    if key not in section or (key == "learned_from" and section[key] == []):
        return ()
    names = _names(section, key)
    for name in names:
        if name not in choices:
            raise section.error(key, f"{key} cannot be {name!r}: {suggestion(name, choices)}")
    return names


def _names(section: Section, key: str) -> tuple[str, ...]:
    return _as_names(section[key], section, key)


def _as_names(value: Any, section: Section, key: str) -> tuple[str, ...]:
    """A list of names, which may also be typed bare: `left`, or `left, right`."""
    items = value.split(",") if isinstance(value, str) else value
    items = items if isinstance(items, list) else [items]
    if not items or not all(isinstance(item, str | int | float) and item != "" for item in items):
        raise section.error(key, f"{key!r} must be a name or a list of names, such as [no, yes]")
    limits.check_limit(len(items), limits.TASK_VALUES, section.where(key), "names")
    names = tuple(
        str(item).lower() if isinstance(item, bool) else _straight(str(item).strip())
        for item in items
    )
    if repeated := [name for name in names if names.count(name) > 1]:
        raise section.error(key, f"{repeated[0]!r} is listed twice")
    return names


def _straight(name: str) -> str:
    """Editors curl a prime into an apostrophe."""
    return name.replace("’", "'")
