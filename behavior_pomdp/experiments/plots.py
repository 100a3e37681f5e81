"""One picture for each experiment."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from behavior_pomdp.experiments.results import Result
from behavior_pomdp.storage.atomic import replacing

DPI = 110
_OURS, _THEIRS = "#1f6fb2", "#b9b9b9"


def plot(title: str, results: Sequence[Result], path: Path) -> None:
    """Draw learning curves if the results hold any, and bars otherwise."""
    points = [result for result in results if "sequences" in result.details]
    figure = _curves(points) if points else _bars(results)
    sources = dict.fromkeys(str(result.source) for result in results)
    figure.suptitle(f"{title}\n{'; '.join(sources)}", fontsize=11)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=DPI)


def _curves(points: Sequence[Result]) -> Figure:
    """The paper's figure 8: a row for each number of true displays, a column for each R_f."""
    counts, spreads = (
        list(dict.fromkeys(point.details[key] for point in points))
        for key in ("true_displays", "spread")
    )
    figure = Figure(figsize=(2 + 3 * len(spreads), 6), layout="constrained")
    grid = figure.subplots(len(counts), len(spreads), sharex=True, sharey="row", squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        setting = {"true_displays": counts[row], "spread": spreads[column]}
        own = [point for point in points if setting.items() <= point.details.items()]
        sizes, deviations = ([p.details[key] for p in own] for key in ("sequences", "deviation"))
        means = [point.value for point in own]
        axes.errorbar(sizes, means, deviations, color=_OURS, marker="o", capsize=3, label="learned")
        axes.axhline(own[0].details["optimum"], color="black", linestyle="--", label="true model")
        axes.set_title(f"{counts[row]} true displays, $R_f$ = {spreads[column]}", fontsize=10)
    grid[0, 0].legend(loc="lower right")
    figure.supxlabel("training sequences")
    figure.supylabel("reward a step")
    return figure


def _bars(results: Sequence[Result]) -> Figure:
    """The shares of cases if there are any; otherwise the rewards."""
    shares = [result for result in results if result.share]
    shown = shares or [result for result in results if "reward" in result.measure]
    figure = Figure(figsize=(9, 1.6 + 0.45 * len(shown)), layout="constrained")
    axes = figure.subplots()
    rows = np.arange(len(shown))
    bars = axes.barh(
        rows - 0.2 * bool(shares), [r.value for r in shown], 0.4, color=_OURS, label="ours"
    )
    axes.bar_label(bars, [result.ours for result in shown], padding=3, fontsize=8)
    if shares:
        theirs = [result.published_value or 0 for result in shown]
        bars = axes.barh(rows + 0.2, theirs, 0.4, color=_THEIRS, label="paper, on its own video")
        axes.bar_label(bars, [result.published for result in shown], padding=3, fontsize=8)
        axes.set_xticks(np.linspace(0, 1, 5), [f"{x:.0%}" for x in np.linspace(0, 1, 5)])
        figure.legend(loc="lower left", ncol=2, frameon=False)
    axes.set_xlabel("share of cases" if shares else "reward")
    axes.set_yticks(rows, [result.measure for result in shown])
    axes.invert_yaxis()
    axes.margins(x=0.2)
    return figure
