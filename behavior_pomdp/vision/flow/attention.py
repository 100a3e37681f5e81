"""Whose movement counts: finding the operator, keeping to them, and noticing that they are gone.

The operator is whoever moves on the spot. Their *home* is where they have been moving, and it
travels with the camera's motion. Whoever comes in from a side is a stranger until they stand.
"""

from math import copysign, exp, inf, sqrt

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.vision.flow.camera import CameraChange
from behavior_pomdp.vision.flow.movers import Disc, extent, faded, share_out

_TRAIL_TIME = 0.4
"""s: memory of where each party has moved."""
_FOCUS_TIME = 0.4
_FOCUS_TIME_AT_REST = 0.2
"""s: memory of the movement that the region covers. It is short, so that a gesture looks the
same whatever came before it."""
_SLOWING = 0.3
"""Share of the recent movement under which the operator is coming to rest."""
_HOME_TIME = 3.0
"""s of movement over which the home follows the operator."""
_PATIENCE = 3.0
"""s that the operator must rest before someone who stands elsewhere can take over."""
_ARMS_LENGTH = 1.5
"""Multiple of the home's radius within which nobody counts as coming in."""
_LEAST_MASS = 0.5
"""Sum of a coarse movement map that is more than noise."""
_LIKENESS = 0.8
"""Correlation with the operator's exemplar from which they are found again."""
_SEARCH_PERIOD = 0.25
"""s between searches for a lost operator."""


class Attention:
    """Splits each movement map between the operator and strangers."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._rows, self._columns = shape
        self._trail: Floats = np.zeros((self._rows // 2, self._columns // 2), np.float32)
        self._strangers: Floats = np.zeros_like(self._trail)
        self._strangers_were_at: float | None = None
        self._walking_speed = 0.0
        self._home: Disc | None = None
        self._exemplar: tuple[Floats, Disc] | None = None
        """A picture, and the home in it."""
        self._rested = self._searched = 0.0
        self.lost = False
        self.focus: Disc | None = None
        """Centroid and spread of the movement that is followed."""
        self.spread = 0.0
        """Radius of the last picture's movement alone, scene pixels."""
        self._focus_mass = 0.0
        self._own_mass = self._strangers_mass = 0.0

    @property
    def strangers_share(self) -> float:
        """Share of all movement so far that came in from a side."""
        return self._strangers_mass / (self._own_mass + self._strangers_mass + _LEAST_MASS)

    def step(
        self, scene: Floats, moved: Floats, camera: CameraChange, interval: float, guarded: bool
    ) -> Floats:
        """Return the part of `moved` to follow. Unless `guarded`, there are no strangers."""
        decay = exp(-interval / _TRAIL_TIME)
        self._trail = faded(self._trail, decay, camera.zoom, camera.shift)
        if self._strangers_were_at is not None:
            # Their trail walks on with them, so they are still known after passing behind someone.
            walked = camera.shift - self._walking_speed * interval
            self._strangers = faded(self._strangers, decay, camera.zoom, walked)
        if camera.moved:
            self._home, self.focus = _carried(self._home, camera), _carried(self.focus, camera)
        self._rested += interval
        if not guarded:
            self._home = self._strangers_were_at = None

        home, near, reach = 0j, 0.0, inf
        if self._home is not None:
            # Or an operator who stands near a side would have one arm taken for a stranger.
            home, near = self._home.centre, _ARMS_LENGTH * self._home.radius
            if self._rested < _PATIENCE:
                reach = max(3 * self._home.radius, 0.25 * self._columns)
        own, coarse, strange, at_side = share_out(
            moved, self._trail, self._strangers, home, near, reach, guarded
        )
        centre, self.spread, mass = extent(coarse)
        seen = Disc(centre, self.spread)
        if guarded:
            if strange or self._strangers_were_at is not None:
                self._follow_strangers(strange, interval)
            self._keep_home(scene, seen, mass, at_side, interval)
        self._keep_focus(seen, mass, interval)
        return own

    def cut(self, scene: Floats, exemplar_source: Floats) -> None:
        """The picture jumped from `exemplar_source` to `scene`: look for the operator in it."""
        self._trail.fill(0)
        self._strangers.fill(0)
        self.focus, self._focus_mass = None, 0.0
        if self._home is not None:
            self._exemplar = exemplar_source, self._home
            self._search(scene)

    def lose(self) -> None:
        """Give the operator up."""
        self._home, self.lost = None, True

    def _follow_strangers(self, added: float, interval: float) -> None:
        """Follow the strangers' trail, which grew by `added`, and end it once they stand."""
        self._strangers_mass += added
        centre, _, mass = extent(self._strangers)
        place = centre.real
        if mass < _LEAST_MASS:
            self._strangers_were_at = None
            self._strangers.fill(0)
            return
        if self._strangers_were_at is None:
            self._strangers_were_at = place + copysign(self._columns / 4, place)
        # A mean over the last second lags by the distance walked in a second.
        self._walking_speed = place - self._strangers_were_at
        self._strangers_were_at += self._walking_speed * (1 - exp(-interval))
        if abs(self._walking_speed) < 0.025 * self._columns and abs(place) < self._inner:
            self._strangers.fill(0)

    @property
    def _inner(self) -> float:
        """Distance from the middle, scene pixels, beyond which a person is half out of view."""
        return 0.38 * self._columns

    def _keep_focus(self, seen: Disc, mass: float, interval: float) -> None:
        """Pool this picture's movement with that of the ones before, which fades."""
        resting = mass < _SLOWING * self._focus_mass * interval / _FOCUS_TIME
        self._focus_mass *= exp(-interval / (_FOCUS_TIME_AT_REST if resting else _FOCUS_TIME))
        self._focus_mass += mass
        if self._focus_mass > _LEAST_MASS:
            self.focus = _pooled(self.focus or seen, seen, mass / self._focus_mass)

    def _keep_home(
        self, scene: Floats, seen: Disc, mass: float, at_side: bool, interval: float
    ) -> None:
        self._own_mass += mass
        if mass > _LEAST_MASS:
            if at_side and self._has_left_home(seen):
                self._strangers += self._trail
                self._follow_strangers(float(self._trail.sum()), interval)
                self._trail.fill(0)
                self._exemplar, self._focus_mass = None, 0.0
                self.lose()
                return
            if self._home is None or self._rested > _PATIENCE:
                self._home = seen
            share = 1 - exp(-interval / _HOME_TIME * min(mass / _LEAST_MASS, 4))
            offset = seen.centre - self._home.centre
            spread = abs(complex(abs(offset), seen.radius))
            self._home = Disc(
                self._home.centre + share * offset,
                self._home.radius + share * (spread - self._home.radius),
            )
            self._rested, self.lost = 0.0, False
        if self._home is not None:
            centre = self._home.centre
            if abs(centre.real) > self._columns / 2 or abs(centre.imag) > self._rows / 2:
                self.lose()
            elif abs(centre.real) < self._inner:
                self._exemplar = scene, self._home
        elif self.lost:
            self._searched += interval
            if self._searched > _SEARCH_PERIOD:
                self._search(scene)

    def _has_left_home(self, seen: Disc) -> bool:
        return (
            self._home is not None
            and abs(seen.centre.real) > self._inner
            and abs(seen.centre.real - self._home.centre.real) > 0.06 * self._columns
        )

    def _patch(self, scene: Floats, home: Disc) -> Floats:
        half = min(max(home.radius, 0.12 * self._columns), 0.3 * self._rows)
        x, y = home.centre.real + self._columns / 2, home.centre.imag + self._rows / 2
        top, left = max(round(y - half), 0), max(round(x - half), 0)
        return scene[top : round(y + half) + 1, left : round(x + half) + 1]

    def _search(self, scene: Floats) -> None:
        """Put the home where the exemplar matches, or give the operator up."""
        self._searched = 0.0
        self.lose()
        patch = None if self._exemplar is None else self._patch(*self._exemplar)
        # A blank patch correlates perfectly with anything.
        if patch is None or patch.size < 16 or patch.std() < 2:
            return
        scores = cv2.matchTemplate(scene, patch, cv2.TM_CCOEFF_NORMED)
        _, best, _, (left, top) = cv2.minMaxLoc(scores)
        if best > _LIKENESS:
            rows, columns = patch.shape
            centre = complex(left + (columns - self._columns) / 2, top + (rows - self._rows) / 2)
            self._home, self.lost = Disc(centre, max(rows, columns) / 2), False


def _pooled(old: Disc, new: Disc, share: float) -> Disc:
    """The centroid and root mean square radius of both, where `new` has this share of the mass."""
    offset = new.centre - old.centre
    variance = (1 - share) * (old.radius**2 + share * abs(offset) ** 2) + share * new.radius**2
    return Disc(old.centre + share * offset, sqrt(variance))


def _carried(disc: Disc | None, camera: CameraChange) -> Disc | None:
    if disc is None:
        return None
    return Disc((disc.centre - camera.shift) / camera.zoom, disc.radius / abs(camera.zoom))
