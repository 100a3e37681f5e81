"""From a window of the past to a change in the future: memory, momentum and a committee."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arl.channels import View
from behavior_pomdp.arl.memory import Memory
from behavior_pomdp.arl.mixture import ConditionalMixture
from behavior_pomdp.arrays import Floats, Integers


@dataclass(frozen=True)
class Predictor:
    """change = momentum · carry + y, where p(y | x) is the mean of the committee's densities.

    A mean of conditional mixtures is itself one. Its members gate on different parts of x, so
    together they vary far less with the training data than one large mixture does.
    """

    memory: Memory
    lead: int
    """Steps ahead."""
    outputs: Integers
    """(k,) the columns predicted."""
    symmetries: tuple[str, ...]
    carry: Floats
    """(6,) how any channel goes on from its own newest steps. This holds far from the data too."""
    reach: Floats
    """(2, d) the least and the greatest x in training. The experts are not trusted beyond."""
    committee: tuple[ConditionalMixture, ...]

    def inputs(self, windows: Floats, ages: Floats) -> tuple[Floats, Floats]:
        """(n, d) x, and the (n, k) change that momentum alone explains."""
        x = np.clip(self.memory.recall(windows, ages), *self.reach)
        return x, (self.memory.momentum(windows) @ self.carry)[:, self.outputs]

    def mean(self, x: Floats) -> Floats:
        """(n, k) the expectation of y."""
        return np.mean([member.mean(x) for member in self.committee], axis=0)

    def expected_change(self, windows: Floats, ages: Floats, views: list[View]) -> Floats:
        """(n, c) the expected change of every channel, averaged over `views`."""
        change = np.zeros_like(windows[:, 0])
        for view in views:
            turned, signs = view.turn(windows)
            x, carried = self.inputs(turned, ages)
            change[:, view.order[self.outputs]] += (carried + self.mean(x)) * signs[:, self.outputs]
        return change / len(views)
