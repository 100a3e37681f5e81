"""Who the operator is: whoever was obeyed last, until they leave or fall silent."""

import math
from collections.abc import Collection

SILENCE = 30.0
"""s without a command to a standing robot, after which anybody may command."""
ABSENCE = 3.0
"""s out of view after which the operator has left. The tracker remembers them for as long."""


class Operator:
    """The lock. `identity` is None while anybody may take it."""

    def __init__(self) -> None:
        self.identity: int | None = None
        self.lost = False
        """The operator is out of view, or nobody is in view. The robot must stop."""
        self._seen_at = self._active_at = self._freed_at = -math.inf

    def see(self, time: float, present: Collection[int], moving: bool) -> None:
        """Note who is in the picture stamped `time`, and whether the robot is under way."""
        if self.identity in present:
            self._seen_at = time
        if moving:
            self._active_at = time
        over = time - self._seen_at > ABSENCE or time - self._active_at > SILENCE
        if self.identity is not None and over:
            self.identity, self._freed_at = None, self._seen_at
        self.lost = not present if self.identity is None else self.identity not in present

    def heeds(self, identity: int, onset: float = math.inf) -> bool:
        """Whether this subject may command, with a gesture that began at `onset`."""
        # An arm that was raised while somebody else had the robot is no command now.
        free = self.identity is None and onset > self._freed_at
        return identity == self.identity or free

    def obeyed(self, time: float, identity: int) -> None:
        """This subject has commanded."""
        self.identity, self._seen_at, self._active_at = identity, time, time
