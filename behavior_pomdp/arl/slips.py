"""Taking a tracker's slips out of recordings, before they are learned as movements."""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arl.series import Recording, Series

_SPIKE = 3.0
"""Times the range that a channel has without its spikes."""
_LEAP = 3.0
"""Times the 98th percentile of the acceleration."""
_DOUBTFUL_SECONDS = 1.8
_MOST_DOUBTFUL = 0.3
"""If a larger share of the rows is near a leap, then that is how these channels move."""


def without_spikes(recordings: Sequence[Recording]) -> list[Recording]:
    """The recordings, with each lone wild value replaced by the median of the five rows around it.

    One such value, as from a glitch of a depth camera, would set its channel's unit.
    """
    medians = []
    for _, values in recordings:
        padded = np.pad(values, ((2, 2), (0, 0)), mode="reflect")
        medians.append(np.median([padded[row : row + len(values)] for row in range(5)], axis=0))
    ranges = np.ptp(np.concatenate(medians), axis=0)
    # In a channel that is otherwise constant, such as a button, the spikes are all there is.
    limits = np.where(ranges > 0, _SPIKE * ranges, np.inf)
    return [
        (times, np.where(np.abs(values - median) > limits, median, values))
        for (times, values), median in zip(recordings, medians, strict=True)
    ]


def without_leaps(series: Series) -> Series:
    """The series, less the seconds around each leap that no body makes.

    Such a leap is a tracker putting right a swap, so what led up to it is wrong too.
    """
    frames = series.read(np.arange(len(series.times)), np.array([-1.0, 0.0, 1.0]))
    jolts = np.linalg.norm(frames[:, 0] - 2 * frames[:, 1] + frames[:, 2], axis=1)
    near, reach = np.zeros(len(jolts), bool), round(_DOUBTFUL_SECONDS / series.interval)
    for leap in np.flatnonzero(jolts > _LEAP * np.percentile(jolts, 98)):
        near[max(leap - reach, 0) : leap + reach + 1] = True
    return series if near.mean() > _MOST_DOUBTFUL else series.only(~near)
