"""Watching the operator: the tracker, the last few seconds of pictures, and bursts of movement."""

from collections import deque
from dataclasses import dataclass

from behavior_pomdp.arrays import Picture
from behavior_pomdp.storage.media.pictures import reduced
from behavior_pomdp.teaching.bursts import LONGEST, REST, Burst, BurstFinder
from behavior_pomdp.vision.features import Features, VisionSettings
from behavior_pomdp.vision.flow.tracker import Tracker

Clip = list[tuple[float, Picture]]
"""(seconds, grey picture)."""
ANY_MOVEMENT = VisionSettings(close_up=True)
"""Until training has seen the takes, a hand that comes in from a side may be the gesture."""

_MARGIN = 0.3
"""s of rest kept at each end of a burst."""
_MEMORY = LONGEST + REST + 1.0
_BREAK = 1.5
"""s between pictures that nothing may span."""
_LONGEST_SIDE = 800
"""The tracker needs far fewer pixels, and a memory of full HD would fill a small robot."""


@dataclass(frozen=True)
class Sight:
    """What one picture showed."""

    clock: float
    """s. It follows the stamps, but for their jumps."""
    features: Features
    onset: float | None
    """When the movement under way began, by `clock`; None at rest."""
    burst: Burst | None
    """The burst that this picture found to be over."""
    broken: bool
    """The stamps jumped back, or pictures were missing for long."""


class Watcher:
    """Everything in teaching is paced by this clock, so a simulation may run at any speed."""

    def __init__(self, vision: VisionSettings = ANY_MOVEMENT, flip: bool = False) -> None:
        self.vision, self.flip = vision, flip
        self._tracker = Tracker(vision, flip).rehearsed()
        self._bursts = BurstFinder()
        self._pictures: deque[tuple[float, Picture]] = deque()
        self._stamp: float | None = None
        self._clock = 0.0

    def step(self, grey: Picture, stamp: float) -> Sight:
        """Take in one picture."""
        gap = 0.0 if self._stamp is None else stamp - self._stamp
        broken = not 0 <= gap < _BREAK
        self._stamp = stamp
        self._clock += 0.0 if broken else gap
        if broken:
            self._pictures.clear()
            self._bursts.forget()
        grey = reduced(grey, _LONGEST_SIDE)
        features = self._tracker.step(grey, stamp)
        # Training would pass over the other pictures too: they repeat one, or follow it too soon.
        if features.interval or features.cut:
            self._pictures.append((self._clock, grey))
        while self._pictures and self._pictures[0][0] < self._clock - _MEMORY:
            self._pictures.popleft()
        burst = self._bursts.step(self._clock, features.interval, features.speed)
        return Sight(self._clock, features, self._bursts.onset, burst, broken)

    def clock_at(self, stamp: float) -> float:
        """The clock's reading at a recent stamp."""
        return self._clock + stamp - (stamp if self._stamp is None else self._stamp)

    def between(self, start: float, end: float) -> Clip:
        """The remembered pictures of that time."""
        return [(clock, picture) for clock, picture in self._pictures if start <= clock <= end]

    def around(self, burst: Burst) -> Clip:
        """A burst's pictures, from rest to rest."""
        return self.between(burst.start - _MARGIN, burst.end + _MARGIN)

    def measure(self, clip: Clip) -> tuple[Features, ...]:
        """A clip's features as training will find them: with no memory of what came before."""
        tracker = Tracker(self.vision, self.flip)
        features = (tracker.step(picture, time) for time, picture in clip)
        return tuple(f for f in features if f.interval or f.cut)
