"""One line of a benchmark table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A measurement, with its unit written out, beside the peer's and the target."""

    work: str
    ours: str
    peer: str = ""
    target: str = ""
    met: bool | None = None
    """None where there is no target."""
    ratio: float | None = None
    """The peer's cost over ours, if the plot is to show it."""


def table(rows: Iterable[Row]) -> str:
    """The rows as Markdown."""
    verdicts = {True: "yes", False: "**no**", None: ""}
    lines = ["| work | ours | peer | target | met |", "|---|---|---|---|---|"]
    lines += [f"| {r.work} | {r.ours} | {r.peer} | {r.target} | {verdicts[r.met]} |" for r in rows]
    return "\n".join(lines)


def show(rows: Iterable[Row]) -> None:
    """Print the rows."""
    print(table(rows))


def share(hits: Sequence[bool]) -> str:
    """Such as 9/10 (90%)."""
    return f"{sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.0%})"
