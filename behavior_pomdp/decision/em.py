"""Joint EM over the input-output HMM and the models of the displays beneath it."""

from dataclasses import dataclass
from enum import Enum
from typing import Generic, Protocol, TypeVar

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.episodes import Episodes
from behavior_pomdp.decision.iohmm import Posterior, Tables, estimate, infer
from behavior_pomdp.decision.task import Task
from behavior_pomdp.errors import TrainingError

Fitted = TypeVar("Fitted", bound="Fittable")
Models = TypeVar("Models", bound="Displays")
Growing = TypeVar("Growing", bound="Splittable")


class Fittable(Protocol):
    """P(video | display) for each display, bound to the training takes. Methods return copies.

    `weights` is the (takes, displays) posterior over the displays as they stand before the call.
    """

    @property
    def log_likelihoods(self) -> Floats:
        """(takes, displays) log P(take | display)."""

    @property
    def log_prior(self) -> float:
        """Log prior density of the parameters, which is part of the objective."""

    def updated(self: Fitted, weights: Floats) -> Fitted:
        """One M-step."""


class Displays(Fittable, Protocol):
    """Display models that can become fewer."""

    def without(self: Models, display: int) -> Models:
        """Delete a display. The others keep their order."""

    def merged(self: Models, kept: int, dropped: int, weights: Floats) -> Models:
        """Let `kept` cover the takes of both, then delete `dropped`."""


class Splittable(Displays, Protocol):
    """Display models that can also become more."""

    def split(self: Growing, display: int, weights: Floats, rng: np.random.Generator) -> Growing:
        """Share a display's takes with a new display, which comes last."""


class Outcome(str, Enum):
    """Why EM stopped."""

    CONVERGED = "converged"
    OUT_OF_ITERATIONS = "out of iterations"
    GOT_WORSE = "got worse"


class Monitor:
    """Keeps the objective's curve and says when to stop."""

    def __init__(self, iterations: int, tolerance: float) -> None:
        self._iterations = iterations
        self._tolerance = tolerance
        self.curve: list[float] = []

    def report(self, objective: float) -> Outcome | None:
        """Record the objective at the start or after an M-step; None means go on."""
        gain = objective - self.curve[-1] if self.curve else np.inf
        self.curve.append(objective)
        rounding = 1e-9 * (1 + abs(objective))
        if gain < -rounding:
            return Outcome.GOT_WORSE
        if gain <= self._tolerance:
            return Outcome.CONVERGED
        return Outcome.OUT_OF_ITERATIONS if len(self.curve) > self._iterations else None


@dataclass(frozen=True, eq=False)
class Fit(Generic[Fitted]):
    """The best parameters that a run of EM reached."""

    displays: Fitted
    tables: Tables
    weights: Floats
    """(takes, displays) the posterior under those parameters."""
    curve: tuple[float, ...]
    """Log likelihood plus log prior, at the start and after each M-step."""
    outcome: Outcome


def fit(
    task: Task,
    episodes: Episodes,
    displays: Fitted,
    weights: Floats,
    iterations: int,
    tolerance: float,
) -> Fit[Fitted]:
    """Run EM until a step gains under `tolerance` nats a take. `weights` start the tables."""
    monitor = Monitor(iterations, tolerance * len(weights))
    tables = estimate(task, episodes, Posterior.guessed(weights))
    best = displays, tables, weights
    while True:
        log_likelihoods = displays.log_likelihoods
        if not np.all(np.isfinite(log_likelihoods.max(axis=1))):
            raise TrainingError("no display gives one of the takes a finite likelihood")
        posterior = infer(task, episodes, tables, log_likelihoods)
        objective = posterior.log_likelihood + tables.log_prior(task) + displays.log_prior
        outcome = monitor.report(float(objective))
        if outcome is not Outcome.GOT_WORSE:
            best = displays, tables, posterior.weights
        if outcome is not None:
            return Fit(*best, tuple(monitor.curve), outcome)
        tables = estimate(task, episodes, posterior)
        displays = displays.updated(posterior.weights)
