"""The four stages, made from a model. Nodes wrap them one each; `Pipeline` chains them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.belief import Belief, BeliefUpdater
from behavior_pomdp.decision.policy import NO_COMMAND, Costs, Decision, Policy
from behavior_pomdp.displays.recognizer import Recognizer
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.model import GestureModel
from behavior_pomdp.vision.features import Features, Scene, Tracker
from behavior_pomdp.vision.rehearsal import rehearse
from behavior_pomdp.vision.tracker import new_tracker

Frames = Iterable[tuple[float, Picture]]
"""(seconds, grey or BGR picture)."""


def make_tracker(model: GestureModel, mirrored: bool = False) -> Tracker:
    """A tracker for a camera that mirrors or not, with its code compiled."""
    rehearse(model.vision)
    return new_tracker(model.vision, flip=mirrored != model.mirrored)


def make_recognizer(model: GestureModel) -> Recognizer:
    """A recognizer with its code compiled."""
    recognizer, pace = Recognizer(model.repertoire), model.repertoire.pace
    moving = replace(Features.blank(model.vision), interval=pace.tick, speed=pace.speed)
    moving = replace(moving, confidence=np.ones_like(moving.confidence))
    recognizer.step(Scene(0.0, (moving,)))
    recognizer.reset()
    return recognizer


def make_belief_updater(model: GestureModel) -> BeliefUpdater:
    """The belief updater."""
    return BeliefUpdater(model.repertoire, model.behaviour)


def make_policy(model: GestureModel, costs: Costs | None = None) -> Policy:
    """The policy."""
    return Policy(model.behaviour, costs)


class Decider:
    """The stages after the tracker. `belief` is that of the last step."""

    belief = Belief(0.0, (), 0)

    def __init__(self, model: GestureModel, costs: Costs | None = None) -> None:
        self._recognizer, self._updater = make_recognizer(model), make_belief_updater(model)
        self.policy = make_policy(model, costs)

    def reset(self) -> None:
        """Forget the stream so far."""
        for stage in (self._recognizer, self._updater, self.policy):
            stage.reset()

    def step(self, scene: Scene, context: int = 0) -> Decision | None:
        """Take in one picture's features."""
        self.belief = self._updater.step(self._recognizer.step(scene), context)
        decision = self.policy.step(self.belief)
        if decision:
            self._updater.acted(decision.action)
        return decision


class Pipeline:
    """From picture to decision. `scene` is that of the last step."""

    scene: Scene

    def __init__(
        self, model: GestureModel, mirrored: bool = False, costs: Costs | None = None
    ) -> None:
        self._tracker, self.decider = make_tracker(model, mirrored), Decider(model, costs)

    def reset(self) -> None:
        """Forget the stream so far."""
        self._tracker.reset()
        self.decider.reset()

    def step(self, picture: Picture, time: float, context: int = 0) -> Decision | None:
        """Take in one picture, grey or BGR, whose stamp is `time` in seconds."""
        self.scene = self._tracker.step(picture, time)
        return self.decider.step(self.scene, context)

    def gestures(self, frames: Frames, context: int = 0) -> Iterator[Decision]:
        """Each gesture in a stream, once."""
        for time, picture in frames:
            decision = self.step(picture, time, context)
            if decision is not None and not decision.continued:
                yield decision


def classify_features(
    model: GestureModel, features: Iterable[Features], context: int = 0
) -> tuple[str, float] | None:
    """Take one subject's clip as one display: the best action, and the belief that it is the best.

    None means that the clip is shorter than a tick.
    """
    ticks = ticks_of(features, model.repertoire.pace)
    if ticks is None:
        return None
    behaviour, logs = model.behaviour, model.repertoire.calibration.logs(model.scorer(ticks))
    if NO_COMMAND not in model.actions:
        logs[-1] = -np.inf  # That the clip shows no display is then no answer.
    prior = behaviour.display_prior(context)
    belief = np.exp(logs - logs.max()) * np.append(prior, prior.mean())
    belief /= belief.sum()
    values = behaviour.expected_values(belief[:-1], context)
    chances = belief[:-1] @ (behaviour.best_actions(context)[:, None] == np.arange(len(values)))
    if NO_COMMAND in model.actions:
        idle = model.actions.index(NO_COMMAND)
        values[idle] += belief[-1] * behaviour.situation_values.max()
        chances[idle] += belief[-1]
    action = int(values.argmax())
    return model.actions[action], min(float(chances[action]), 1.0)
