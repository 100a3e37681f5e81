"""The demo's picture: each gesture, the path that the base drove, and the commands it got."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from behavior_pomdp.arrays import Floats
from behavior_pomdp.sim.demo_trip import Step, Trip
from behavior_pomdp.storage.atomic import replacing

_INK, _GREY, _RIGHT, _WRONG = "#22272e", "#8b949e", "#1a7f37", "#cf222e"
_COLOURS = {
    "forward": "#0072b2",
    "backward": "#56b4e9",
    "left": "#009e73",
    "right": "#e69f00",
    "stop": "#d55e00",
}


def save_picture(trip: Trip, path: Path) -> None:
    """Write the picture as a PNG."""
    figure = Figure(figsize=(13, 7), dpi=100, layout="constrained")
    title = "A generated operator drives a simulated base through the real nodes"
    figure.suptitle(title, fontsize=15, weight="bold", color=_INK)
    halves = figure.add_gridspec(2, 1, height_ratios=(2, 4.2), hspace=0.05)
    top, bottom = halves[0], halves[1]
    strip = top.subgridspec(1, len(trip.steps), wspace=0.01)
    for index, step in enumerate(trip.steps):
        _draw_step(figure.add_subplot(strip[index]), index + 1, step, trip.fault(step))
    plots = bottom.subgridspec(2, 2, width_ratios=(2, 3), wspace=0.04)
    times = np.arange(0, trip.steps[-1].end, 0.01)
    _draw_path(figure.add_subplot(plots[:, 0]), trip, times)
    _draw_commands([figure.add_subplot(plots[row, 1]) for row in (0, 1)], trip, times)
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png")


def _colour(step: Step) -> str:
    return _COLOURS.get(step.action, _GREY)


def _draw_step(axes: Axes, number: int, step: Step, fault: str) -> None:
    picture = np.full((3, 4, 3), 40, np.uint8) if step.picture is None else step.picture
    axes.imshow(picture[..., ::-1], extent=(0, 4, 0, 3))
    if step.picture is None:
        axes.text(2, 1.5, "no pictures", color="white", ha="center", va="center")
    axes.set(xticks=[], yticks=[], xlim=(0.15, 3.85))
    axes.spines[:].set(color=_colour(step), linewidth=3)
    name = "fidget" if step.action == "none" else step.action
    axes.set_title(f"{number}  {name}", color=_colour(step), weight="bold")
    heard = ", ".join(f"{action} {probability:.0%}" for action, probability in step.recognised)
    verdict = f"✓ {heard or 'stands still'}" if not fault else "✗ went wrong"
    axes.set_xlabel(verdict, color=_WRONG if fault else _RIGHT, fontsize=11)


def _draw_path(axes: Axes, trip: Trip, times: Floats) -> None:
    x, y, heading = trip.poses(times).T
    speed, turn = trip.velocities(times).T
    for action, doing in (("forward", speed > 0), ("backward", speed < 0)):
        shown = np.where(doing, x, np.nan)
        axes.plot(shown, y, color=_COLOURS[action], linewidth=4, solid_capstyle="round")
    # Arrows show which way the base faces as it turns on the spot.
    for action, doing in (("left", turn > 0), ("right", turn < 0)):
        at = np.flatnonzero(doing)[::40]
        facing = np.cos(heading[at]), np.sin(heading[at])
        axes.quiver(x[at], y[at], *facing, color=_COLOURS[action], scale=9, width=0.006, zorder=3)
    for name, index in (("start", 0), ("end", -1)):
        axes.plot(x[index], y[index], "o", color=_INK, markersize=9, zorder=4)
        place = (x[index], y[index])
        axes.annotate(name, place, (-9, 9), textcoords="offset points", ha="right", color=_INK)
    axes.set_aspect("equal", adjustable="datalim")
    axes.update_datalim([(x.min() - 0.2, y.min() - 0.1), (x.max() + 0.2, y.max() + 0.2)])
    axes.set(title="Path, seen from above", xlabel="x (m)", ylabel="y (m)")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_commands(pair: list[Axes], trip: Trip, times: Floats) -> None:
    labels = ("linear.x (m/s)", "angular.z (rad/s)")
    for axes, label, values in zip(pair, labels, trip.velocities(times).T, strict=True):
        for number, step in enumerate(trip.steps, 1):
            axes.axvspan(step.start + 0.03, step.end - 0.03, color=_colour(step), alpha=0.14, lw=0)
            place = ((step.start + step.end) / 2, 0.9)
            style = {"ha": "center", "color": _colour(step), "weight": "bold"}
            axes.text(*place, str(number), style, transform=axes.get_xaxis_transform())
        axes.plot(times, values, color=_INK, linewidth=1.8)
        axes.margins(0, 0.25)
        axes.set_ylabel(label)
        axes.spines[["top", "right"]].set_visible(False)
    pair[0].set(title="cmd_vel, as the base holds it", xticklabels=[])
    pair[1].set_xlabel("time (s)")
