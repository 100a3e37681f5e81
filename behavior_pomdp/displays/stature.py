"""How large the operator's gestures should be, and the doubt that falls on other sizes.

The region follows the movement, so a forearm that swings to look at a watch has the flow and the
pose of a whole arm that points, and so may a body that steps aside. Only size tells them apart.
Sizes here are logarithms of the ratio to the gesture as it was taught.
"""

from math import inf, log

_SMALLEST = log(0.87)
_LARGEST = log(1.7)
"""The sizes, against the expected one, between which there is no doubt."""
_SLOPE = 75.0
_MOST_DOUBT = 20.0
"""Nats. A gesture that matches better than this shows that the operator has moved."""
_FOLLOWING = 0.75
"""Share of the way by which the expected size follows each gesture."""
_REPEAT_TIME = 3.0
"""s within which a doubted gesture must begin again, to show that it was meant."""


class Stature:
    """Expects the taught size at first, and then that of the gestures which were found."""

    def __init__(self) -> None:
        self._expected = 0.0
        self._doubted: dict[int, float] = {}
        """For each display, when it was last held back."""

    def forget_nearness(self) -> None:
        """The operator was out of sight, and may be back at the taught distance."""
        self._expected = min(self._expected, 0.0)

    def doubt(self, display: int, size: float, onset: float) -> float:
        """Nats against a gesture of this size that began at `onset`, s."""
        if 0 < onset - self._doubted.get(display, -inf) < _REPEAT_TIME:
            return 0.0
        # Whoever has stepped back may return to where they taught.
        beyond = max(self._expected + _SMALLEST - size, size - max(self._expected, 0) - _LARGEST, 0)
        return min(_SLOPE * beyond, _MOST_DOUBT)

    def hold_back(self, display: int, time: float) -> None:
        """Note a gesture that only its size kept from being found."""
        self._doubted[display] = time

    def follow(self, size: float) -> None:
        """Note a gesture that was found."""
        stepped_back = size < self._expected + _SMALLEST
        self._expected += (1.0 if stepped_back else _FOLLOWING) * (size - self._expected)
        self._doubted.clear()
