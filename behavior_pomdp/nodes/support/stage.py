"""How the four stages are joined.

Within a process a stage calls the next one, and its topic is published only for onlookers. A stage
takes input only once somebody takes its output, so pictures are subscribed to when all are ready.
Every result names the model that made it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from behavior_pomdp import msg
from behavior_pomdp.decision.belief import Belief
from behavior_pomdp.displays.recognizer import Evidence
from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.nodes.support.base import HostedNode, open_model
from behavior_pomdp.nodes.support.host import Host
from behavior_pomdp.nodes.support.messages import from_message, to_message
from behavior_pomdp.vision.features import Scene

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_DEPTH = 5


@dataclass(frozen=True)
class Link:
    """A topic between two stages."""

    topic: str
    sender: str
    value_type: Any
    message_type: Any


FEATURES = Link("features", "camera_tracker", Scene, msg.Features)
EVIDENCE = Link("evidence", "display_recognizer", Evidence, msg.Evidence)
BELIEF = Link("belief", "belief_updater", Belief, msg.Belief)


def listen(node: HostedNode, link: Link, callback: Callable[[Any, str], None]) -> None:
    """Have `callback` given each value on `link`, with the fingerprint of its model."""

    def receive(message: Any) -> None:
        callback(from_message(message, link.value_type), message.model)

    if link.sender in node.host.kinds:
        node.host.listeners[link.topic] = callback
    else:
        node.create_subscription(link.message_type, link.topic, receive, _DEPTH)


class StageNode(HostedNode):
    """A node that sends on `output`, and follows the executor from one model to the next."""

    def __init__(self, output: Link, host: Host) -> None:
        super().__init__(output.sender, host)
        self._output = output
        self.started = False
        self._load(self.values["model"])
        self._publisher = self.create_publisher(output.message_type, output.topic, _DEPTH)
        self.create_subscription(String, "model", self._swap, LATCHED)

    def adopt(self, model: GestureModel) -> None:
        """Build this node's stage for `model`, which compiles it."""
        raise NotImplementedError

    def start(self) -> None:
        """Begin to take input."""
        raise NotImplementedError

    def poll(self) -> None:
        if not self.started and self._is_heard():
            self.started = True
            self.start()

    def send(self, value: Any, fingerprint: str) -> None:
        """Pass a result on: first to the next stage, for which the robot may be waiting."""
        if listener := self.host.listeners.get(self._output.topic):
            listener(value, fingerprint)
        if self._publisher.get_subscription_count():
            self._publisher.publish(to_message(value, self._output.message_type, model=fingerprint))

    def relay(self, link: Link, step: Callable[[Any], Any]) -> None:
        """Send what `step` makes of each value on `link`.

        A value from another model cannot be understood. Its time alone goes on, under no
        fingerprint, so that the executor can say why it stops.
        """

        def receive(value: Any, fingerprint: str) -> None:
            if fingerprint == self.fingerprint:
                self.send(step(value), fingerprint)
            else:
                blank = self._output.message_type(time=float(value.time))
                self.send(from_message(blank, self._output.value_type), "")

        listen(self, link, receive)

    def _is_heard(self) -> bool:
        topic = self._output.topic
        if topic in self.host.listeners:
            return True
        # While the next stage is here but not ready, an onlooker must not start the chain.
        return not self.host.follows(self._output.sender) and bool(
            self._publisher.get_subscription_count()
        )

    def _load(self, path: str) -> None:
        model = open_model(path)
        self.adopt(model)
        self.model, self.fingerprint = model, model.fingerprint

    def _swap(self, message: String) -> None:
        try:
            self._load(message.data or self.values["model"])
        except BehaviorError as error:
            self.get_logger().error(f"keeping the old model, so the robot stays still: {error}")
