"""Writing results into the benchmarks page. The prose outside the markers stays as it is."""

import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import cv2
from joblib import cpu_count
from matplotlib.figure import Figure

from behavior_pomdp.storage.atomic import replacing
from benchmarks.rows import Row, table

_RATIO = re.compile(r"<!-- plot (\S+) (.*) -->")
"""The page keeps what its plot shows, so that one benchmark can be run again alone."""


def update(page: Path, name: str, rows: Sequence[Row]) -> None:
    """Replace the table of one benchmark, or add it at the end, and draw the plot again."""
    text, begin, end = page.read_text("utf-8"), f"<!-- begin {name} -->", f"<!-- end {name} -->"
    if begin not in text:
        text += f"\n## {name.capitalize()}\n\n{begin}\n{end}\n"
    plotted = [f"<!-- plot {row.ratio:.3g} {row.work} -->" for row in rows if row.ratio]
    block = "\n".join([begin, "", table(rows), "", _machine(), "", *plotted, end])
    text = text[: text.index(begin)] + block + text[text.index(end) + len(end) :]
    with replacing(page) as scratch:
        scratch.write_text(text, "utf-8")
    if ratios := [(work.replace("`", ""), float(ratio)) for ratio, work in _RATIO.findall(text)]:
        _plot(ratios, page.with_suffix(".png"))


def _machine() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"Measured on {cpu_count()} cores of {named[1] if named else platform.machine()}, with "
        f"Python {platform.python_version()}, NumPy {version('numpy')}, numba {version('numba')} "
        f"and OpenCV {cv2.__version__}."
    )


def _plot(ratios: Sequence[tuple[str, float]], path: Path) -> None:
    works, values = zip(*ratios, strict=True)
    figure = Figure((8, 0.9 + 0.27 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    # Bars grow from 1, so that a loss points the other way.
    colours = ["#1766c2" if value >= 1 else "#c2410c" for value in values]
    bars = axes.barh(range(len(works)), [value - 1 for value in values], left=1, color=colours)
    axes.bar_label(bars, [f"{value:.{0 if value >= 10 else 1}f}×" for value in values], padding=3)
    axes.set_yticks(range(len(works)), works)
    axes.set(xscale="log", xlim=(min(*values, 2) / 2, 2 * max(*values, 1)))
    axes.set(ylim=(len(works) - 0.4, -0.6), xlabel="the peer's time over ours")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right", "left"]].set_visible(False)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)
