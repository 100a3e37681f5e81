"""What an experiment is given, and what it reports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed

from behavior_pomdp.training.extraction import Progress, no_progress

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Run:
    """How to run the experiments."""

    quick: bool = False
    """A small version of each, which shows that it runs and little more."""
    data: Path | None = None
    """The folder of real recordings. Without it, generated video stands in."""
    seed: int = 0
    progress: Progress = no_progress

    def each(self, label: str, work: Callable[..., Answer], cases: Sequence[Any]) -> list[Answer]:
        """`work(*case)` for every case, through joblib."""
        # A quick run is over before worker processes would have started.
        pool = Parallel(n_jobs=1 if self.quick else -1, return_as="generator")
        answers: Iterable[Answer] = pool(delayed(work)(*case) for case in cases)
        return list(self.progress(answers, label, len(cases)))


@dataclass(frozen=True)
class Source:
    """The data that stood in for the paper's."""

    name: str
    real: bool = False

    def __str__(self) -> str:
        return f"{self.name} ({'real' if self.real else 'generated'})"


@dataclass(frozen=True)
class Result:
    """One figure of ours, beside the paper's."""

    measure: str
    value: float
    ours: str
    """The value as people read it."""
    source: Source
    published: str = ""
    published_value: float | None = None
    """On the scale of `value`, where the paper has such a figure."""
    share: bool = False
    """The value is a share of cases, from 0 to 1."""
    details: Mapping[str, float] = field(default_factory=dict)


def share_of(
    measure: str, hits: Sequence[bool], source: Source, published: tuple[int, int] | None = None
) -> Result:
    """How many of the cases came out right, beside the paper's (right, cases)."""
    right, value = sum(map(int, hits)), sum(map(int, hits)) / len(hits)
    theirs, their_value = "", None
    if published is not None:
        their_value = published[0] / published[1]
        theirs = f"{published[0]}%" if published[1] == 100 else "{}/{}".format(*published)
    ours = f"{right}/{len(hits)} ({value:.0%})"
    return Result(measure, value, ours, source, theirs, their_value, share=True)
