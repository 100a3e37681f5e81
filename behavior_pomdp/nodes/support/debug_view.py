"""The `debug_image` topic, which costs nothing while nobody looks at it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image

from behavior_pomdp import msg
from behavior_pomdp.arrays import Picture
from behavior_pomdp.model import GestureModel
from behavior_pomdp.nodes.support.messages import image_message
from behavior_pomdp.vision.features import Scene
from behavior_pomdp.vision.overlay import annotate


class DebugView:
    """Draws the people or the flow, the latest belief and the executor's state on each picture."""

    def __init__(self, node: Node, mirrored: bool) -> None:
        self._node, self._mirrored = node, mirrored
        self._publisher = node.create_publisher(Image, "debug_image", 1)
        self._subscriptions: list[Any] = []
        self._belief = msg.Belief()
        self._status = msg.Status()

    def poll(self) -> None:
        """Follow the later stages only while there is a viewer."""
        viewed = self._publisher.get_subscription_count() > 0
        if viewed and not self._subscriptions:
            self._subscriptions = [
                self._node.create_subscription(msg.Belief, "belief", self._on_belief, 1),
                self._node.create_subscription(msg.Status, "status", self._on_status, 1),
            ]
        while self._subscriptions and not viewed:
            self._node.destroy_subscription(self._subscriptions.pop())

    def show(self, picture: Callable[[], Picture], scene: Scene, model: GestureModel) -> None:
        """Publish. `picture` decodes the colour picture, which only a viewer needs."""
        if self._subscriptions:
            status, current = self._status, self._belief.model == model.fingerprint
            bars = model.named(np.array(self._belief.probabilities)) if current else []
            detail = status.reason if status.state == status.BLOCKED else status.action
            caption = f"{status.state}: {detail}" if detail else status.state
            if status.held_back:
                caption += f"   held back: {status.held_back}"
            operator = status.operator_identity if status.operator_identity >= 0 else None
            flip = self._mirrored != model.mirrored
            drawn = annotate(picture(), scene, bars, caption, flip, operator)
            self._publisher.publish(image_message(drawn, scene.time))

    def _on_belief(self, belief: msg.Belief) -> None:
        self._belief = belief

    def _on_status(self, status: msg.Status) -> None:
        self._status = status
