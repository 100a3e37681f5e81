"""The third stage as a node: `evidence` and `context` in, `belief` out."""

import unicodedata
from typing import Any

from std_msgs.msg import String

from behavior_pomdp.errors import InputError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.msg import Gesture
from behavior_pomdp.nodes.support.host import Host, run_executable
from behavior_pomdp.nodes.support.stage import BELIEF, EVIDENCE, LATCHED, StageNode
from behavior_pomdp.pipeline import make_belief_updater


class BeliefUpdater(StageNode):
    """Filters a belief over what each subject shows, in the context that was last named."""

    def __init__(self, host: Host) -> None:
        self._context_text = ""
        self._gestures: Any = None
        super().__init__(BELIEF, host)
        self._recorded = self.create_publisher(String, "training/context", LATCHED)
        self.create_subscription(String, "context", self._on_context, 10)

    def adopt(self, model: GestureModel) -> None:
        self._updater = make_belief_updater(model)
        self._task = model.behaviour.task
        # Only where the next display depends on the robot's action is it worth listening for.
        if self._task.display_parents != self._task.display_context and not self._gestures:
            self._gestures = self.create_subscription(Gesture, "gesture", self._on_gesture, 10)
        self._resolve_context()

    def start(self) -> None:
        self.relay(EVIDENCE, lambda evidence: self._updater.step(evidence, self._context_index))

    def _on_gesture(self, gesture: Gesture) -> None:
        if not gesture.refusal:
            self._updater.acted(gesture.action)

    def _on_context(self, message: String) -> None:
        text = unicodedata.normalize("NFC", message.data)
        if text != self._context_text:
            self._context_text = text
            self._resolve_context()
            # A bag of corrections needs the context that was in force, in words that train knows.
            self._recorded.publish(String(data=text if self._context_index else ""))

    def _resolve_context(self) -> None:
        try:
            self._context_index = self._task.context_index(self._context_text)
        except InputError as error:
            self._context_index = 0
            self.get_logger().warning(f"taking the task's first context: {error}")


def main() -> int:
    """Run this node alone."""
    return run_executable("belief_updater")


if __name__ == "__main__":
    raise SystemExit(main())
