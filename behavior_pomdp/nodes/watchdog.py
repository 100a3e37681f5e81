"""Stops the robot when the executor dies or hangs. It is a process of its own, and a light one.

It learns the topic, the type and the time-out from the executor's status, so the two cannot be
set up differently. It answers each status, and the executor does not drive without those answers.
"""

import time

from std_msgs.msg import Bool

from behavior_pomdp.driving.velocity import ZERO
from behavior_pomdp.msg import Status
from behavior_pomdp.nodes.support.base import HostedNode
from behavior_pomdp.nodes.support.commands import CommandPublisher
from behavior_pomdp.nodes.support.host import Host, run_executable
from behavior_pomdp.nodes.support.spinning import restart, steady_timer

_ZERO_PERIOD = 0.05
_ZERO_COUNT = 20
_DISCOVERY_TIME = 4.0
"""s by which DDS may find a base later for this process than for the executor."""


class Watchdog(HostedNode):
    """Sends zeros for a second if the status stops while commands are being sent."""

    def __init__(self, host: Host) -> None:
        super().__init__("watchdog", host)
        self._commands: CommandPublisher | None = None
        self._status = Status()
        self._zeros_left = 0
        self._lost_at = 0.0
        self._timer = steady_timer(self, _ZERO_PERIOD, self._send_zero)
        self._answers = self.create_publisher(Bool, "watchdog/stopping", 10)
        self.create_subscription(Status, "status", self._on_status, 1)

    def close(self) -> None:
        """Nobody will guard a motion that is under way, so end it."""
        while self._zeros_left:
            self._send_zero()
            time.sleep(_ZERO_PERIOD)

    @property
    def _stopping(self) -> bool:
        return 0 < self._zeros_left < _ZERO_COUNT

    def _on_status(self, status: Status) -> None:
        old, self._status = self._status, status
        if (status.command_topic, status.stamped) != (old.command_topic, old.stamped):
            if self._commands:
                self._commands.destroy()
            self._commands = CommandPublisher(self, status.command_topic, status.stamped)
        moving = bool(status.linear or status.angular)
        if status.commanding and not (moving and self._stopping):
            self._zeros_left = _ZERO_COUNT
            restart(self._timer, status.timeout)
        elif (old.linear or old.angular) and not self._stopping:
            # No zero was announced: a restarted executor is idle, but the base may still move.
            restart(self._timer, 0.0)
        elif not self._stopping:
            self._zeros_left = 0
        self._answers.publish(Bool(data=self._stopping))

    def _send_zero(self) -> None:
        if not self._commands or not self._zeros_left:
            self._timer.cancel()
            return
        self._commands.send(ZERO, self._status.frame_id)
        now = time.monotonic()
        restart(self._timer, _ZERO_PERIOD)
        unheard = not self._commands.is_heard and now < self._lost_at + _DISCOVERY_TIME
        if self._stopping and unheard:
            return  # This zero does not count.
        self._zeros_left -= 1
        if self._zeros_left == _ZERO_COUNT - 1:
            self._lost_at = now
            self._answers.publish(Bool(data=True))
            self.get_logger().error("lost touch with policy_executor: stopping the robot")


def main() -> int:
    """Run this node alone."""
    return run_executable("watchdog")


if __name__ == "__main__":
    raise SystemExit(main())
