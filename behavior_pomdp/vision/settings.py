"""The settings that shape features, and the layout of the features that follows from them."""

from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.errors import InputError
from behavior_pomdp.vision.zernike import mirror_signs

MOST_ORDER = 6
AUTO, BODY, FLOW = "auto", "body", "flow"
ORIENTATIONS = 4
"""Directions of edges that the flow front end tells apart."""


@dataclass(frozen=True)
class BodySettings:
    """The body front end's constants. Lengths are in shoulder widths, and times in seconds."""

    period: float = 0.1
    """Between measurements of flow."""
    crop_side: float = 5.5
    crop_pixels: int = 128
    travelling_period: float = 0.2
    moving_period: float = 0.5
    standing_period: float = 2.5
    """Between calls of the landmark network: as a hand travels, as anything moves, and else."""
    reach: float = 0.35
    """A hand travels if flow has carried it this far, or the last call corrected it by as much."""
    onset_time: float = 1.5
    """So it does for this long after a person who stood still has begun to move."""
    stirring: float = 0.001
    """Share of the crop that must change for a person to count as moving."""
    shoulder_width: float = 0.33
    """Metres, on the scale of the network's world coordinates."""
    velocity_time: float = 0.15
    agitation_time: float = 0.4
    """Time constants of a keypoint's velocity, and of its mean absolute value."""
    hand_height: float = 1.1
    """The hand network looks at a hand that is less than this far under the shoulders."""
    hand_side: float = 1.05
    """Of its crop."""
    widest_turn: float = 50.0
    """Degrees by which the shoulders of somebody who faces the camera may be turned."""

    def __post_init__(self) -> None:
        if not all(0 < value < 1000 for value in astuple(self)) or self.crop_pixels % 32:
            raise InputError(f"these are not valid settings of the body front end: {self}")


class Block(NamedTuple):
    """Features that are known or unknown together, and have one Gaussian in each state."""

    kind: str
    """Blocks of one kind have the same prior and the same trust."""
    size: int
    dynamic: bool = False
    """Whether the dynamics chain emits it, or else the configuration chain."""


class Mirror(NamedTuple):
    """The features of a mirror image: `flow_signs · z`, `signs · values[order]`, `[blocks]`."""

    flow_signs: Floats
    signs: Floats
    order: Integers
    blocks: Integers


ARM_BLOCKS = (
    Block("elbow", 3),
    Block("wrist", 6),
    Block("hand", 14),
    Block("velocity", 6, True),
    Block("flutter", 1, True),
)
"""The body front end has these for the person's left arm, and then for their right."""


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
    """Highest Zernike order of the flow front end's configuration."""
    close_up: bool = False
    """The gestures are those of a hand held close, which may come and go as it likes."""
    front_end: str = AUTO
    """`body` or `flow`. With `auto`, training takes `body` if the takes show a person."""
    edge_order: int | None = None
    """Highest Zernike order of the edges in the flow front end's region; None leaves them out."""
    body: BodySettings = field(default_factory=BodySettings)

    def __post_init__(self) -> None:
        if self.region not in ("track", "whole", "fixed"):
            raise InputError(f"the region must be track, whole or fixed, not {self.region!r}")
        if self.front_end not in (AUTO, BODY, FLOW):
            raise InputError(f"the front end must be auto, body or flow, not {self.front_end!r}")
        if self.front_end == BODY and self.region != "track":
            raise InputError(f"the region {self.region} needs the flow front end")
        left, top, right, bottom = self.box
        if not (0 <= left <= right - 0.05 <= 0.95 and 0 <= top <= bottom - 0.05 <= 0.95):
            raise InputError(
                "the box must be left, top, right and bottom as fractions from 0 to 1, "
                f"at least 0.05 wide and high, not {self.box}"
            )
        for order in (self.flow_order, self.pose_order, self.edge_order or 0):
            if not isinstance(order, int) or not 0 <= order <= MOST_ORDER:
                raise InputError(f"a Zernike order must be from 0 to {MOST_ORDER}, not {order}")

    @property
    def grey(self) -> bool:
        """Whether the front end has no use for colour."""
        return self.front_end == FLOW

    @property
    def flow_size(self) -> int:
        """d: the horizontal flow's coefficients, then the vertical flow's."""
        return (self.flow_order + 1) * (self.flow_order + 2)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The parts of `Features.values`, in order."""
        if self.front_end == BODY:
            return 2 * ARM_BLOCKS
        shape = Block("shape", len(mirror_signs(self.pose_order)))
        if self.edge_order is None:
            return (shape,)
        return shape, Block("edges", ORIENTATIONS * len(mirror_signs(self.edge_order)))

    @cached_property
    def mirror(self) -> Mirror:
        """How features change when left and right change places."""
        flow = np.kron([-1, 1], mirror_signs(self.flow_order))
        order = np.arange(sum(block.size for block in self.blocks))
        blocks = np.arange(len(self.blocks))
        if self.front_end == BODY:
            # Each arm is measured outwards from the body, so the two simply change places.
            swapped = np.roll(order, len(order) // 2), np.roll(blocks, len(ARM_BLOCKS))
            return Mirror(flow, np.ones(len(order)), *swapped)
        signs = [mirror_signs(self.pose_order)]
        if self.edge_order is not None:
            signs += ORIENTATIONS * [mirror_signs(self.edge_order)]
            edges = order[len(signs[0]) :].reshape(ORIENTATIONS, -1)
            edges[:] = edges[-np.arange(ORIENTATIONS)]
        return Mirror(flow, np.concatenate(signs), order, blocks)
