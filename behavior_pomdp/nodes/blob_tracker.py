"""Pictures in, and a person's head and hands out on `tracks`."""

from collections import deque

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import JointState

from behavior_pomdp.arl.channels import BLOB_PARTS
from behavior_pomdp.arl.files.models import load_skin, save_skin
from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
from behavior_pomdp.arl.perception.skin import DEFAULT_SKIN, Patch, calibrate
from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.nodes.support.avatar_base import Placement
from behavior_pomdp.nodes.support.avatar_camera import TrackerNode
from behavior_pomdp.nodes.support.messages import seconds
from behavior_pomdp.nodes.support.plain import run_plain

_FRESH_PREDICTION = 0.2
_CLICK_RADIUS = 0.015
"""Picture heights."""
_CLICKS = 3


class BlobTrackerNode(TrackerNode):
    """Also follows `prediction`, and learns colours from clicks on `blob_image`."""

    def __init__(self, placement: Placement | None = None) -> None:
        super().__init__("blob", BLOB_PARTS, placement)
        skin = self.path("skin")
        self._tracker = BlobTracker(
            load_skin(skin) if skin else DEFAULT_SKIN, self.values["mirrored"]
        )
        self._prediction: JointState | None = None
        self._picture: Picture | None = None
        self._clicks: deque[tuple[Picture, Patch]] = deque(maxlen=_CLICKS)
        self.create_subscription(JointState, "prediction", self._on_prediction, 1)
        # rqt_image_view publishes clicks under this name.
        self.create_subscription(Point, "blob_image_mouse_left", self._on_click, 10)

    def _on_prediction(self, message: JointState) -> None:
        whole = len(message.position) == len(message.velocity) == len(BLOB_PARTS)
        if whole and set(message.name) == set(BLOB_PARTS):
            self._prediction = message

    def _guide(self, stamp: float) -> Floats | None:
        if self._prediction is None:
            return None
        since = stamp - seconds(self._prediction.header.stamp)
        guide = np.array(self._prediction.position) + since * np.array(self._prediction.velocity)
        order = [self._prediction.name.index(part) for part in BLOB_PARTS]
        return guide[order] if abs(since) < _FRESH_PREDICTION and np.isfinite(guide).all() else None

    def track(self, picture: Picture, stamp: float) -> None:
        self._picture = picture
        blobs = self._tracker.step(picture, stamp, self._guide(stamp))
        self.publish(stamp, blobs, lambda: self._tracker.annotate(picture, blobs))

    def _on_click(self, point: Point) -> None:
        if self._picture is None:
            return
        height, width = self._picture.shape[:2]
        reach = _CLICK_RADIUS * height * np.array([-1, -1, 1, 1])
        edges = np.clip((reach + [point.x, point.y] * 2) / ([width, height] * 2), 0, 1)
        clicks = [*self._clicks, (self._picture, tuple(edges))][-_CLICKS:]
        try:
            self._tracker.skin = calibrate(clicks)
            self._clicks.append(clicks[-1])
            if path := self.path("save_skin"):
                save_skin(self._tracker.skin, path)
            self.get_logger().info(f"following the colours of the last {len(clicks)} clicks")
        except BehaviorError as error:
            self.get_logger().warning(str(error))


def main() -> int:
    """Run this node."""
    return run_plain(BlobTrackerNode)


if __name__ == "__main__":
    raise SystemExit(main())
