"""A subscription to pictures that takes the form of whatever publishes them."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from behavior_pomdp.nodes.support.messages import seconds

PICTURE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_SUFFIX = "/compressed"
_SILENCE = 1.0
"""s without a picture after which every transport is tried."""
_REORDERING = 1.0
"""s. A stamp that goes back by less is out of order, and one that goes further is a time jump."""
_MISLABELLED = (
    "its raw pictures hold JPEG data: set usb_cam's pixel_format to mjpeg2rgb, not raw_mjpeg"
)


def rate_of(arrivals: Sequence[float]) -> float:
    """Pictures a second, from their times of arrival."""
    span = arrivals[-1] - arrivals[0] if arrivals else 0.0
    return (len(arrivals) - 1) / span if span else 0.0


def _is_jpeg(data: Any) -> bool:
    """Whether the bytes have a JPEG's opening, tables and scan. Pixels may mimic the opening."""
    if bytes(data[:3]) != b"\xff\xd8\xff":
        return False
    return all(marker in bytes(data[: 2**17]) for marker in (b"\xff\xdb\x00", b"\xff\xda\x00"))


class _Form(NamedTuple):
    topic: str
    message_type: Any
    reliable: bool


class ImageFeed:
    """Gives `callback` the newest Image or CompressedImage. Call `poll` a few times a second.

    No one subscription serves all cameras: a reliable one hears nothing from a best-effort
    publisher, and a best-effort one loses large frames that a reliable publisher would resend.
    """

    def __init__(
        self,
        node: Node,
        callback: Callable[[Any], None],
        topic: str = "image_raw",
        transport: str = "auto",
    ) -> None:
        self._node, self._callback = node, callback
        name = node.resolve_topic_name(topic)
        compressed = node.resolve_topic_name(topic + _SUFFIX)
        if name.endswith(_SUFFIX):
            compressed = name
        elif compressed == node.resolve_topic_name(topic + _SUFFIX, only_expand=True):
            compressed = name + _SUFFIX  # It follows a remapping of the raw topic.
        choices = {"auto": [name, compressed], "raw": [name], "compressed": [compressed]}
        self.topics: list[str] = choices[transport]
        self.trouble = ""
        """Why the pictures that come are of no use."""
        self._expected = {name: Image, compressed: CompressedImage}
        self._subscriptions: dict[_Form, Any] = {}
        self._chosen, self._first_published = self.topics[0], False
        self._heard_at, self._stamp = time.monotonic(), 0.0
        self.poll()

    def describe(self) -> str:
        """The topic and the reliability, for messages."""
        forms = [form for form in self._subscriptions if form.topic == self._chosen]
        kinds = " or ".join("reliable" if form.reliable else "best effort" for form in forms)
        return f"{self._chosen} ({kinds})"

    def poll(self) -> None:
        """Follow the publishers. A topic may be advertised and silent, so keep to what delivers."""
        now, published = time.monotonic(), self._node.count_publishers
        before, self._first_published = self._first_published, published(self.topics[0]) > 0
        if self._first_published and not before:
            self._chosen, self._heard_at = self.topics[0], now  # Raw pictures get the first chance.
        delivers = published(self._chosen) and now - self._heard_at < _SILENCE
        topics = [self._chosen] if delivers else self.topics
        wanted = [form for topic in topics for form in self._forms(topic)]
        for form in [form for form in self._subscriptions if form not in wanted]:
            self._node.destroy_subscription(self._subscriptions.pop(form))
        for form in wanted:
            if form not in self._subscriptions:
                policy = (
                    ReliabilityPolicy.RELIABLE if form.reliable else ReliabilityPolicy.BEST_EFFORT
                )
                self._subscriptions[form] = self._node.create_subscription(
                    form.message_type,
                    form.topic,
                    partial(self._receive, form.topic),
                    QoSProfile(depth=1, reliability=policy),
                )

    def _forms(self, topic: str) -> list[_Form]:
        publishers = self._node.get_publishers_info_by_topic(topic)
        if cameras := [each for each in publishers if each.topic_type in PICTURE_TYPES]:
            policies = {camera.qos_profile.reliability for camera in cameras}
            reliable = ReliabilityPolicy.BEST_EFFORT not in policies
            return [_Form(topic, PICTURE_TYPES[cameras[0].topic_type], reliable)]
        # Until a camera appears, be ready for the first frame of either kind.
        present = [form for form in self._subscriptions if form.topic == topic]
        return present or [_Form(topic, self._expected[topic], each) for each in (True, False)]

    def _receive(self, topic: str, message: Any) -> None:
        self._chosen, self._heard_at = topic, time.monotonic()
        if len(self._subscriptions) > 1:
            self.poll()
        stamp = seconds(message.header.stamp)
        self.trouble = _MISLABELLED if isinstance(message, Image) and _is_jpeg(message.data) else ""
        if not (self.trouble or (stamp and 0 < self._stamp - stamp < _REORDERING)):
            self._stamp = stamp
            self._callback(message)
