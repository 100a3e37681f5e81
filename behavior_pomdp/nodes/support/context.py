"""The task's variable `moving`, which only the executor knows, merged into the user's context."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress

from std_msgs.msg import String

from behavior_pomdp.decision.task import Task
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.base import HostedNode

_MOVING = re.compile(r"(?<![^\s,;])moving\s*=\s*(\w+)[\s,;]*")


class MovingContext:
    """Hears the user on `context`, and repeats their words there with `moving` added."""

    def __init__(self, node: HostedNode) -> None:
        self._always = node.values["publish_context"]
        self._task: Task | None = None
        self._given = ""
        self._echoes: Counter[str] = Counter()
        """What this has published and not yet heard back."""
        node.create_subscription(String, "context", self._on_context, 100)
        self._publisher = node.create_publisher(String, "context", 100)

    def adopt(self, task: Task) -> None:
        """Follow this task, if it asks whether the robot moves."""
        asks = "moving" in task.names and {"no", "yes"} == set(task.labels("moving"))
        self._task = task if asks else None

    def index(self, moving: bool, otherwise: int) -> int:
        """The context at this moment. The one in a belief may be from before the motion began."""
        return self._task.context_index(self._text(moving)) if self._task else otherwise

    def publish(self, moving: bool) -> None:
        """Tell the belief updater, unless that would spoil a context that has no `moving`."""
        if self._task or (self._always and not self._given):
            self._echoes[text := self._text(moving)] += 1
            self._publisher.publish(String(data=text))

    def _text(self, moving: bool) -> str:
        # The user may know of a motion that is not ours, such as a joystick's.
        own = f"moving={'yes' if moving or 'yes' in _MOVING.findall(self._given) else 'no'}"
        if self._task and (rest := _MOVING.sub("", self._given).strip(" ,;")):
            with suppress(InputError):  # The belief updater has warned of it.
                self._task.context_index(rest)
                return f"{rest}, {own}"
        return own

    def _on_context(self, message: String) -> None:
        if self._echoes[message.data]:
            self._echoes[message.data] -= 1
        else:
            self._given = unicodedata.normalize("NFC", message.data)
