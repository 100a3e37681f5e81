"""Training mode's record: `a/tracks` and `b/tracks`, written to a bag for `arl train`."""

from collections import Counter
from functools import partial

from sensor_msgs.msg import JointState

from behavior_pomdp.arl.channels import PEOPLE
from behavior_pomdp.arl.files.recordings import write_state
from behavior_pomdp.nodes.support.avatar_base import AvatarNode, Placement
from behavior_pomdp.nodes.support.plain import run_plain
from behavior_pomdp.storage.bags.writer import BagWriter


class TrackRecorder(AvatarNode):
    """The bag on disk is whole a few times a second, so a kill loses next to nothing."""

    def __init__(self, placement: Placement | None = None) -> None:
        super().__init__("track_recorder", placement)
        self._bag = BagWriter(self.needed_path("bag"))
        self._sightings: Counter[str] = Counter()
        self._unsaved = False
        for person in PEOPLE:
            self.create_subscription(
                JointState, f"{person}/tracks", partial(self._add, person), 100
            )

    def poll(self) -> None:
        if self._unsaved:
            self._bag.flush()
            self._unsaved = False

    def close(self) -> None:
        self._bag.close()
        counts = " and ".join(f"{self._sightings[person]} of {person}" for person in PEOPLE)
        self.get_logger().info(f"{self._bag.path} holds sightings: {counts}")

    def _add(self, person: str, message: JointState) -> None:
        write_state(self._bag, person, self.stamp_of(message), message.name, message.position)
        self._unsaved = True
        if message.name:
            if not self._sightings[person]:
                self.get_logger().info(f"recording {person}")
            self._sightings[person] += 1


def main() -> int:
    """Run this node."""
    return run_plain(TrackRecorder)


if __name__ == "__main__":
    raise SystemExit(main())
