"""The report's figures, after figures 5 to 7 of Hoey and Little."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.behaviour import Round
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.evaluation.report.markup import image, tag
from behavior_pomdp.vision.settings import Block
from behavior_pomdp.vision.zernike import flow_field, order_of, terms, zernike_basis

_ARROWS = 6
_POSE_PIXELS = 48
_POSE_COLOUR = (20, 110, 225)
_TICKS = 30
"""About the length of a gesture."""


def state_orders(chains: Chains) -> tuple[list[int], list[int]]:
    """The states of X and of W in their usual order: each is the likeliest not yet visited."""
    first = joint = chains.first_pose[:, None] * chains.first_motion
    steps = np.zeros((*first.shape, *first.shape))
    for _ in range(_TICKS):
        step = np.einsum("wx,wxv,vxy->wxvy", joint, chains.next_pose, chains.next_motion)
        steps, joint = steps + step, step.sum(axis=(0, 1))
    return (
        _walk(first.sum(axis=0), steps.sum(axis=(0, 2))),
        _walk(first.sum(axis=1), steps.sum(axis=(1, 3))),
    )


def _walk(first: Floats, steps: Floats) -> list[int]:
    order = [int(first.argmax())]
    while rest := [state for state in range(len(first)) if state not in order]:
        order.append(rest[int(steps[order[-1], rest].argmax())])
    return order


def flow_figures(means: Floats) -> list[Element]:
    """The flow field of each of the (states, d) means, all to one scale."""
    fields = [flow_field(mean, _ARROWS) for mean in means]
    fastest = max(float(np.quantile(np.hypot(*flow.T), 0.8)) for _, flow in fields) + 1e-9
    figures = []
    for number, (places, flow) in enumerate(fields, 1):
        strokes = []
        for place, step in zip(50 * places @ (1, 1j), 14 * flow @ (1, 1j) / fastest, strict=True):
            step *= min(1, 17 / (abs(step) + 1e-9))
            tip, barb = place + step / 2, -0.38 * step
            ends = [
                (place - step / 2, tip),
                *((tip, tip + barb * (0.85 + s)) for s in (0.5j, -0.5j)),
            ]
            strokes += [f"M{a.real:.1f} {a.imag:.1f}L{b.real:.1f} {b.imag:.1f}" for a, b in ends]
        arrows = tag("path", d="".join(strokes), class_="arrows")
        label = f"flow field of state {number}"
        figures.append(tag("svg", arrows, viewBox="-56 -56 112 112", role="img", aria_label=label))
    return figures


def pose_figures(means: Floats) -> list[Element]:
    """Each of the (states, k) poses, summed back from its Zernike coefficients."""
    basis = zernike_basis(order_of(means.shape[1]), _POSE_PIXELS)
    figures = []
    for number, shape in enumerate(np.maximum(means @ basis.T, 0), 1):
        picture = np.full((_POSE_PIXELS, _POSE_PIXELS, 4), (*_POSE_COLOUR, 0), np.uint8)
        picture[..., 3] = (255 * shape / (shape.max() + 1e-9)).reshape(_POSE_PIXELS, -1)
        figures.append(image(picture, f"pose of state {number}"))
    return figures


def arm_figures(hmm: CoupledHMM, blocks: Sequence[Block], poses: Sequence[int]) -> list[Element]:
    """A stick figure of each of these states of W, as the camera sees it."""
    elbows, wrists = (
        [own.means for block, own in zip(blocks, hmm.states[1:], strict=True) if block.kind == kind]
        for kind in ("elbow", "wrist")
    )
    figures = []
    for number, state in enumerate(poses, 1):
        strokes = "M-11 0H11L8 34H-8Z M0 -6a7 7 0 1 1 .1 0"
        for outwards, elbow, wrist in zip((22, -22), elbows, wrists, strict=True):
            joints = (
                (0.5, 0),
                elbow[state, :2],
                wrist[state, :2],
                wrist[state, :2] + 0.3 * wrist[state, 3:5],
            )
            strokes += "M" + "L".join(f"{outwards * x:.1f} {22 * y:.1f}" for x, y in joints)
        lines, label = tag("path", d=strokes, class_="arrows"), f"pose of state {number}"
        figures.append(tag("svg", lines, viewBox="-56 -56 112 112", role="img", aria_label=label))
    return figures


def weights_figure(weights: Floats, groups: Sequence[str]) -> Element:
    """Bars of τ², for each of the `groups` of Zernike coefficients that make up `weights`."""
    size = len(weights) // len(groups)
    pitch, parts = 380 / (len(weights) + len(groups) - 1), []
    for index, weight in enumerate(weights):
        group, place = divmod(index, size)
        kind, n, m = terms(order_of(size))[place]
        left, height = 10 + pitch * (index + group), 52 * float(weight / weights.max())
        hint = tag("title", f"{groups[group]} {kind}{n}{m}: {weight:.3g}")
        parts.append(tag("rect", hint, x=left + 2, y=70 - height, width=pitch - 4, height=height))
        if pitch > 20:
            parts.append(_text(f"{kind}{n}{m}", left + pitch / 2, 83))
        if place == 0:
            parts.append(_text(groups[group], left + 2, 11, "start"))
    return tag("svg", *parts, viewBox="0 0 400 88", role="img", aria_label="feature weights")


def em_figure(history: Sequence[Round]) -> Element:
    """What EM has gained at each iteration, with one stretch for each step of the history."""
    left, right, top, bottom = 70, 890, 26, 220
    # The objective is known up to a constant that changes with the number of displays.
    gains = [np.subtract(entry.curve, entry.curve[:1]) for entry in history]
    values = np.concatenate([[0.0], *gains])
    low, span = float(values.min()), float(np.ptp(values)) or 1.0
    pitch, parts = (right - left) / len(values), []

    def height(value: float) -> float:
        return bottom - 8 - (bottom - top - 16) * (value - low) / span

    for value in np.linspace(low, low + span, 4):
        parts.append(tag("path", d=f"M{left} {height(value):.1f}H{right}", class_="grid"))
        parts.append(
            _text(f"{value:,.{0 if span > 10 else 2}f}", left - 8, height(value) + 4, "end")
        )
    start = float(left)
    for number, curve in enumerate(gains, 1):
        width = pitch * len(curve)
        if number % 2 == 0:
            parts.append(
                tag("rect", x=start, y=top, width=width, height=bottom - top, class_="band")
            )
        points = [(start + pitch * (i + 0.5), height(value)) for i, value in enumerate(curve)]
        parts.append(tag("polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points)))
        parts += [tag("circle", cx=x, cy=y, r=min(2.5, pitch / 3)) for x, y in points]
        if width > 14:
            parts.append(_text(str(number), start + width / 2, top - 7))
        start += width
    parts.append(_text("step", left - 8, top - 7, "end"))
    parts.append(_text("iterations, in order", 480, bottom + 18))
    return tag("svg", *parts, viewBox="0 0 900 246", role="img", aria_label="EM curve", class_="em")


def _text(words: str, x: float, y: float, anchor: str = "middle") -> Element:
    return tag("text", words, x=x, y=y, text_anchor=anchor)
