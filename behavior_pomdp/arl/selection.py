"""Choosing memory, symmetries, sizes and regularisation on stretches that the fit has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arl.channels import SYMMETRIES, Channels
from behavior_pomdp.arl.committee import Sizes, fit_predictor
from behavior_pomdp.arl.examples import Examples, Question, collect
from behavior_pomdp.arl.series import Series
from behavior_pomdp.arrays import Integers

_BLOCKS = 4
_TRIAL_MEMBERS = 3
_WORTHWHILE = 0.99
"""A setting must bring the squared error below this share of the best so far. Less is noise."""
_DECAYS = (0.8, 0.97)


@dataclass(frozen=True)
class Effort:
    """How much work a data set gets. Wide ones cost more for each member, and get fewer."""

    examples: int
    members: int
    folds: int

    @classmethod
    def for_series(cls, series: Series) -> "Effort":
        rows, width = series.values.shape
        members = np.clip(24 * (12 / width) ** 2 * max(1.0, 2000 / rows), 4, 24)
        examples = max(14000 * min(1.0, 16 / width), min(rows, 40000))
        return cls(int(examples), int(members), int(np.clip(members // 6, 1, _BLOCKS)))


def held_out_error(examples: Examples, question: Question, sizes: Sizes, folds: int) -> float:
    """The squared error on up to four stretches of time, each predicted from the rest."""
    blocks = np.array_split(np.unique(examples.rows), _BLOCKS)[::-1][:folds]
    # The start of CEM ranks settings as its end does, at a fraction of the cost.
    sizes = replace(sizes, iterations=0)

    def error(block: Integers) -> float:
        inside = (examples.rows >= block[0]) & (examples.rows <= block[-1])
        margin = question.lead
        near = (examples.rows >= block[0] - margin) & (examples.rows <= block[-1] + margin)
        members = _TRIAL_MEMBERS if sizes.components > 1 else 1
        predictor, _ = fit_predictor(examples.only(~near), question, sizes, members)
        test = examples.only(inside & examples.original)
        guess = test.momentum @ predictor.carry + predictor.mean(np.clip(test.x, *predictor.reach))
        return float(np.mean((guess - test.change) ** 2))

    parallel = Parallel(-1 if folds > 1 else 1, prefer="threads")
    return float(np.mean(parallel(map(delayed(error), blocks))))


def choose_memory(
    series: Series, channels: Channels, question: Question, effort: Effort
) -> tuple[Question, Examples]:
    """The symmetries and the decay that predict best, and the examples that go with them."""

    def attempt(candidate: Question) -> tuple[float, Question, Examples]:
        examples = collect(series, channels, candidate, effort.examples)
        return held_out_error(examples, candidate, Sizes(), effort.folds), candidate, examples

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
    best = held_out_error(examples, question, sizes, effort.folds)
    for name, factor, least, most in (
        ("shared_ridge", 10.0, 0.01, 1000.0),
        ("expert_ridge", 4.0, 0.005, 100.0),
        # Fewer experts can predict one step as well, and yet not keep up a rhythm.
        ("components", 2.0, sizes.components if question.fed_back else 3, 50),
    ):
        start = getattr(sizes, name)
        for step in (1 / factor, factor):
            while least <= (value := type(start)(getattr(sizes, name) * step)) <= most:
                rival = replace(sizes, **{name: value})
                error = held_out_error(examples, question, rival, effort.folds)
                if error >= _WORTHWHILE * best:
                    break
                best, sizes = error, rival
            if getattr(sizes, name) != start:
                break
    return sizes
