"""Whether a turn is about to take the operator out of the picture."""

from behavior_pomdp.driving.people import Person

_REACTION = 0.3
"""s from a picture to a standstill."""
_LEAST_SPARE = 0.05
"""rad to leave between their body and the edge."""
_DRIFT = 0.04
"""rad by which they must have moved towards that edge. A camera on a desk does not turn."""


class TurnGuard:
    """Remembers where the operator was when the robot began to turn that way."""

    def __init__(self) -> None:
        self._turn, self._spare = (0, False), 0.0

    def forbids(self, operator: Person | None, rate: float) -> bool:
        """Whether turning left at `rate` rad/s must end now."""
        if operator is None or not rate:
            return False
        turn = operator.identity, rate > 0
        spare = operator.spare_left if rate > 0 else operator.spare_right
        self._turn, self._spare = turn, max(self._spare, spare) if turn == self._turn else spare
        return spare < _LEAST_SPARE + _REACTION * abs(rate) and spare < self._spare - _DRIFT
