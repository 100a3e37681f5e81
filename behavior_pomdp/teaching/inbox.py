"""Where the threads of the camera and of ROS leave things for the main one."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.policy import Decision

_BACKLOG = 15
"""Pictures that may wait while a take is being stored."""


@dataclass(frozen=True)
class Shot:
    """A picture that is decoded only if it is used."""

    stamp: float
    decode: Callable[[], Picture]


class Inbox:
    """Old pictures make way for new ones. Answers and decisions are never dropped."""

    def __init__(self) -> None:
        self.events: deque[bool | Decision] = deque()
        self._shots: deque[Shot] = deque(maxlen=_BACKLOG)
        self._arrived = threading.Event()

    def put(self, shot: Shot) -> None:
        """Leave a picture."""
        self._shots.append(shot)
        self._arrived.set()

    def take(self, patience: float) -> Shot | None:
        """The oldest picture, or None if none comes within `patience` seconds."""
        self._arrived.clear()
        if not self._shots:
            self._arrived.wait(patience)
        return self._shots.popleft() if self._shots else None
