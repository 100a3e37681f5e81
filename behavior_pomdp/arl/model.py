"""Everything that action-reaction learning keeps of two people."""

from collections.abc import Mapping
from dataclasses import dataclass

from behavior_pomdp.arl.channels import Channels
from behavior_pomdp.arl.predictor import Predictor
from behavior_pomdp.arl.target import Target
from behavior_pomdp.arrays import Floats
from behavior_pomdp.gaussians import GaussianMixture


@dataclass(frozen=True)
class ReactionModel:
    """Arrays are (c,) or (2, c), in the channels' standard units."""

    channels: Channels
    interval: float
    """One step, s."""
    forecasters: tuple[Predictor, ...]
    """For both people, by rising lead. They see only what really happened."""
    players: Mapping[str, Predictor]
    """The next step of one person, trained to be fed its own output."""
    movements: Mapping[str, GaussianMixture]
    """p(x) of each person whose channels can be misnamed; see `feedback`."""
    rest: Floats
    """The pose that is held longest."""
    bounds: Floats
    """The least and the greatest value in training."""
    targets: Mapping[str, Target]
    """What each player is pulled towards. Models from release 0.1 have none."""
