"""What the tracker makes of one picture, and the settings that shape it."""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError

MOST_ORDER = 6
SPAN = 20
"""The unit of length, in scene pixels: a quarter of the width of a 4:3 picture."""


@dataclass(frozen=True)
class VisionSettings:
    """Everything that shapes features. A model stores these, so driving matches training."""

    region: str = "track"
    """`track` follows the operator, `whole` is the whole picture, and `fixed` is `box`."""
    box: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    """Left, top, right and bottom of the fixed region, as fractions of the picture."""
    flow_order: int = 2
    """Highest Zernike order of each flow component."""
    pose_order: int = 4
    """Highest Zernike order of the configuration."""
    close_up: bool = False
    """The gestures are those of a hand held close, which may come and go as it likes."""

    def __post_init__(self) -> None:
        if self.region not in ("track", "whole", "fixed"):
            raise InputError(f"the region must be track, whole or fixed, not {self.region!r}")
        left, top, right, bottom = self.box
        if not (0 <= left <= right - 0.05 <= 0.95 and 0 <= top <= bottom - 0.05 <= 0.95):
            raise InputError(
                "the box must be left, top, right and bottom as fractions from 0 to 1, "
                f"at least 0.05 wide and high, not {self.box}"
            )
        for order in (self.flow_order, self.pose_order):
            if not isinstance(order, int) or not 0 <= order <= MOST_ORDER:
                raise InputError(f"a Zernike order must be from 0 to {MOST_ORDER}, not {order}")

    @property
    def flow_size(self) -> int:
        """d: the horizontal flow's coefficients, then the vertical flow's."""
        return (self.flow_order + 1) * (self.flow_order + 2)

    @property
    def pose_size(self) -> int:
        """k."""
        return (self.pose_order + 1) * (self.pose_order + 2) // 2


@dataclass(frozen=True)
class Features:
    """One picture, reduced to the statistics that every display's likelihood needs."""

    time: float
    """Stamp of the picture, s."""
    interval: float
    """Time over which the flow was measured, s; 0 if this picture gave none."""
    precision: Floats
    """(d, d) J = Mᵀ (Λ_p + Λ_v)⁻¹ M, for flow in spans a second."""
    information: Floats
    """(d,) h = Mᵀ (Λ_p + Λ_v)⁻¹ μ_v."""
    pose: Floats
    """(k,) projection of the region's configuration."""
    box: Floats
    """(4,) left, top, right and bottom of the region, as fractions of the picture."""
    operator_lost: bool
    """The operator was followed and is now gone, so the robot must stop."""
    speed: float = 0.0
    """Mean speed of what moves in the region, spans a second."""
    size: float = 1.0
    """Root mean square radius of what moves, spans. It is 1 in a fixed region."""
    cut: bool = False
    """This picture does not follow from the one before, so no gesture spans the two."""

    @classmethod
    def blank(cls, settings: VisionSettings) -> "Features":
        """Features that say nothing."""
        d, whole = settings.flow_size, np.array([0.0, 0.0, 1.0, 1.0])
        return cls(
            0.0, 0.0, np.zeros((d, d)), np.zeros(d), np.zeros(settings.pose_size), whole, False
        )
