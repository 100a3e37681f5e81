"""A planar velocity, and the limits on it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Velocity:
    """A command for a base that drives and turns. It is false when it is zero."""

    linear: float = 0.0
    """Forwards, m/s."""
    angular: float = 0.0
    """To the left, rad/s."""

    def __bool__(self) -> bool:
        return bool(self.linear or self.angular)

    def within(self, linear: float, angular: float) -> "Velocity":
        """The same arc, slowed until it keeps to both limits."""
        excess = max(1.0, abs(self.linear) / linear, abs(self.angular) / angular)
        return Velocity(self.linear / excess, self.angular / excess)

    def towards(self, target: "Velocity", linear: float, angular: float) -> "Velocity":
        """As near to `target` as changes of at most `linear` and `angular` come."""
        return Velocity(
            min(max(target.linear, self.linear - linear), self.linear + linear),
            min(max(target.angular, self.angular - angular), self.angular + angular),
        )


ZERO = Velocity()
