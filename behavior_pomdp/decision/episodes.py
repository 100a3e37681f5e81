"""What the learner is told about each take: its context, the actions tried and what followed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from behavior_pomdp.arrays import Flags, Integers
from behavior_pomdp.decision.task import FEEDBACK, FEEDBACK_VALUES, Task
from behavior_pomdp.errors import TrainingError

START = -1
Trial = tuple[str, bool, str | None]
"""The action tried, whether it was right, and the context as text."""


@dataclass(frozen=True, eq=False)
class Episodes:
    """Takes in order of time, each showing one display, and the trials that scored them.

    In a game played on, each take has one trial, which leads to the next take. In the robot game
    each take stands alone with any number of trials, and its likelihood still counts once.
    """

    contexts: Integers
    """(takes,) the context in which each display was made."""
    previous_actions: Integers
    """(takes,) the action that led from the take before, or START where an episode begins."""
    trial_takes: Integers
    """(trials,) the take that each trial answered."""
    before: Integers
    """(trials,) the context in which the action was taken."""
    actions: Integers
    """(trials,)"""
    outcomes: Integers
    """(trials,) the context that followed."""

    @property
    def episode_of_take(self) -> Integers:
        """(takes,) counted from 0."""
        return np.cumsum(self.previous_actions == START) - 1

    def first(self, takes: int) -> "Episodes":
        """Only the first takes, with their trials."""
        early = self.with_trials_of(np.arange(len(self.contexts)) < takes)
        previous = self.previous_actions[:takes]
        return replace(early, contexts=self.contexts[:takes], previous_actions=previous)

    def with_trials_of(self, takes: Flags) -> "Episodes":
        """The same takes, with the trials of all but the marked ones withheld."""
        kept = takes[self.trial_takes]
        trials = (self.trial_takes, self.before, self.actions, self.outcomes)
        return Episodes(self.contexts, self.previous_actions, *(column[kept] for column in trials))


def played_episodes(contexts: Integers, actions: Integers) -> Episodes:
    """Games of equal length, from (games, steps + 1) contexts and (games, steps) actions."""
    previous = np.concatenate([np.full((len(actions), 1), START), actions[:, :-1]], axis=1)
    before = contexts[:, :-1].ravel()
    takes = np.arange(actions.size)
    return Episodes(
        before, previous.ravel(), takes, before, actions.ravel(), contexts[:, 1:].ravel()
    )


def episodes_from_trials(task: Task, takes: Sequence[Sequence[Trial]]) -> Episodes:
    """Turn each take's recorded trials into episodes. An action never tried is unobserved.

    If the task has a `feedback` variable, each take stands alone and feedback is the outcome.
    Otherwise the takes are the steps of one game, and the next take's context is the outcome.
    """
    if not takes:
        raise TrainingError("there are no takes to learn from: record some")
    contexts = np.array([task.context_index(trials[0][2] if trials else None) for trials in takes])
    if FEEDBACK in task.names:
        return _scored_takes(task, takes, contexts)
    if any(len(trials) != 1 for trials in takes):
        raise TrainingError(
            f"the task {task.name} has no {FEEDBACK} variable, so each take needs just one action"
        )
    actions = np.array([task.action_index(trials[0][0]) for trials in takes])[:-1]
    steps = np.arange(len(actions))
    return Episodes(
        contexts, np.append(START, actions), steps, contexts[:-1], actions, contexts[1:]
    )


def _scored_takes(task: Task, takes: Sequence[Sequence[Trial]], contexts: Integers) -> Episodes:
    if others := [variable.name for variable in task.learned if variable.name != FEEDBACK]:
        raise TrainingError(
            f"right and wrong say nothing of how {others[0]} changes: "
            f"state its dynamics in the task {task.name}"
        )
    rows = [
        (
            take,
            task.context_index(context),
            task.action_index(action),
            task.labels(FEEDBACK).index(FEEDBACK_VALUES[bool(right)]),
        )
        for take, trials in enumerate(takes)
        for action, right, context in trials
    ]
    trial_takes, before, actions, feedback = np.array(rows, dtype=np.intp).reshape(-1, 4).T
    # Only learned variables are read from an outcome, so the others may stay as they were.
    columns = task.columns(before) | {FEEDBACK: feedback}
    outcomes = np.ravel_multi_index(tuple(columns.values()), task.shape)
    return Episodes(contexts, np.full(len(takes), START), trial_takes, before, actions, outcomes)
