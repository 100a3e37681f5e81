"""Pictures in, and a person's head, arms and hip out on `tracks`."""

from behavior_pomdp.arl.channels import KEYPOINT_PARTS
from behavior_pomdp.arl.perception.keypoints import KeypointTracker
from behavior_pomdp.arrays import Picture
from behavior_pomdp.nodes.support.avatar_base import Placement
from behavior_pomdp.nodes.support.avatar_camera import TrackerNode
from behavior_pomdp.nodes.support.plain import run_plain


class KeypointTrackerNode(TrackerNode):
    """Measures about 15 pictures a second, as `arl track` does."""

    def __init__(self, placement: Placement | None = None) -> None:
        super().__init__("keypoint", KEYPOINT_PARTS, placement)
        self._tracker = KeypointTracker(self.values["mirrored"])

    def track(self, picture: Picture, stamp: float) -> None:
        if self._tracker.due(stamp):
            values = self._tracker.step(picture, stamp)
            self.publish(stamp, values, lambda: self._tracker.annotate(picture, values))


def main() -> int:
    """Run this node."""
    return run_plain(KeypointTrackerNode)


if __name__ == "__main__":
    raise SystemExit(main())
