"""Pictures in, and a person's head and hands out on `tracks`."""

import time
from collections import deque
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import Image, JointState

from behavior_pomdp.arl.files.models import load_skin, save_skin
from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
from behavior_pomdp.arl.perception.blobs import BLOB_PARTS
from behavior_pomdp.arl.perception.skin import DEFAULT_SKIN, Patch, calibrate
from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.errors import BehaviorError, InputError
from behavior_pomdp.nodes.support.avatar_base import AvatarNode, state_message
from behavior_pomdp.nodes.support.capture import Capture
from behavior_pomdp.nodes.support.image_feed import ImageFeed
from behavior_pomdp.nodes.support.messages import image_message, seconds
from behavior_pomdp.nodes.support.plain import run_plain
from behavior_pomdp.storage.media.pictures import decode_colour

_FRESH_PREDICTION = 0.2
_SILENCE = 3.0
_CLICK_RADIUS = 0.015
"""Picture heights."""
_CLICKS = 3


class BlobTrackerNode(AvatarNode):
    """Also follows `prediction`, and learns colours from clicks on `blob_image`."""

    def __init__(self) -> None:
        cv2.setNumThreads(1)
        super().__init__("blob_tracker")
        skin = self.path("skin")
        self._tracker = BlobTracker(
            load_skin(skin) if skin else DEFAULT_SKIN, self.values["mirrored"]
        )
        self._prediction: JointState | None = None
        self._picture: Picture | None = None
        self._clicks: deque[tuple[Picture, Patch]] = deque(maxlen=_CLICKS)
        self._heard_at = time.monotonic()
        self._tracks = self.create_publisher(JointState, "tracks", 10)
        self._view = self.create_publisher(Image, "blob_image", 1)
        self.create_subscription(JointState, "prediction", self._on_prediction, 1)
        # rqt_image_view publishes clicks under this name.
        self.create_subscription(Point, "blob_image_mouse_left", self._on_click, 10)
        self._capture = Capture(self.values["source"]) if self.values["source"] else None
        self._feed = None if self._capture else ImageFeed(self, self._on_message)
        if self._capture:
            self._capture.start(self.create_guard_condition(self._on_capture).trigger)

    def poll(self) -> None:
        if self._feed:
            self._feed.poll()
        if time.monotonic() - self._heard_at > _SILENCE:
            source = self._feed.describe() if self._feed else self.values["source"]
            cause = (reader := self._capture or self._feed) and reader.trouble
            self.warn(f"no pictures from {source}" + (f": {cause}" if cause else ""))

    def close(self) -> None:
        if self._capture:
            self._capture.close()

    def _on_prediction(self, message: JointState) -> None:
        whole = len(message.position) == len(message.velocity) == len(BLOB_PARTS)
        if whole and set(message.name) == set(BLOB_PARTS):
            self._prediction = message

    def _guide(self, stamp: float) -> Floats | None:
        if self._prediction is None:
            return None
        since = stamp - seconds(self._prediction.header.stamp)
        guide = np.array(self._prediction.position) + since * np.array(self._prediction.velocity)
        order = [self._prediction.name.index(part) for part in BLOB_PARTS]
        return guide[order] if abs(since) < _FRESH_PREDICTION and np.isfinite(guide).all() else None

    def _on_message(self, message: Any) -> None:
        self._heard_at = time.monotonic()
        try:
            self._track(decode_colour(message), self.stamp_of(message) * 1e-9)
        except InputError as error:
            self.warn(str(error))

    def _on_capture(self) -> None:
        if self._capture and (newest := self._capture.take()):
            self._heard_at = time.monotonic()
            self._track(newest[1], newest[0] + time.time() - self._heard_at)

    def _track(self, picture: Picture, stamp: float) -> None:
        self._picture = picture
        blobs = self._tracker.step(picture, stamp, self._guide(stamp))
        found = () if blobs is None else (BLOB_PARTS, blobs)
        self._tracks.publish(state_message(stamp, *found))
        if self._view.get_subscription_count():
            self._view.publish(image_message(self._tracker.annotate(picture, blobs), stamp))

    def _on_click(self, point: Point) -> None:
        if self._picture is None:
            return
        height, width = self._picture.shape[:2]
        reach = _CLICK_RADIUS * height * np.array([-1, -1, 1, 1])
        edges = np.clip((reach + [point.x, point.y] * 2) / ([width, height] * 2), 0, 1)
        clicks = [*self._clicks, (self._picture, tuple(edges))][-_CLICKS:]
        try:
            self._tracker.skin = calibrate(clicks)
            self._clicks.append(clicks[-1])
            if path := self.path("save_skin"):
                save_skin(self._tracker.skin, path)
            self.get_logger().info(f"following the colours of the last {len(clicks)} clicks")
        except BehaviorError as error:
            self.get_logger().warning(str(error))


def main() -> int:
    """Run this node."""
    return run_plain(BlobTrackerNode)


if __name__ == "__main__":
    raise SystemExit(main())
