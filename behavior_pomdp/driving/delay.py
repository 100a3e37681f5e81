"""How late a sensor's messages are, by their stamps."""

import math
from collections.abc import Sequence

# No queue holds a message for a day. A stamp further off than this, s, is from another time
# base, such as that of a bag, of a simulator or of a device's uptime.
_OTHER_TIME_BASE = 86400.0


class DelayMeter:
    """Follows one stream. Delays up to `limit` are tolerated. All times are in seconds."""

    def __init__(self, limit: float, synchronized: bool = True) -> None:
        self.limit, self._synchronized = limit, synchronized
        self.delay = 0.0
        """Of the last message. It is negative for a stamp from the future."""
        self.comparable = True
        """Whether that stamp could be compared with a clock."""
        self._arrival, self._stamp, self._caught_up = 0.0, math.inf, -math.inf

    @property
    def late(self) -> bool:
        """Whether the last message is too old, or so far ahead that its age is unknown."""
        return abs(self.delay) > self.limit

    def step(self, now: float, stamp: float, clocks: Sequence[float] = ()) -> None:
        """Take a message at the steady time `now`, when the clocks of this host read `clocks`."""
        held_up = (now - self._arrival) - (stamp - self._stamp)
        if stamp < self._stamp:
            self._caught_up = -math.inf
        elif held_up > self.limit:
            # What follows a hold-up may be a backlog, until the stamps have made up for it.
            self._caught_up = max(self._caught_up, stamp) + held_up
        self._arrival, self._stamp = now, stamp
        age = min((clock - stamp for clock in clocks), key=abs, default=math.inf)
        self.comparable = self._synchronized and abs(age) < _OTHER_TIME_BASE
        self.delay = age if self.comparable else max(self._caught_up - stamp, 0.0)

    def __str__(self) -> str:
        if not self.comparable:
            return f"stamped by another clock, and held up by {self.delay:.1f} s"
        return f"stamped {abs(self.delay):.1f} s {'ago' if self.delay >= 0 else 'ahead'}"
