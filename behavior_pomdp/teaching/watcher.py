"""Watching the operator: the trackers, the last few seconds of pictures, and bursts of movement."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace

from behavior_pomdp.arrays import Picture
from behavior_pomdp.displays.ticks import Pace
from behavior_pomdp.errors import SetupError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import Decider
from behavior_pomdp.storage.media.pictures import reduced
from behavior_pomdp.teaching.bursts import LONGEST, REST, Burst, BurstFinder
from behavior_pomdp.teaching.checks import framing_fault
from behavior_pomdp.training.extraction import chosen_front_end, measure_clip
from behavior_pomdp.vision.body.tracker import BodyTracker
from behavior_pomdp.vision.features import Features, Scene, main_subject
from behavior_pomdp.vision.flow.tracker import FlowTracker
from behavior_pomdp.vision.rehearsal import rehearse
from behavior_pomdp.vision.settings import AUTO, BODY, FLOW, VisionSettings

Clip = list[tuple[float, Picture]]
"""(seconds, picture)."""
ANY_MOVEMENT = VisionSettings(close_up=True)
"""Until training has seen the takes, a hand that comes in from a side may be the gesture."""

_MARGIN = 0.3
"""s of rest kept at each end of a burst."""
_MEMORY = LONGEST + REST + 1.0
_BREAK = 1.5
"""s between pictures that nothing may span."""
_LONGEST_SIDE = 800
"""A memory of full HD would fill a small robot."""
_JITTER, _SPANS = 0.5, 0.25
"""A hand's speed counts above this many shoulder widths a second. One is so many spans."""


@dataclass(frozen=True)
class Sight:
    """What one picture showed."""

    clock: float
    """s. It follows the stamps, but for their jumps."""
    scene: Scene
    onset: float | None
    """When the movement under way began, by `clock`; None at rest."""
    burst: Burst | None
    """The burst that this picture found to be over."""
    broken: bool
    """The stamps jumped back, or pictures were missing for long."""
    warning: str = ""
    """What is wrong with how the operator stands in the picture."""


class Watcher:
    """Everything in teaching is paced by this clock, so a simulation may run at any speed.

    Flow shows movement of any kind, and the body front end that of a distant arm, so both run. With
    a `model`, `decider` follows along, to show what the model makes of the operator.
    """

    def __init__(self, model: GestureModel | None = None, flip: bool = False) -> None:
        self.model, self.flip = model, flip
        self.vision = vision = model.vision if model else ANY_MOVEMENT
        self.decider = Decider(model) if model else None
        flow, body = (
            replace(vision, front_end=FLOW),
            replace(vision, front_end=BODY, region="track"),
        )
        rehearse(flow)
        self._flow, self._body = FlowTracker(flow if vision.grey else ANY_MOVEMENT, flip), None
        if not vision.grey:
            with suppress(SetupError):  # Training says that the weights are missing.
                self._body = BodyTracker(body, flip)
                rehearse(body)
        self._bursts = BurstFinder()
        self._pictures: deque[tuple[float, Picture, Scene]] = deque()
        self._stamp: float | None = None
        self._clock = 0.0

    def step(self, picture: Picture, stamp: float) -> Sight:
        """Take in one picture."""
        gap = 0.0 if self._stamp is None else stamp - self._stamp
        broken = not 0 <= gap < _BREAK
        self._stamp = stamp
        self._clock += 0.0 if broken else gap
        if broken:
            self._pictures.clear()
            self._bursts.forget()
        picture = reduced(picture, _LONGEST_SIDE)
        scene = moved = self._flow.step(picture, stamp)
        people = self._body.step(picture, stamp) if self._body else Scene(stamp, ())
        if people.subjects or self.vision.front_end == BODY:
            scene = people
        # Training would pass over the other pictures too: they repeat one, or follow it too soon.
        interval = speed = 0.0
        if not moved.subjects or moved.subjects[0].time == stamp:
            self._pictures.append((self._clock, picture, scene))
            hands = [_SPANS * (person.speed - _JITTER) for person in people.subjects]
            interval = max((f.interval for f in moved.subjects), default=0.0)
            speed = max([*hands, *(f.speed for f in moved.subjects)], default=0.0)
        while self._pictures and self._pictures[0][0] < self._clock - _MEMORY:
            self._pictures.popleft()
        if self.decider:
            self.decider.step(scene)
        burst = self._bursts.step(self._clock, interval, speed)
        warning = framing_fault(main_subject([people]))
        return Sight(self._clock, scene, self._bursts.onset, burst, broken, warning)

    def clock_at(self, stamp: float) -> float:
        """The clock's reading at a recent stamp."""
        return self._clock + stamp - (stamp if self._stamp is None else self._stamp)

    def between(self, start: float, end: float) -> Clip:
        """The remembered pictures of that time."""
        return [(clock, picture) for clock, picture, _ in self._pictures if start <= clock <= end]

    def around(self, burst: Burst) -> Clip:
        """A burst's pictures, from rest to rest, or with the pose that it leaves held."""
        lifts = [f.lift for f in self.seen(burst.start - _MARGIN, self._clock)] or [0.0]
        held = lifts[-1] > lifts[0] + Pace.lifted
        return self.between(burst.start - _MARGIN, self._clock if held else burst.end + _MARGIN)

    def seen(self, start: float, end: float) -> tuple[Features, ...]:
        """The operator's features as they were measured live in that time."""
        scenes = [scene for clock, _, scene in self._pictures if start <= clock <= end]
        return main_subject(scenes)

    def measure(self, clip: Clip) -> tuple[Features, ...]:
        """A clip's features as training will find them: with no memory of what came before.

        If the front end is still open, this clip settles it.
        """
        if self.vision.front_end == AUTO:
            self.vision = chosen_front_end(self.vision, [clip])
        return measure_clip(clip, self.vision, self.flip)
