"""A trained gesture model: how to look, how the displays look, and what they mean."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Integers, Picture
from behavior_pomdp.decision.behaviour import UNDECIDED, Behaviour
from behavior_pomdp.decision.policy import NO_COMMAND, commands
from behavior_pomdp.displays.clips import ClipScorer
from behavior_pomdp.displays.repertoire import Repertoire
from behavior_pomdp.vision.settings import VisionSettings


@dataclass(frozen=True)
class TakeNote:
    """What became of one training take."""

    name: str
    bag: str
    """The bag's name, without its folder."""
    display: int
    said: str | None
    """The action that the feedback called right, if any."""
    suspect: bool
    """The feedback contradicts what the take looks like."""


@dataclass(frozen=True, eq=False)
class GestureModel:
    """Everything that driving needs, and what a report on the training needs."""

    vision: VisionSettings
    mirrored: bool
    """Whether its training pictures were mirrored."""
    repertoire: Repertoire
    behaviour: Behaviour
    takes: tuple[TakeNote, ...]
    examples: Picture
    """(n, frames, height, width) small grey frames of a typical take; frames may be 0.

    They are those of the first n variants. The others are mirror images of these.
    """
    camera_mirrored: bool = False
    """Whether the camera that `teach` used mirrors. Driving takes it to be the same camera."""

    @property
    def actions(self) -> tuple[str, ...]:
        """The task's actions."""
        return self.behaviour.task.actions

    @property
    def display_count(self) -> int:
        """All displays, those that belong to the background included."""
        return self.behaviour.display_count

    @cached_property
    def idle(self) -> Flags:
        """(displays,) those that ask for nothing in any context, and so join the background."""
        _, contexts = np.unique(self.behaviour.situations, return_index=True)
        idle = np.ones(self.display_count, bool)
        for context in contexts:
            idle &= commands(self.behaviour, int(context)) == UNDECIDED
            if not idle.any():
                break
        return idle

    @cached_property
    def display_actions(self) -> tuple[str, ...]:
        """What each display asks for in the first context."""
        chosen = commands(self.behaviour)
        return tuple(NO_COMMAND if a == UNDECIDED else self.actions[a] for a in chosen)

    @property
    def learned_owners(self) -> Integers:
        """The display of each variant that was learned from takes, and is no mirror image."""
        return self.repertoire.owners[: len(self.examples)]

    def named(self, probabilities: Floats) -> list[tuple[str, float]]:
        """A belief's (displays + 1,) probabilities, summed by action, with no command last."""
        names = (*self.display_actions, NO_COMMAND)
        totals = dict.fromkeys(sorted(set(names), key=lambda a: (a == NO_COMMAND, a)), 0.0)
        for name, chance in zip(names, probabilities, strict=False):
            totals[name] += float(chance)
        return list(totals.items())

    @cached_property
    def scorer(self) -> ClipScorer:
        """Scores whole clips."""
        return ClipScorer(self.repertoire)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal models, so that nodes can tell that they hold the same one."""
        digest = hashlib.sha256(repr((self.vision, self.mirrored, self.actions)).encode())
        digest.update(self.behaviour.situation_values.tobytes())
        for variant in self.repertoire.variants:
            digest.update(variant.model.flow.means.tobytes())
        return digest.hexdigest()[:16]
