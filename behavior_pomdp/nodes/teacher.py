"""The ROS side of `teach`: pictures and answers in, prompts and a preview out."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, Joy
from std_msgs.msg import Bool, String

from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.policy import Decision
from behavior_pomdp.errors import InputError
from behavior_pomdp.msg import Gesture
from behavior_pomdp.nodes.support.children import Children
from behavior_pomdp.nodes.support.host import Host
from behavior_pomdp.nodes.support.image_feed import ImageFeed
from behavior_pomdp.nodes.support.messages import from_message, image_message, seconds
from behavior_pomdp.nodes.support.parameters import Parameters
from behavior_pomdp.nodes.support.safety_inputs import TEACHING_TOPIC
from behavior_pomdp.nodes.support.spinning import PolledNode, spin
from behavior_pomdp.nodes.support.stage import LATCHED
from behavior_pomdp.storage.bags import take_protocol as protocol
from behavior_pomdp.storage.media.pictures import decode_colour
from behavior_pomdp.teaching.inbox import Inbox, Shot

_STATUS = "behavior_pomdp/msg/Status"


class Teacher(PolledNode):
    """Its callbacks run in the thread that `spinning` starts, and only fill the inbox."""

    def __init__(self, parameters: Parameters, inbox: Inbox, topic: str | None) -> None:
        self.host, self._inbox = Host(parameters, ()), inbox
        try:
            super().__init__("teacher", start_parameter_services=False)
            self.feed = None if topic is None else ImageFeed(self, self._on_picture, topic)
        except RuntimeError as error:
            cause = str(error).splitlines()[0].partition(", at ")[0]
            raise InputError(f"cannot start the node: {cause}") from error
        self.failure: BaseException | None = None
        """What ended the thread."""
        self.told_mirrored = False
        """Whether a running tracker has said that its camera mirrors."""
        self._prompts = self.create_publisher(String, "teach/prompt", 10)
        self._previews = self.create_publisher(Image, "teach/preview", 1)
        self._held: set[bool] = set()

    def hold_robots(self) -> None:
        """Keep every executor from obeying gestures for as long as this node lives."""
        self.create_publisher(Bool, TEACHING_TOPIC, 1)

    def take_answers(self, buttons: Sequence[int]) -> None:
        """Hear training/feedback, on which keys and the joystick's `buttons` also speak."""
        self._buttons = dict(zip((True, False), buttons, strict=True))
        self._feedback = self.create_publisher(Bool, protocol.FEEDBACK, 10)
        self.create_subscription(Bool, protocol.FEEDBACK, self._on_feedback, 10)
        self.create_subscription(Joy, "joy", self._on_joy, qos_profile_sensor_data)

    def take_decisions(self) -> None:
        """Hear what a running executor recognises."""
        self.create_subscription(Gesture, "gesture", self._on_gesture, 50)
        self.create_subscription(Bool, protocol.MIRRORED, self._on_mirrored, LATCHED)

    def declare_mirroring(self, mirrored: bool) -> None:
        """Tell any recorder."""
        self.create_publisher(Bool, protocol.MIRRORED, LATCHED).publish(Bool(data=mirrored))

    def answer(self, right: bool) -> None:
        """Answer on the topic, where the executor and any recorder hear it too."""
        self._feedback.publish(Bool(data=right))

    def show(self, prompt: str, stamp: float, preview: Callable[[], Picture]) -> None:
        """Publish for one picture, to whoever listens."""
        if self._previews.get_subscription_count():
            self._previews.publish(image_message(preview(), stamp))
        if self._prompts.get_subscription_count():
            self._prompts.publish(String(data=prompt))

    def executors(self) -> int:
        """How many executors run in this namespace."""
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name("status"))
        return sum(each.topic_type == _STATUS for each in publishers)

    def poll(self) -> None:
        """Follow the camera's publishers."""
        if self.feed:
            self.feed.poll()

    @contextmanager
    def spinning(self, *others: Any, watchdog: Sequence[str] | None = None) -> Iterator[None]:
        """Run this node and `others` in a thread, beside a `watchdog` with these arguments."""
        nodes, ending = [*others, self], threading.Event()

        def work() -> None:
            try:
                spin(nodes, ending, children.check)
            except Exception as error:
                self.failure = error

        thread = threading.Thread(target=work, daemon=True)
        with Children() as children:
            if watchdog is not None:
                children.start("watchdog", watchdog)
            thread.start()
            try:
                yield
            finally:
                ending.set()
                thread.join()
                for node in nodes:
                    node.destroy_node()

    def _on_picture(self, message: Any) -> None:
        stamp = seconds(message.header.stamp) or self.get_clock().now().nanoseconds * 1e-9
        self._inbox.put(Shot(stamp, lambda: decode_colour(message)))

    def _on_feedback(self, right: Bool) -> None:
        self._inbox.events.append(bool(right.data))

    def _on_mirrored(self, mirrored: Bool) -> None:
        self.told_mirrored = mirrored.data

    def _on_gesture(self, gesture: Gesture) -> None:
        self._inbox.events.append(from_message(gesture, Decision))

    def _on_joy(self, joy: Joy) -> None:
        down = {index for index, state in enumerate(joy.buttons) if state}
        held = {right for right, button in self._buttons.items() if button in down}
        if pressed := held - self._held:
            self.answer(False not in pressed)
        self._held = held
