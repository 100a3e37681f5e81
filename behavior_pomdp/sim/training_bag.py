"""A training bag of the generated operator."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from behavior_pomdp.sim.operator import ACTIONS, GeneratedOperator
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial


def write_training_bag(
    path: Path,
    takes: int = 6,
    actions: Sequence[str] = (*ACTIONS, "none"),
    operator: GeneratedOperator | None = None,
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> None:
    """Write `takes` takes of each action to a new bag. Every action is tried on every take."""
    operator = operator or GeneratedOperator()
    with TakeWriter(path) as writer:
        for index, meant in enumerate(progress([*actions] * takes)):
            trials = [Trial(action, action == meant) for action in actions]
            name = f"{meant}/{index // len(actions) + 1}"
            writer.add_take(name, operator.take(meant), trials)
