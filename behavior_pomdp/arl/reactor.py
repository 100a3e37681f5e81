"""Interaction: play one person, and remember one's own moves as if they had been seen."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from behavior_pomdp.arl.channels import PEOPLE, partner_of
from behavior_pomdp.arl.feedback import Relabeller
from behavior_pomdp.arl.memory import LONGEST_WINDOW
from behavior_pomdp.arl.mixture import Reaction
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.online import OnlineLearner
from behavior_pomdp.arl.target import LAGS, Cues
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import InputError

_SECONDS_TO_REST = 0.5
_SAMPLE_SPREAD = 0.3
"""Of an expert's noise. Much of that is the tracker's, and an avatar that drew it would shake."""


@dataclass(frozen=True)
class Answer:
    """One step's result, in the recordings' units."""

    avatar: Floats
    """The played person's channels now."""
    expected: Floats | None = None
    """In perceptual feedback, the partner's channels one step on, with any swap repaired."""
    expected_change: Floats | None = None
    """How far that is from where they are now."""


class Reactor:
    """Call `step` once every `model.interval` seconds."""

    def __init__(
        self,
        model: ReactionModel,
        plays: str = "b",
        reaction: Reaction = "mean",
        feedback: bool = False,
        learn: bool = False,
        seed: int = 0,
    ) -> None:
        if plays not in PEOPLE:
            raise InputError(f"the avatar plays a or b, not {plays!r}")
        if reaction not in get_args(Reaction):
            choices = ", ".join(get_args(Reaction))
            raise InputError(f"the reaction is one of {choices}, not {reaction!r}")
        if len(model.players) < len(PEOPLE):
            raise InputError("the model knows one person only: train on a_… and b_… channels")
        self.model, self.plays, self.partner = model, plays, partner_of(plays)
        if feedback and self.partner not in model.movements:
            raise InputError("perceptual feedback needs channels for a left and a right hand")
        self._own, self._other = model.channels.of(plays), model.channels.of(self.partner)
        self._reaction, self._rng = reaction, np.random.default_rng(seed)
        self._relabeller = Relabeller(model, self.partner) if feedback else None
        self._learners = {
            person: OnlineLearner(model, person, person == plays) for person in PEOPLE if learn
        }
        self._window = np.tile(model.rest, (1, LONGEST_WINDOW, 1))
        self._start, self._age = model.rest, -1.0
        self._present: list[str] = []

    def step(self, seen: Floats | None, shown: Floats | None = None) -> Answer:
        """Take in the partner's channels, or None if they are away, and move on by one step.

        `shown` are the channels of a second person, who takes the avatar's part while they stay.
        """
        channels, window = self.model.channels, self._window[0]
        frame = window[0].copy()
        before, self._present = self._present, []
        for person, values in ((self.partner, seen), (self.plays, shown)):
            if values is not None and np.isfinite(values).all():
                self._present.append(person)
                own = channels.of(person)
                frame[own] = (values - channels.centre[own]) / channels.scale[own]
                if person not in before:  # Whoever arrives has not leapt here.
                    window[:, own] = frame[own]
        if self.partner not in self._present:
            frame += (self.model.rest - frame) * -np.expm1(-self.model.interval / _SECONDS_TO_REST)
            self._remember(frame)
            self._age = -1.0
            return Answer(channels.restore(frame)[self._own])
        if self._relabeller:
            self._relabeller.repair(frame, window)
        if self._age < 0:
            self._start = frame.copy()
        else:
            recent = np.vstack([frame, window[np.minimum(LAGS[1:] - 1, int(self._age))]])
            cues = Cues(self._start[None], recent[None], np.array([self._age + 1]))
            if self.plays not in self._present:
                frame[self._own] = self._move(frame[self._own], cues)
            for person in self._present:
                if person in self._learners:
                    self.model = self._learners[person].add(self.model, window, cues)
        self._remember(frame)
        self._age += 1
        now = channels.restore(frame)
        if not self._relabeller:
            return Answer(now[self._own])
        change = self._change(self.partner, "mean") * channels.scale[self._other]
        return Answer(now[self._own], now[self._other] + change, change)

    def _move(self, pose: Floats, cues: Cues) -> Floats:
        step, target = self._change(self.plays, self._reaction), self.model.targets.get(self.plays)
        pose = target.steer(pose[None], step[None], cues)[0] if target else pose + step
        return np.clip(pose, *self.model.bounds[:, self._own])

    def _remember(self, frame: Floats) -> None:
        self._window[0, 1:] = self._window[0, :-1]
        self._window[0, 0] = frame

    def _change(self, person: str, reaction: Reaction) -> Floats:
        player = self.model.players[person]
        x, carried = player.inputs(self._window, np.array([self._age]))
        if reaction == "sample":
            member = player.committee[self._rng.integers(len(player.committee))]
            y = member.sample(x, self._rng, _SAMPLE_SPREAD)
        elif reaction == "likeliest":
            y = np.mean([member.likeliest(x) for member in player.committee], axis=0)
        else:
            y = player.mean(x)
        return (carried + y)[0]
