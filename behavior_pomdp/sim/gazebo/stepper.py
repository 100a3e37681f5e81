"""Reads a number of steps from each line of its input, and has a paused Gazebo take them.

It is a process of its own because Gazebo's bindings hold Python's lock during a request. Beside
any subscription, whose callback needs that lock, the answer may then never be read.
"""

import sys

from behavior_pomdp.sim.gazebo.installation import gazebo_module

_PATIENCE = 60_000
"""ms."""


def main() -> int:
    """Serve until the input ends."""
    node, answer = gazebo_module("transport").Node(), gazebo_module("msgs", "boolean_pb2").Boolean
    control = gazebo_module("msgs", "world_control_pb2").WorldControl
    for line in sys.stdin:
        request = control(pause=True, multi_step=int(line))
        if not node.request("/world/room/control", request, control, answer, _PATIENCE)[0]:
            return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
