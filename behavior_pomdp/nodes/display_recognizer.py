"""The second stage as a node: `features` in, `evidence` out."""

from behavior_pomdp.model import GestureModel
from behavior_pomdp.nodes.support.host import Host, run_executable
from behavior_pomdp.nodes.support.stage import EVIDENCE, FEATURES, StageNode
from behavior_pomdp.pipeline import make_recognizer


class DisplayRecognizer(StageNode):
    """Scores each subject's ticks under every state of the spotter."""

    def __init__(self, host: Host) -> None:
        super().__init__(EVIDENCE, host)

    def adopt(self, model: GestureModel) -> None:
        self._recognizer = make_recognizer(model)

    def start(self) -> None:
        self.relay(FEATURES, lambda scene: self._recognizer.step(scene))


def main() -> int:
    """Run this node alone."""
    return run_executable("display_recognizer")


if __name__ == "__main__":
    raise SystemExit(main())
