"""The model as a generator: whole games drawn from a task's tables, many at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.decision.episodes import Episodes, played_episodes
from behavior_pomdp.decision.factors import ACTION, DISPLAY, after, draw, normalised
from behavior_pomdp.decision.iohmm import Tables
from behavior_pomdp.decision.task import Task

Player = Callable[[Integers, Integers], Integers]
"""From each game's context and true display to its action. A fair one only peeks through video."""


@dataclass(frozen=True, eq=False)
class Games:
    """Sampled games. The learner is given `episodes`, and video drawn for `displays`."""

    episodes: Episodes
    displays: Integers
    """(takes,) the true display of each take."""
    rewards: Floats
    """(games, steps)"""


def play(
    task: Task, tables: Tables, player: Player, games: int, steps: int, rng: np.random.Generator
) -> Games:
    """Play from context 0. The draws do not depend on the player, so a seed gives paired trials."""

    def sample(rows: Floats) -> Integers:
        return draw(np.broadcast_to(rows, (games, rows.shape[-1])), rng)

    contexts = np.zeros((games, steps + 1), dtype=np.intp)
    displays, actions = np.zeros_like(contexts), np.zeros((games, steps), dtype=np.intp)
    rewards = np.zeros((games, steps))
    displays[:, 0] = sample(tables.first.at(task.columns(contexts[:, 0]), [DISPLAY]))
    for t in range(steps):
        actions[:, t] = player(contexts[:, t], displays[:, t])
        case = task.columns(contexts[:, t]) | {DISPLAY: displays[:, t], ACTION: actions[:, t]}
        for factor in (*tables.dynamics(task), tables.following):
            case[factor.axes[-1]] = sample(factor.at(case, factor.axes[-1:]))
        outcome = [case[after(name)] for name in task.names]
        contexts[:, t + 1] = np.ravel_multi_index(outcome, task.shape)
        displays[:, t + 1] = case[after(DISPLAY)]
        rewards[:, t] = sum(term.at(case) for term in task.rewards)
    return Games(played_episodes(contexts, actions), displays[:, :-1].ravel(), rewards)


def random_player(task: Task, rng: np.random.Generator) -> Player:
    """Takes any action, as when training data is gathered."""
    return lambda contexts, _: rng.integers(len(task.actions), size=len(contexts))


class Watcher:
    """A player that filters its belief over displays, and acts as if the likeliest were certain.

    That is the paper's MDP approximation. `see` gives (games, displays) log-likelihoods under the
    behaviour's displays for video of each true display. One watcher serves one batch of games.
    """

    def __init__(self, behaviour: Behaviour, see: Callable[[Integers], Floats]) -> None:
        self._behaviour = behaviour
        self._see = see
        self._previous: dict[str, Integers] = {}
        self.beliefs: Floats = np.empty((0, behaviour.display_count))

    def __call__(self, contexts: Integers, displays: Integers) -> Integers:
        behaviour = self._behaviour
        log_likelihoods = self._see(displays)
        evidence = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
        self.beliefs = normalised(self._prior(contexts) * evidence)
        q = behaviour.situation_values[behaviour.situations[contexts], self.beliefs.argmax(axis=1)]
        actions = q.argmax(axis=1)
        self._previous = behaviour.task.columns(contexts) | {ACTION: actions}
        return actions

    def _prior(self, contexts: Integers) -> Floats:
        task, tables = self._behaviour.task, self._behaviour.tables
        if not self._previous:
            return tables.first.at(task.columns(contexts), [DISPLAY])
        case = self._previous | task.columns(contexts, primed=True)
        beliefs = self.beliefs
        for factor in tables.outcomes:
            beliefs = beliefs * factor.at(case, [DISPLAY])
        moves = tables.following.at(case, [DISPLAY, after(DISPLAY)])
        return (beliefs[:, :, None] * moves).sum(axis=1)
