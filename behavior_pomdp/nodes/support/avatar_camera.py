"""What the avatar's trackers share: pictures from a camera, a video or a topic, and `tracks`."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import cv2
from sensor_msgs.msg import Image, JointState

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.avatar_base import AvatarNode, Placement, state_message
from behavior_pomdp.nodes.support.capture import Capture
from behavior_pomdp.nodes.support.image_feed import ImageFeed
from behavior_pomdp.nodes.support.messages import image_message
from behavior_pomdp.storage.media.pictures import decode_colour

_SILENCE = 3.0


class TrackerNode(AvatarNode):
    """`NAME_tracker`, which publishes the channels `parts`, and its pictures on `NAME_image`."""

    def __init__(self, name: str, parts: Sequence[str], placement: Placement | None) -> None:
        cv2.setNumThreads(1)
        super().__init__(f"{name}_tracker", placement)
        self._parts, self._heard_at = parts, time.monotonic()
        self._tracks = self.create_publisher(JointState, "tracks", 10)
        self._view = self.create_publisher(Image, f"{name}_image", 1)
        self._capture = Capture(self.values["source"]) if self.values["source"] else None
        self._feed = None if self._capture else ImageFeed(self, self._on_message)
        self._started = False

    def track(self, picture: Picture, stamp: float) -> None:
        """Measure a BGR picture, and `publish` the result."""
        raise NotImplementedError

    def publish(
        self, stamp: float, values: Floats | None, annotated: Callable[[], Picture]
    ) -> None:
        """`values` are None if nobody is in view."""
        self._tracks.publish(
            state_message(stamp, *(() if values is None else (self._parts, values)))
        )
        if self._view.get_subscription_count():
            self._view.publish(image_message(annotated(), stamp))

    def poll(self) -> None:
        if self._feed:
            self._feed.poll()
        if self._capture and not self._started:
            # Not sooner, or a video would play while the nodes are still starting.
            self._capture.start(self.create_guard_condition(self._on_capture).trigger)
            self._started, self._heard_at = True, time.monotonic()
        if time.monotonic() - self._heard_at > _SILENCE:
            source = self._feed.describe() if self._feed else self.values["source"]
            cause = (reader := self._capture or self._feed) and reader.trouble
            self.warn(f"no pictures from {source}" + (f": {cause}" if cause else ""))

    def close(self) -> None:
        if self._capture:
            self._capture.close()

    def _on_message(self, message: Any) -> None:
        self._heard_at = time.monotonic()
        try:
            self.track(decode_colour(message), self.stamp_of(message) * 1e-9)
        except InputError as error:
            self.warn(str(error))

    def _on_capture(self) -> None:
        if self._capture and (newest := self._capture.take()):
            self._heard_at = time.monotonic()
            self.track(newest[1], newest[0] + time.time() - self._heard_at)
