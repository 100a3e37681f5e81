"""Choosing memory, symmetries, sizes and regularisation on stretches that the fit has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from behavior_pomdp.arl.channels import SYMMETRIES, Channels
from behavior_pomdp.arl.committee import Sizes, fit_predictor, in_threads
from behavior_pomdp.arl.examples import Examples, Question, collect
from behavior_pomdp.arl.series import Series
from behavior_pomdp.arrays import Integers

FEWEST_MEMBERS = 4

_BLOCKS = 4
_WORTHWHILE = 0.99
"""A setting must bring the squared error below this share of the best so far. Less is noise."""
_DECAYS = (0.8, 0.97)


@dataclass(frozen=True)
class Effort:
    """How much work a data set gets."""

    examples: int
    members: int
    """Of the committee that looks farthest ahead."""
    folds: int

    @classmethod
    def for_series(cls, series: Series) -> "Effort":
        """Members differ little on few rows, and cost much on many channels. Both get fewer."""
        rows, width = series.values.shape
        cheapness = (12 / width) ** 2
        return cls(
            examples=int(max(14000 * min(1.0, 16 / width), min(rows, 40000))),
            members=int(np.clip(min(rows / 100, 24 * cheapness), FEWEST_MEMBERS, 24)),
            folds=int(np.clip(_BLOCKS * cheapness * max(1.0, 2000 / rows), 1, _BLOCKS)),
        )


def held_out_error(examples: Examples, question: Question, sizes: Sizes, effort: Effort) -> float:
    """The whole committee's squared error on stretches of time, each predicted from the rest.

    A few members stand in for it. The mean of m members errs by bias² + variance / m, and how far
    the few disagree gives the variance. Their own error would favour too strong a ridge.
    """
    blocks = np.array_split(np.unique(examples.rows), _BLOCKS)[::-1][: effort.folds]
    # The start of CEM ranks settings as its end does, at a fraction of the cost.
    sizes = replace(sizes, iterations=0)
    few = 2 if effort.folds > 1 else 3

    def error(block: Integers) -> float:
        beyond = np.maximum(block[0] - examples.rows, examples.rows - block[-1])
        predictor, _ = fit_predictor(examples.only(beyond > question.lead), question, sizes, few)
        test = examples.only((beyond <= 0) & examples.original)
        x, y = np.clip(test.x, *predictor.reach), test.change - test.momentum @ predictor.carry
        misses = np.array([member.mean(x) - y for member in predictor.committee])
        excess = misses.var(axis=0, ddof=1) * (1 / few - 1 / effort.members)
        return float(np.mean(misses.mean(axis=0) ** 2 - excess))

    return float(np.mean(in_threads(error, blocks, len(examples.x))))


def choose_memory(
    series: Series, channels: Channels, question: Question, effort: Effort
) -> tuple[Question, Examples]:
    """The symmetries and the decay that predict best, and the examples that go with them."""

    def attempt(candidate: Question) -> tuple[float, Question, Examples]:
        examples = collect(series, channels, candidate, effort.examples)
        return held_out_error(examples, candidate, Sizes(), effort), candidate, examples

    allowed = tuple(filter(channels.allows, SYMMETRIES))
    # Symmetries only make examples out of examples, which helps where there are few.
    scarce = 2 * len(series.rows_with_future(question.lead)) < effort.examples
    changes: list[dict[str, Any]] = [{"symmetries": allowed}] if allowed and scarce else []
    best = attempt(question)
    for change in changes + [{"decay": decay} for decay in _DECAYS]:
        rival = attempt(replace(best[1], **change))
        if rival[0] < _WORTHWHILE * best[0]:
            best = rival
    return best[1:]


def choose_sizes(examples: Examples, question: Question, sizes: Sizes, effort: Effort) -> Sizes:
    """From `sizes`, move one setting at a time for as long as the held-out error falls."""
    best = held_out_error(examples, question, sizes, effort)
    for name, factor, least, most in (
        # A stronger ridge or fewer experts can predict one step as well, and yet give an avatar
        # that is too sluggish to start an answer or to keep up a rhythm.
        ("shared_ridge", 10.0, 0.01, sizes.shared_ridge if question.fed_back else 1000.0),
        ("expert_ridge", 4.0, 0.005, 100.0),
        ("components", 2.0, sizes.components if question.fed_back else 3, 50),
    ):
        start = getattr(sizes, name)
        for step in (1 / factor, factor):
            while least <= (value := type(start)(getattr(sizes, name) * step)) <= most:
                rival = replace(sizes, **{name: value})
                error = held_out_error(examples, question, rival, effort)
                if error >= _WORTHWHILE * best:
                    break
                best, sizes = error, rival
            if getattr(sizes, name) != start:
                break
    return sizes
