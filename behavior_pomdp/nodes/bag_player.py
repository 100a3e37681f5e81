"""`ros2 bag play` for the pictures of a bag alone, onto a topic of the caller's choice.

replay.launch.py starts this, because `ros2 launch` may run on a Python that cannot read bags.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.storage.bags.pictures import COMPRESSED_IMAGE, find_picture_topic
from behavior_pomdp.storage.bags.reader import Bag

_USAGE = 'usage: bag_player BAG ITS_CAMERA_TOPIC|"" TARGET_TOPIC [options of ros2 bag play]'


def play_command(path: str, topic: str, target: str, options: Sequence[str]) -> list[str]:
    """An empty `topic` means the bag's only camera. Compressed pictures go below `target`."""
    bag = Bag(Path(path))
    topic = find_picture_topic(bag, topic or None)
    if bag.topics[topic].type == COMPRESSED_IMAGE:
        target += "/compressed"
    pictures = ["--topics", topic, "--remap", f"{topic}:={target}"]
    return ["ros2", "bag", "play", path, *pictures, *options]


def main() -> int:
    """Become the player."""
    if len(sys.argv) < 4:
        print(_USAGE, file=sys.stderr)
        return 2
    path, topic, target, *options = sys.argv[1:]
    try:
        os.execvp("ros2", play_command(path, topic, target, options))
    except BehaviorError as error:
        print(f"error: {error}", file=sys.stderr)
    except FileNotFoundError:
        print("error: there is no `ros2` command: source your ROS distribution", file=sys.stderr)
    return 1


if __name__ == "__main__":
    raise SystemExit(main())
