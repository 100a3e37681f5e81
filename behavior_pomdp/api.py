"""The Python interface: the same as the `train`, `classify` and `replay` commands."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from behavior_pomdp import training
from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.behaviour import UNDECIDED
from behavior_pomdp.decision.policy import Costs, Decision, commands
from behavior_pomdp.errors import BehaviorError, InputError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import Frames, Pipeline, classify_features
from behavior_pomdp.storage.bags.reader import distinct_bags
from behavior_pomdp.storage.media.sources import read_pictures
from behavior_pomdp.storage.models import load_model, save_model
from behavior_pomdp.training import Options
from behavior_pomdp.training.extraction import measure_clip
from behavior_pomdp.vision.settings import VisionSettings

__all__ = [
    "BehaviorError",
    "Costs",
    "Decision",
    "GestureModel",
    "Options",
    "Pipeline",
    "VisionSettings",
    "classify",
    "load_model",
    "replay",
    "save_model",
    "train",
]

Location = str | os.PathLike[str]


def train(
    bags: Location | Sequence[Location],
    options: Options | None = None,
    vision: VisionSettings | None = None,
    *,
    topic: str | None = None,
    partial: bool = False,
) -> GestureModel:
    """Learn a model from one training bag or several."""
    paths = [bags] if isinstance(bags, str | os.PathLike) else bags
    distinct = distinct_bags(map(Path, paths))
    return training.train(distinct, options, vision, topic=topic, partial=partial)


def classify(
    model: GestureModel,
    clip: Location | Frames,
    mirrored: bool = False,
    context: str | None = None,
    *,
    topic: str | None = None,
    partial: bool = False,
) -> tuple[str, float]:
    """Take a clip as one display, and return the best action and its probability."""
    index = model.behaviour.context_index(context)
    if context is not None and (commands(model.behaviour, index) == UNDECIDED).all():
        raise InputError(f"the model was taught no command in the context {context!r}")
    frames = _frames(model, clip, topic, partial)
    features = measure_clip(frames, model.vision, flip=mirrored != model.mirrored)
    result = classify_features(model, features, index)
    if result is None:
        name = clip if isinstance(clip, str | os.PathLike) else "the clip"
        if not features and not model.vision.grey:
            raise InputError(f"nobody is seen in {name}: the face and shoulders must be in view")
        raise InputError(f"{name} is too short to show movement: it needs 0.2 s of video or more")
    return result


def replay(
    model: GestureModel,
    source: Location | Frames,
    mirrored: bool = False,
    context: str | None = None,
    *,
    topic: str | None = None,
    partial: bool = False,
) -> Iterator[Decision]:
    """Each gesture that the live pipeline recognises in a video, a bag or (time, picture) pairs."""
    index = model.behaviour.context_index(context)
    return Pipeline(model, mirrored).gestures(_frames(model, source, topic, partial), index)


def _frames(
    model: GestureModel, source: Location | Frames, topic: str | None, partial: bool
) -> Frames:
    if isinstance(source, str | os.PathLike):
        return read_pictures(Path(source), topic, grey=model.vision.grey, partial=partial)
    return map(_checked, source)


def _checked(frame: Any) -> tuple[float, Picture]:
    match frame:
        case (time, np.ndarray() as picture):
            return time, picture
    raise InputError("each frame must be a pair of seconds and a NumPy picture")
