"""The first stage: the front end that the settings name."""

from behavior_pomdp.vision.body.tracker import BodyTracker
from behavior_pomdp.vision.features import Tracker
from behavior_pomdp.vision.flow.tracker import FlowTracker
from behavior_pomdp.vision.settings import BODY, VisionSettings


def new_tracker(settings: VisionSettings, flip: bool = False) -> Tracker:
    """`flip` swaps left and right first."""
    return (BodyTracker if settings.front_end == BODY else FlowTracker)(settings, flip)
