"""The flow front end: finds what moves, and measures its flow and shape. It needs no network."""

from dataclasses import replace
from math import exp

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.vision.features import Features, Scene
from behavior_pomdp.vision.flow.attention import Attention
from behavior_pomdp.vision.flow.camera import measure_camera
from behavior_pomdp.vision.flow.movement import movement_map
from behavior_pomdp.vision.flow.region import SPAN, Region, RegionMeter
from behavior_pomdp.vision.sampling import Pyramid, build_pyramid, shrink
from behavior_pomdp.vision.settings import VisionSettings

SHORTEST_INTERVAL = 0.05
"""s. Flow is measured over at least this, so that slow movement shows at any frame rate."""
LONGEST_INTERVAL = 0.6
"""s. Pictures further apart than this have no flow between them."""
_REPEAT_TIME = 0.25
"""s for which an unchanged picture is taken for a repeated frame, and not for stillness."""
_BLANK = 16.0
"""Range of grey levels under which a picture shows nothing."""
_ROOM_TIME = 2.0
"""s over which the kind of background is judged."""
_REGION_RADII = 2.0
_MARGIN = 2.0
_LEAST_RADIUS = 6.0
"""Scene pixels."""


class FlowTracker:
    """A `Tracker` with one subject, unless they are lost. `flip` swaps left and right first."""

    def __init__(self, settings: VisionSettings, flip: bool = False) -> None:
        # On pictures this small, OpenCV's workers spin for longer than they work.
        cv2.setNumThreads(1)
        self._settings, self._flip = settings, flip
        self._meter = RegionMeter(settings)
        self._blank = Features.blank(settings)
        self.reset()

    def reset(self) -> None:
        """Forget every picture so far."""
        self._old: Pyramid | None = None
        self._old_time = self._changed = self._room_votes = self._votes = 0.0
        self._blind, self._small = False, b""
        self._attention = Attention((2, 2))
        self._features = self._blank

    @property
    def in_room(self) -> bool:
        """Whether the pictures have lately had a textured background."""
        return self._room_votes > 0.5 * self._votes

    @property
    def strangers_share(self) -> float:
        """Share of all movement so far that came in from a side."""
        return self._attention.strangers_share

    def skip(self, time: float) -> Scene | None:
        """The scene, if a picture with this stamp would not be looked at."""
        early = self._old and 0 <= time - self._old_time < SHORTEST_INTERVAL - 0.005
        return self._scene(time) if early else None

    def step(self, picture: Picture, time: float) -> Scene:
        """Take in one picture, grey or BGR, whose stamp is `time` in seconds."""
        if not self.skip(time):
            self._take(shrink(picture, self._flip), time)
        return self._scene(time)

    def _scene(self, time: float) -> Scene:
        return Scene(time, () if self._attention.lost or self._blind else (self._features,))

    def _take(self, small: Picture, time: float) -> None:
        interval, content = time - self._old_time, small.tobytes()
        old, features = self._old, None
        if old is None or small.shape != old.detail.shape or interval < 0:
            self.reset()
            new = build_pyramid(small)
            self._attention = Attention(new.scene.shape)
        elif interval < _REPEAT_TIME and content == self._small:
            return
        else:
            new = build_pyramid(small)
            if interval < LONGEST_INTERVAL:
                features = self._measure(old, new, time, interval)
            if features is None:
                self._attention.cut(new.scene, old.scene)
        self._old, self._old_time, self._small = new, time, content
        self._features = features or replace(self._blank, time=time, box=self._features.box)

    def _measure(self, old: Pyramid, new: Pyramid, time: float, interval: float) -> Features | None:
        """The features, or None if the new picture does not follow from the old one."""
        camera, textured = measure_camera(old, new)
        # A room that turns into one grey is a covered lens or a light gone out.
        darkest, brightest, _, _ = cv2.minMaxLoc(new.coarsest)
        self._blind = (self._blind or self.in_room) and darkest + _BLANK > brightest
        memory = exp(-interval / _ROOM_TIME)
        self._room_votes = memory * self._room_votes + textured
        self._votes = memory * self._votes + 1
        moved, changed = movement_map(old.scene, new.scene, *camera)
        jump, self._changed = changed - 2 * self._changed, changed
        if self._blind or changed > 0.35 or jump > 0.13:
            return None

        focus = None
        if self._settings.region == "track":
            guarded = self.in_room and not self._settings.close_up
            moved = self._attention.step(new.scene, moved, camera, interval, guarded)
            focus = self._attention.focus
        region = self._fixed_region(*new.scene.shape)
        if focus is not None:
            radius = max(_REGION_RADII * focus.radius + _MARGIN, _LEAST_RADIUS)
            region = Region(focus.centre, radius, radius)
        precision, information, values, step, unexplained = self._meter.measure(
            old, new, moved, region, camera, interval
        )
        # Movement gathers speed. Much that appears at once, and far or unexplained, is a cut.
        if (jump > 0.025 and unexplained > 0.5) or (jump > 0.05 and max(unexplained, step) > 0.3):
            return None
        box, known = region.box(*new.scene.shape), np.ones(len(self._settings.blocks))
        speed = step * region.half_width / SPAN / interval
        return Features(0, time, interval, precision, information, values, known, box, speed)

    def _fixed_region(self, rows: int, columns: int) -> Region:
        whole = (0.0, 0.0, 1.0, 1.0)
        left, top, right, bottom = self._settings.box if self._settings.region == "fixed" else whole
        centre = complex((left + right - 1) * columns, (top + bottom - 1) * rows) / 2
        return Region(centre, (right - left) * columns / 2, (bottom - top) * rows / 2)
