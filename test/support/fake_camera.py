"""A camera driver for tests and benchmarks, which can also misbehave."""

import array
import threading
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import cv2
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from behavior_pomdp.arrays import Picture
from behavior_pomdp.nodes.support.messages import image_message

if TYPE_CHECKING:
    from support.rig import Recording, Rig

Frames = Iterable[tuple[float, Picture]]


class FakeCamera:
    """Publishes pictures, stamped `offset` later than their own times."""

    def __init__(
        self, rig: "Rig", topic: str, reliable: bool = True, compressed: bool = False
    ) -> None:
        self._rig, self._compressed = rig, compressed
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self.publisher = rig.node.create_publisher(
            CompressedImage if compressed else Image, topic, QoSProfile(depth=5, reliability=policy)
        )
        self.offset = 1000.0
        self.age: float | None = None
        """If set, pictures are stamped this long before the wall clock instead."""
        self.repeats_stamp = False
        """If set, every picture gets `stamp`, which is that of the last one."""
        self.encoding = ""
        """If set, raw pictures claim this encoding."""
        self.stalled = False
        """If set, `stream` holds its pictures back."""
        self.speed = 1.0
        """Times the pace of the stamps."""
        self.sent: list[float] = []
        """When each picture was published, on the steady clock."""
        self.stamp = 0.0
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def send(self, moment: float, picture: Picture) -> None:
        """Publish one picture now."""
        if not self.repeats_stamp:
            self.stamp = self.offset + moment if self.age is None else time.time() - self.age
        message: Any = image_message(picture, self.stamp)
        message.encoding = self.encoding or message.encoding
        if self._compressed:
            data = array.array("B", cv2.imencode(".jpg", picture)[1].tobytes())
            message = CompressedImage(header=message.header, format="jpeg", data=data)
        self.sent.append(time.monotonic())
        self.publisher.publish(message)

    def show(self, frames: Frames, echo: "Recording | None" = None) -> None:
        """Wait for a subscriber, then publish at the camera's pace.

        With `echo`, a recording of a stage's output, each picture instead waits until the one
        before has come through, so that none is dropped however busy the machine is.
        """
        self._rig.wait(self.publisher.get_subscription_count, "a subscriber to the pictures")
        for moment, picture in self._paced(frames) if echo is None else frames:
            count = len(echo or [])
            self.send(moment, picture)
            if echo is not None:
                self._rig.wait(partial(self._came_through, echo, count), "a picture's result")

    def stream(self, frames: Frames) -> None:
        """Publish from a thread, heard or not, until `frames` ends or the camera is closed."""

        def publish() -> None:
            for moment, picture in self._paced(frames):
                self.send(moment, picture)

        self._thread = threading.Thread(target=publish, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """End the stream."""
        self._closing.set()
        if self._thread:
            self._thread.join()

    def _came_through(self, echo: "Recording", count: int) -> bool:
        # A zero stamp comes back as the time of receipt.
        return echo.has_reached(self.stamp) if self.stamp else len(echo) > count

    def _paced(self, frames: Frames) -> Iterator[tuple[float, Picture]]:
        due, before = time.monotonic(), None
        for moment, picture in frames:
            # After a delay, go on at the usual pace: a burst would be dropped.
            due += 0 if before is None else (moment - before) / self.speed
            due = max(due, time.monotonic())
            before = moment
            if self._closing.wait(due - time.monotonic()):
                return
            while self.stalled:
                if self._closing.wait(0.01):
                    return
            yield moment, picture
