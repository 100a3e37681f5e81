"""What the tracker makes of one picture, and the settings that shape it."""

from dataclasses import dataclass

from behavior_pomdp.arrays import Floats


@dataclass(frozen=True)
class VisionSettings:
    """Everything that shapes features. A model stores these, so driving matches training."""

    region: str = "track"
    """`track` follows the operator, `whole` is the whole picture, and `fixed` is `box`."""
    box: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    """Left, top, right and bottom of the fixed region, as fractions of the picture."""
    flow_order: int = 3
    """Highest Zernike order of each flow component."""
    pose_order: int = 4
    """Highest Zernike order of the configuration."""


@dataclass(frozen=True)
class Features:
    """One picture, reduced to the statistics that every display's likelihood needs."""

    time: float
    """Stamp of the picture, s."""
    interval: float
    """Time since the picture before, s; 0 if no flow could be measured, as after a cut."""
    precision: Floats
    """(d, d) J = Mᵀ (Λ_p + Λ_v)⁻¹ M, for flow in region half-widths a second."""
    information: Floats
    """(d,) h = Mᵀ (Λ_p + Λ_v)⁻¹ μ_v."""
    pose: Floats
    """(k,) projection of the region's configuration."""
    box: Floats
    """(4,) left, top, right and bottom of the region, as fractions of the picture."""
    operator_lost: bool
    """The operator was followed and is now gone, so the robot must stop."""
