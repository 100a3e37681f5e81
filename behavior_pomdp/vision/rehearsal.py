"""Taking a front end down each of its paths, so that no real picture waits for the compiler."""

import cv2
import numpy as np

from behavior_pomdp.vision.body.crop_flow import CropFlow
from behavior_pomdp.vision.body.skeleton import Skeleton
from behavior_pomdp.vision.flow.tracker import FlowTracker
from behavior_pomdp.vision.settings import BODY, VisionSettings


def rehearse(settings: VisionSettings) -> None:
    """A square moves before a textured wall; the camera stands, and then pans. One is large."""
    tiles = np.random.default_rng(0).integers(0, 200, (15, 24), np.uint8)
    wall = np.asarray(cv2.resize(tiles, (192, 120), interpolation=cv2.INTER_CUBIC), np.uint8)
    if settings.front_end == BODY:
        flow = CropFlow(settings)
        skeleton = Skeleton(np.full(11, 60 + 60j), np.ones(11), np.zeros(11), span=9.0, turn=0.0)
        flow.anchor(wall, skeleton)
        flow.measure(wall, skeleton, 0.1)
        return
    tracker = FlowTracker(settings)
    for step, pan in enumerate((0, 0, 0, 2, 4)):
        picture = wall[:, pan : pan + 160].copy()
        picture[50:70, 60 + 2 * step : 80 + 2 * step] = 255
        tracker.step(picture if step else np.kron(picture, np.ones((4, 4), np.uint8)), 0.1 * step)
