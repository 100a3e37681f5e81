"""The tracker's word to the executor on where people are: `camera_info` in, `people` out."""

import math
from typing import Any

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo

from behavior_pomdp import msg
from behavior_pomdp.arrays import Picture
from behavior_pomdp.driving.people import Camera, locate
from behavior_pomdp.model import GestureModel
from behavior_pomdp.nodes.support.base import HostedNode
from behavior_pomdp.nodes.support.messages import to_message
from behavior_pomdp.nodes.support.stage import LATCHED
from behavior_pomdp.vision.features import Scene

_OWN_FRAME = "camera_optical_frame"
"""For pictures that name none."""


class Locator:
    """Call `note` with each picture that is looked at, and then `send` with each scene."""

    def __init__(self, node: HostedNode) -> None:
        self._node = node
        self.frame = ""
        """Of the pictures."""
        self._picture: Picture = np.zeros((3, 4), np.uint8)
        self._changed = False
        self._calibrated: Camera | None = None
        self._publisher = node.create_publisher(msg.People, "people", 5)
        topics = {node.resolve_topic_name("camera_info")}
        if topics == {node.resolve_topic_name("camera_info", only_expand=True)}:
            # Unless it is remapped, it may lie beside the pictures, as image_transport expects.
            pictures = node.resolve_topic_name("image_raw").removesuffix("/compressed")
            topics.add(f"{pictures.rpartition('/')[0]}/camera_info")
        for topic in topics:
            node.create_subscription(CameraInfo, topic, self._on_info, qos_profile_sensor_data)
        self._unlatched = topics

    def poll(self) -> None:
        """Hear a calibration that was published once, before this node began."""
        for topic in list(self._unlatched):
            publishers = self._node.get_publishers_info_by_topic(topic)
            if any(p.qos_profile.durability == LATCHED.durability for p in publishers):
                self._unlatched.remove(topic)
                self._node.create_subscription(CameraInfo, topic, self._on_info, LATCHED)

    def note(self, picture: Picture) -> None:
        """Compare a picture with the one before. Every fourth row tells as much as all."""
        same = picture.shape == self._picture.shape
        self._changed = not (same and np.array_equal(picture[::4], self._picture[::4]))
        self._picture = picture

    def send(self, scene: Scene, model: GestureModel) -> None:
        """Tell the executor, in this process or in another."""
        node, (rows, columns) = self._node, self._picture.shape[:2]
        camera = self._calibrated or Camera.with_view(node.values["field_of_view"], rows / columns)
        width = model.vision.body.shoulder_width
        people = locate(scene, camera, width, model.mirrored, self._changed)
        self._changed, frame = False, self.frame or _OWN_FRAME
        if listener := node.host.listeners.get("people"):
            listener(people, frame)
        if self._publisher.get_subscription_count():
            message = to_message(people, msg.People)
            message.header.frame_id = frame
            self._publisher.publish(message)

    def _on_info(self, info: Any) -> None:
        focal, x, y = (float(info.k[index]) for index in (0, 2, 5))
        # A camera that has not been calibrated publishes zeros.
        if 0 < focal < math.inf and 0 < x < info.width and 0 < y < info.height:
            x = info.width - x if self._node.values["mirrored"] else x
            self._calibrated = Camera(*(each / info.width for each in (focal, x, y, info.height)))
