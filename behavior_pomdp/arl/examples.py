"""The (x, y) pairs that a window yields as it slides over the takes."""

from dataclasses import dataclass, replace

import numpy as np

from behavior_pomdp.arl.channels import Channels
from behavior_pomdp.arl.disturbance import disturb
from behavior_pomdp.arl.memory import Memory, window_length
from behavior_pomdp.arl.series import Series
from behavior_pomdp.arrays import Flags, Floats, Integers

_PACE_SPREAD = 0.12
"""Of the logarithm of a copy's speed."""
_PLACE_SPREAD = 0.08
"""Standard units by which each channel of a copy is moved."""
_SLIP_SPREAD = 1.5
"""Steps by which a partner is moved in time, which parts rhythms that only happened to agree."""
_PCA_WINDOWS = 1000
_CHUNK = 256


@dataclass(frozen=True)
class Question:
    """What is to be predicted, and from which memory."""

    lead: int
    """Steps ahead."""
    outputs: Integers
    """(k,) the columns predicted."""
    decay: float = 0.92
    symmetries: tuple[str, ...] = ()
    fed_back: bool = False
    """The answers will become the memory, so the examples must teach how to recover from errors."""


@dataclass(frozen=True)
class Examples:
    """Row i holds x and the momentum at `rows[i]` of the series, and the change that followed."""

    memory: Memory
    rows: Integers
    x: Floats
    momentum: Floats
    change: Floats
    original: Flags
    """Whether the example is as recorded, and no variation on it."""

    def only(self, chosen: Flags | Integers) -> "Examples":
        """Some of the examples."""
        names = ("rows", "x", "momentum", "change", "original")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})


def collect(series: Series, channels: Channels, question: Question, most: int) -> Examples:
    """Up to `most` examples: the recorded ones, and copies in other views, paces and places.

    One step ahead the pace stays, since reading between rows would smooth away the noise that
    such a prediction has to weigh.
    """
    rng = np.random.default_rng(0)
    rows = series.rows_with_future(question.lead)
    views = channels.views(question.symmetries)
    copies = len(views) * (10 if question.fed_back else 3 if question.lead > 1 else 1)
    originals = min(len(rows), most if copies == 1 else most // (4 if question.fed_back else 2))
    others = len(rows) + rng.permutation(len(rows) * (copies - 1))[: most - originals]
    copy, place = np.divmod(np.append(rng.permutation(len(rows))[:originals], others), len(rows))
    rows, varied = rows[place], copy >= len(views)
    room = (series.times[series.last[rows]] - series.times[rows]) / question.lead
    paces = np.exp(_PACE_SPREAD * rng.standard_normal(len(rows)))
    paces = np.where(varied, np.minimum(paces, room), 1.0)
    shifts = _PLACE_SPREAD * rng.standard_normal((len(rows), 1, len(channels.names)))
    shifts *= varied[:, None, None] * (not question.fed_back)
    offsets = np.append(-np.arange(window_length(question.decay)), question.lead)

    def turned(chosen: Integers) -> Floats:
        windows: Floats = series.read(rows[chosen], paces[chosen, None] * offsets) + shifts[chosen]
        if question.fed_back:
            slips = _SLIP_SPREAD * rng.standard_normal((len(chosen), 1)) * varied[chosen, None]
            own = windows[:, :, question.outputs]
            windows = series.read(rows[chosen], paces[chosen, None] * offsets + slips)
            windows[:, :, question.outputs] = own
            windows = disturb(windows, channels, question.outputs, rng)
        for number, view in enumerate(views):
            mine = copy[chosen] % len(views) == number
            windows[mine] = view.turn(windows[mine])[0]
        return windows

    sample = turned(rng.permutation(len(rows))[:_PCA_WINDOWS])
    memory = Memory.fit(sample[:, :-1], question.decay, channels.from_head)
    parts = []
    for chosen in np.array_split(np.arange(len(rows)), -(-len(rows) // _CHUNK)):
        windows = turned(chosen)
        x = memory.recall(windows, series.ages(rows[chosen]) / paces[chosen])
        change = (windows[:, -1] - windows[:, 0])[:, question.outputs]
        parts.append((x, memory.momentum(windows)[:, question.outputs], change))
    x, momentum, change = map(np.concatenate, zip(*parts, strict=True))
    return Examples(memory, rows, x, momentum, change, copy == 0)
