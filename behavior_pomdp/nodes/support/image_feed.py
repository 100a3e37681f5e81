"""A subscription to pictures that takes the form of whatever publishes them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

PICTURE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_SUFFIX = "/compressed"


def rate_of(arrivals: Sequence[float]) -> float:
    """Pictures a second, from their times of arrival."""
    span = arrivals[-1] - arrivals[0] if arrivals else 0.0
    return (len(arrivals) - 1) / span if span else 0.0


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
        self._expected = CompressedImage if self.topics[0] == compressed else Image
        self._subscriptions: dict[_Form, Any] = {}
        self.poll()

    def describe(self) -> str:
        """The topic and the reliability, for messages."""
        forms = list(self._subscriptions)
        kinds = " or ".join("reliable" if form.reliable else "best effort" for form in forms)
        return f"{forms[0].topic} ({kinds})"

    def poll(self) -> None:
        """Follow the publishers."""
        wanted = self._published_forms() or list(self._subscriptions)
        # Until a camera appears, be ready for the first frame of either kind.
        wanted = wanted or [_Form(self.topics[0], self._expected, each) for each in (True, False)]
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
                    self._receive,
                    QoSProfile(depth=1, reliability=policy),
                )

    def _published_forms(self) -> list[_Form]:
        for topic in self.topics:
            publishers = self._node.get_publishers_info_by_topic(topic)
            cameras = [each for each in publishers if each.topic_type in PICTURE_TYPES]
            if cameras:
                policies = {camera.qos_profile.reliability for camera in cameras}
                reliable = ReliabilityPolicy.BEST_EFFORT not in policies
                return [_Form(topic, PICTURE_TYPES[cameras[0].topic_type], reliable)]
        return []

    def _receive(self, message: Any) -> None:
        if len(self._subscriptions) > 1:
            self.poll()
        self._callback(message)
