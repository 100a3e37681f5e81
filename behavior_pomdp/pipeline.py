"""The four stages, made from a model. Nodes wrap them one each; `Pipeline` chains them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.belief import Belief, BeliefUpdater
from behavior_pomdp.decision.policy import NO_COMMAND, Decision, Policy
from behavior_pomdp.displays.spotting import Recognizer
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.model import GestureModel
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.flow.tracker import Tracker

Frames = Iterable[tuple[float, Picture]]
"""(seconds, grey or BGR picture)."""


def make_tracker(model: GestureModel, mirrored: bool = False) -> Tracker:
    """A tracker for a camera that mirrors or not, with its code compiled."""
    return Tracker(model.vision, flip=mirrored != model.mirrored).rehearsed()


def make_recognizer(model: GestureModel) -> Recognizer:
    """A recognizer with its code compiled."""
    recognizer = Recognizer(model.repertoire, model.idle, model.vision.close_up)
    pace = model.repertoire.pace
    recognizer.step(replace(Features.blank(model.vision), interval=pace.tick, speed=pace.speed))
    recognizer.reset()
    return recognizer


def make_belief_updater(model: GestureModel) -> BeliefUpdater:
    """The belief updater."""
    return BeliefUpdater(model.behaviour)


def make_policy(model: GestureModel, planned: bool = False) -> Policy:
    """The policy. With `planned`, it solves over beliefs for what waiting is worth."""
    return Policy(model.behaviour, planned=planned)


class Pipeline:
    """From picture to decision. `features` and `belief` are those of the last step."""

    features: Features
    belief: Belief

    def __init__(self, model: GestureModel, mirrored: bool = False, planned: bool = False) -> None:
        self._tracker = make_tracker(model, mirrored)
        self._recognizer = make_recognizer(model)
        self._updater = make_belief_updater(model)
        self._policy = make_policy(model, planned)

    def reset(self) -> None:
        """Forget the stream so far."""
        for stage in (self._tracker, self._recognizer, self._updater, self._policy):
            stage.reset()

    def step(self, picture: Picture, time: float, context: int = 0) -> Decision | None:
        """Take in one picture, grey or BGR, whose stamp is `time` in seconds."""
        return self.decide(self._tracker.step(picture, time), context)

    def decide(self, features: Features, context: int = 0) -> Decision | None:
        """The stages after the tracker."""
        self.features = features
        self.belief = self._updater.step(self._recognizer.step(features), context)
        return self._policy.step(self.belief)

    def gestures(self, frames: Frames, context: int = 0) -> Iterator[Decision]:
        """Each gesture in a stream, once."""
        for time, picture in frames:
            decision = self.step(picture, time, context)
            if decision is not None and not decision.continued:
                yield decision


def classify_features(
    model: GestureModel, features: Iterable[Features], context: int = 0
) -> tuple[str, float] | None:
    """Take a whole clip as one display: the best action, and the belief that it is the best.

    None means that the clip is shorter than a tick.
    """
    ticks = ticks_of(features, model.repertoire.pace)
    if ticks is None:
        return None
    behaviour = model.behaviour
    if NO_COMMAND in model.actions and not ticks.moving.any():
        return NO_COMMAND, 1.0
    logs = model.repertoire.log_likelihoods([ticks.trimmed()])[0]
    belief = np.exp(logs - logs.max()) * behaviour.display_prior(context)
    belief /= belief.sum()
    action = int(behaviour.expected_values(belief, context).argmax())
    return model.actions[action], min(
        float(belief @ (behaviour.best_actions(context) == action)), 1
    )
