"""The contexts in which labelled takes are filed for a task."""

from collections.abc import Iterable

import numpy as np

from behavior_pomdp.decision.task import FEEDBACK, Task
from behavior_pomdp.errors import InputError
from behavior_pomdp.limits import check_limit

_MOST_CONTEXTS = 64
"""A take without a context is tried in each, with every action."""


def check_teachable(task: Task, actions: Iterable[str], contexts: Iterable[str]) -> None:
    """Raise unless right and wrong can teach the task, and it has these actions and contexts."""
    if FEEDBACK not in task.names:
        raise InputError(
            f"the task {task.name} has no `{FEEDBACK}` variable, so labelled takes cannot teach it"
        )
    for action in actions:
        task.action_index(action)
    for context in contexts:
        task.context_index(context)


def every_context(task: Task | None) -> list[str | None]:
    """One text for each context in which a gesture could mean something else."""
    parents = task.variables[task.names.index(FEEDBACK)].parents if task else ()
    if task is None or not (names := [name for name in task.names if name in parents]):
        return [None]
    _, firsts = np.unique(task.projection(names), return_index=True)
    check_limit(len(firsts), _MOST_CONTEXTS, f"the task {task.name}", "contexts to teach in")
    return [task.context_text(int(context), names) for context in firsts]
