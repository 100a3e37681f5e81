"""The body front end: finds everybody in view, keeps them apart, and measures their arms."""

import itertools
from collections.abc import Iterable

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.vision.body.networks import Crop, Networks
from behavior_pomdp.vision.body.person import Person, Sighting
from behavior_pomdp.vision.body.search import Search
from behavior_pomdp.vision.body.weights import load_weights
from behavior_pomdp.vision.features import Scene
from behavior_pomdp.vision.sampling import check_picture
from behavior_pomdp.vision.settings import VisionSettings

MEMORY = 3.0
"""s for which somebody who is hidden or out of view keeps their identity."""
MOST_PEOPLE = 6
_LONGEST_INTERVAL = 0.6
"""s. Flow cannot bridge pictures that are further apart."""
_PRESENCE, _FIRST_PRESENCE = 0.5, 0.95
"""How sure the landmark network must be to go on with a track, and to begin one."""
_SAME = 16.0
"""`Person.mismatch` up to which a sighting may be that person."""
_CALLS = 2
"""People on whom the landmark network is called in one picture."""


class BodyTracker:
    """A `Tracker`. `flip` swaps left and right first."""

    def __init__(self, settings: VisionSettings, flip: bool = False) -> None:
        # On crops this small, OpenCV's workers spin for longer than they work.
        cv2.setNumThreads(1)
        self._settings, self._flip = settings, flip
        self._networks = Networks(load_weights())
        self._identities = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """Forget every picture so far."""
        self._people: list[Person] = []
        self._shape: tuple[int, ...] = ()
        self._scene = Scene(-np.inf, ())
        self._due = -np.inf

    def skip(self, time: float) -> Scene | None:
        """The scene, if a picture with this stamp would not be looked at."""
        early = self._scene.time <= time < self._due - 0.25 * self._settings.body.period
        return Scene(time, self._scene.subjects) if early else None

    def step(self, picture: Picture, time: float, beside: Iterable[float] = ()) -> Scene:
        """Take in one picture, grey or BGR, whose stamp is `time` in seconds.

        The detector needs a face, and misses many in profile. So at the fractions of the width in
        `beside`, the landmark network looks for somebody level with the largest person in view.
        """
        check_picture(picture)
        interval, period = time - self._scene.time, self._settings.body.period
        fresh = not 0 <= interval < MEMORY
        if fresh or picture.shape[:2] != self._shape:
            if fresh:
                self.reset()
            for person in self._people:
                person.rescale(picture.shape[1] / self._shape[1])
            self._shape, self._search, interval = picture.shape[:2], Search(picture.shape), 0.0
        elif scene := self.skip(time):
            return scene
        self._due = max(self._due, time - 0.25 * period) + period
        if self._flip:
            picture = np.asarray(cv2.flip(picture, 1), np.uint8)

        self._people = [person for person in self._people if time - person.features.time < MEMORY]
        for person in self._visible():
            if interval < _LONGEST_INTERVAL:
                person.carry(picture, time)
            else:
                person.hidden = True
        due = [person for person in self._people if _urgency(person, time) >= 1]
        for person in sorted(due, key=lambda person: -_urgency(person, time))[:_CALLS]:
            self._look(picture, person.crop, time, person)

        visible = self._visible()
        eager = len(visible) < max(len(self._people), 1)
        boxes = [person.features.box for person in visible]
        self._detect(picture, self._search.step(picture, interval, boxes, eager), time)
        if fresh and not self._people:
            self._detect(picture, self._search.next_window(), time)
        for x in np.multiply(list(beside), picture.shape[1]) if self._visible() else ():
            crop = max(self._visible(), key=lambda person: person.skeleton.span).crop
            if not any(p.skeleton.covers(complex(x, crop.centre.imag)) for p in self._visible()):
                self._try(picture, Crop(complex(x, crop.centre.imag), -1j * abs(crop.up)), time)
        subjects = tuple(person.measure(picture.shape, time) for person in self._visible())
        self._scene = Scene(time, subjects)
        return self._scene

    def _visible(self) -> list[Person]:
        return [person for person in self._people if not person.hidden]

    def _detect(self, picture: Picture, window: Crop | None, time: float) -> None:
        """Look at the surest faces in the window that belong to nobody in view."""
        found = self._networks.detect(picture, window) if window else []
        # The detector takes hands and printed shirts for faces, too.
        known = [person.skeleton for person in self._visible()]
        new = [d for d in found if not any(skeleton.covers(d.face) for skeleton in known)]
        for detection in new[:_CALLS]:
            self._try(picture, detection.crop, time)

    def _try(self, picture: Picture, crop: Crop, time: float) -> None:
        # A first crop is rough, and keypoints from it would jump at the next call.
        rough = self._networks.landmarks(picture, crop)
        if rough.presence > _PRESENCE:
            self._look(picture, rough.crop, time, None)

    def _look(self, picture: Picture, crop: Crop, time: float, expected: Person | None) -> None:
        """Call the landmark network, and give what it sees to the track that fits best."""
        landmarks = self._networks.landmarks(picture, crop)
        sighting = Sighting(picture, landmarks, self._settings)
        owner = None
        if landmarks.presence > _PRESENCE and sighting.skeleton.plausible:
            owner = self._owner(sighting, time, expected, landmarks.presence > _FIRST_PRESENCE)
        if expected is not None and owner is not expected:
            expected.miss(at_once=owner is not None)
        if owner is not None:
            owner.correct(picture, sighting, time)
            owner.arms.read_hands(self._networks, picture, owner.skeleton)

    def _owner(
        self, sighting: Sighting, time: float, expected: Person | None, sure: bool
    ) -> Person | None:
        """The track that should take the sighting, which may be a new one."""
        costs = {person: person.mismatch(sighting, time) for person in self._people}
        # A track that led here has a head start, or one person's twin tracks would take turns.
        best = min(costs, key=lambda p: costs[p] - 4 * (p is expected), default=None)
        if best is not None and costs[best] < _SAME and (best.hidden or best is expected):
            costs.pop(best)
        else:
            best = None
        # Two tracks must not share a body.
        neck, span = sighting.skeleton.neck, sighting.skeleton.span
        for other, cost in costs.items():
            near = not other.hidden and abs(other.skeleton.neck - neck) < 0.6 * span
            if near and (best is None or cost < best.mismatch(sighting, time)):
                return None
            if near:
                other.miss(at_once=True)
        if best is None and sure and len(self._visible()) < MOST_PEOPLE:
            best = Person(next(self._identities), sighting, time, self._settings)
            self._people.append(best)
        return best


def _urgency(person: Person, time: float) -> float:
    """Somebody who has just been hidden is looked for where they were, and then by the detector."""
    if person.hidden:
        return float(time - person.features.time < _LONGEST_INTERVAL + 0.4)
    return person.urgency(time)
