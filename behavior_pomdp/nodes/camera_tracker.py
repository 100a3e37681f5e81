"""The first stage as a node: pictures in, `features` and `people` out. Pictures go no further."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import Image
from std_msgs.msg import Bool

from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import InputError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.nodes.support.base import Diagnostics
from behavior_pomdp.nodes.support.capture import Capture
from behavior_pomdp.nodes.support.debug_view import DebugView
from behavior_pomdp.nodes.support.host import Host, run_executable
from behavior_pomdp.nodes.support.image_feed import ImageFeed, rate_of
from behavior_pomdp.nodes.support.locator import Locator
from behavior_pomdp.nodes.support.messages import image_message, seconds
from behavior_pomdp.nodes.support.stage import FEATURES, LATCHED, StageNode
from behavior_pomdp.pipeline import make_tracker
from behavior_pomdp.storage.media.pictures import decode_colour, decode_grey
from behavior_pomdp.vision.features import Scene

# The rate is measured over this long, and this long without a picture earns a warning, s.
_WINDOW = 2.0


class CameraTracker(StageNode):
    """Follows the operator in the pictures of a topic, a camera device or a video file."""

    def __init__(self, host: Host) -> None:
        self._capture: Capture | None = None
        super().__init__(FEATURES, host)
        self._feed: ImageFeed | None = None
        self._locator = Locator(self)
        self._view = DebugView(self, self.values["mirrored"])
        self._diagnostics = Diagnostics(self)
        self._arrivals: deque[float] = deque(maxlen=1000)
        self._stamp: float | None = None
        self._counts = {"pictures": 0, "undecodable": 0, "repeated stamps": 0}
        self._refusal = self._warned = ""
        self._started_at = time.monotonic()
        if self.values["mirrored"]:
            # Without this, a bag of corrections would teach left for right.
            self.create_publisher(Bool, "training/mirrored", LATCHED).publish(Bool(data=True))

    def adopt(self, model: GestureModel) -> None:
        # First, so that a camera that is missing is named before the networks take their time.
        if self.values["source"] and not self._capture:
            self._capture = Capture(self.values["source"])
        self._tracker = make_tracker(model, mirrored=self.values["mirrored"])

    def start(self) -> None:
        self._started_at = time.monotonic()
        if self._capture:
            self._pictures = self.create_publisher(Image, "image_raw", 1)
            self._capture.start(self.create_guard_condition(self._on_capture).trigger)
        else:
            self._feed = ImageFeed(self, self._on_message, transport=self.values["image_transport"])
        self.get_logger().info(f"ready: taking pictures from {self._source()}")

    def poll(self) -> None:
        super().poll()
        if self._feed:
            self._feed.poll()
        self._view.poll()
        self._locator.poll()
        now = time.monotonic()
        while self._arrivals and self._arrivals[0] < now - _WINDOW:
            self._arrivals.popleft()
        trouble = self._trouble() if not self._arrivals and now > self._started_at + _WINDOW else ""
        if trouble and trouble != self._warned:
            self.get_logger().warning(trouble)
        self._warned = trouble
        if self._diagnostics.due():
            values = {
                "source": self._source(),
                "topics": " ".join(self._feed.topics if self._feed else []),
                "rate": f"{rate_of(self._arrivals):.1f}",
            }
            self._diagnostics.report(trouble, {**values, **self._counts})

    def close(self) -> None:
        if self._capture:
            self._capture.close()

    def _source(self) -> str:
        return self._feed.describe() if self._feed else repr(self.values["source"])

    def _trouble(self) -> str:
        if not self.started:
            return "waiting for the other nodes and the watchdog"
        reader = self._capture or self._feed
        cause = (reader and reader.trouble) or self._refusal
        return f"no new pictures from {self._source()}: {cause or 'none has come'}"

    def _on_message(self, message: Any) -> None:
        stamp = seconds(message.header.stamp) or self._time_of_receipt()
        if stamp == self._stamp:
            self._refuse("repeated stamps", "the camera repeats one stamp")
            return
        decode = decode_grey if self.model.vision.grey else decode_colour
        try:
            scene = self._tracker.skip(stamp) or self._step(decode(message), stamp)
        except InputError as error:
            self._refuse("undecodable", str(error))
        else:
            self._locator.frame = message.header.frame_id
            self._pass_on(scene, lambda: decode_colour(message))

    def _step(self, picture: Picture, stamp: float) -> Scene:
        self._locator.note(picture)
        return self._tracker.step(picture, stamp)

    def _time_of_receipt(self) -> float:
        # Simulated time is zero until there is a clock.
        return float(self.get_clock().now().nanoseconds * 1e-9 or time.time())

    def _on_capture(self) -> None:
        if self._capture and (newest := self._capture.take()):
            stamp, picture = newest[0] + time.time() - time.monotonic(), newest[1]
            self._pass_on(self._step(picture, stamp), lambda: picture)
            if self._pictures.get_subscription_count():
                self._pictures.publish(image_message(picture, stamp))

    def _refuse(self, count: str, cause: str) -> None:
        self._counts[count] += 1
        self._refusal = cause

    def _pass_on(self, scene: Scene, colour: Callable[[], Picture]) -> None:
        self._stamp, self._refusal = scene.time, ""
        self._counts["pictures"] += 1
        self._arrivals.append(time.monotonic())
        self._locator.send(scene, self.model)
        self.send(scene, self.fingerprint)
        self._view.show(colour, scene, self.model)


def main() -> int:
    """Run this node alone."""
    return run_executable("camera_tracker")


if __name__ == "__main__":
    raise SystemExit(main())
