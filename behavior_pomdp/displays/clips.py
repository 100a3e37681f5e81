"""Scoring a whole clip as one display, with the spotter's own model."""

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.emissions import Emissions
from behavior_pomdp.displays.repertoire import Repertoire
from behavior_pomdp.displays.spotter import Spotter, whole_clip
from behavior_pomdp.displays.ticks import Ticks


class ClipScorer:
    """Each display has the same prior."""

    def __init__(self, repertoire: Repertoire) -> None:
        self._emissions, self._spotter = Emissions(repertoire), Spotter(repertoire)
        displays = int(repertoire.owners.max()) + 1
        even = np.full((displays + 1, displays), 1 / displays)
        self._transitions = np.add(*self._spotter.transitions(even, once=True))

    def __call__(self, clip: Ticks) -> Floats:
        """(displays + 1,) log-likelihoods for each active tick. The last is that of no display.

        The ticks of one performance share its faults, so a longer clip is hardly more evidence.
        """
        logs = whole_clip(self._spotter, self._transitions, self._emissions(clip))
        return np.asarray((logs - logs.max()) / (clip.activity.sum() + 2))
