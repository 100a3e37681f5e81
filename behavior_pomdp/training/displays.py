"""From takes to the first displays, and from learned variants to a repertoire."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.clips import ClipScorer
from behavior_pomdp.displays.mirroring import handedness
from behavior_pomdp.displays.phases import Phases
from behavior_pomdp.displays.repertoire import Calibration, Repertoire, Variant
from behavior_pomdp.displays.seeding import seeded_model, shared_parts, signatures
from behavior_pomdp.displays.ticks import Pace, Ticks
from behavior_pomdp.displays.widening import widened
from behavior_pomdp.training.calibration import calibrate, corrected, left_out_scores
from behavior_pomdp.training.ordinary import ordinary_postures
from behavior_pomdp.vision.settings import BODY, VisionSettings


class Examples:
    """The takes, trimmed and turned to one side, with what a pilot model makes of them.

    `said` is the action that each take's feedback called right, if any.
    """

    def __init__(
        self,
        clips: Sequence[Ticks],
        said: Sequence[str | None],
        vision: VisionSettings,
        pace: Pace,
        trust: tuple[float, float],
        seed: int,
    ) -> None:
        self._clips, self._vision, self._pace, self._seed = clips, vision, pace, seed
        takes = [clip.trimmed() for clip in clips]
        images = [take.mirrored(vision.mirror) for take in takes]
        ticks = Ticks.joined(takes + images)
        channels, self.priors = shared_parts(ticks, vision.front_end, vision.blocks, trust)
        both = Sequences.of(takes + images, channels)
        straight, mirrored = np.split(signatures(both, np.random.default_rng(seed)), 2)

        def turned(said: Sequence[str | None]) -> None:
            self.believed = list(said)
            """Each take's action: what was said, unless the take is surely misfiled."""
            self._sides = handedness(straight, mirrored, said, vision.front_end == BODY)
            flipped = self._sides.flipped
            self.takes = both.chosen(np.arange(len(takes)) + len(takes) * flipped)
            self.signatures = np.where(flipped[:, None], mirrored, straight)

        turned(said)
        self.calibration = Calibration()
        self._names = sorted({name for name in said if name})
        if len(self._names) > 1:
            labels = np.array([self._names.index(name) if name else -1 for name in said])
            idle = self._names.index(NO_COMMAND) if NO_COMMAND in self._names else None
            scores = left_out_scores(labels, idle, self._pilot_scores)
            believed = corrected(scores, labels, idle)
            self.calibration = calibrate(scores, believed, idle)
            if (believed != labels).any():
                turned([self._names[n] if n >= 0 else None for n in believed])

    def repertoire(self, displays: Sequence[int], members: Sequence[Integers]) -> Repertoire:
        """A variant of each of these displays, from its member takes; then their mirror images.

        They are fitted afresh, by a few steps of EM. The many steps of structure learning fit the
        states to the people in the takes, and do worse on anybody else.
        """
        rng = np.random.default_rng(self._seed)
        variants = [
            Variant(display, len(own), seeded_model(self.takes.chosen(own), self.priors, rng))
            for display, own in zip(displays, members, strict=True)
        ]
        pairs = zip(variants, members, strict=True)
        phases = [Phases.of(variant.model, self.takes.chosen(own)) for variant, own in pairs]
        wide = [replace(v, model=widened(v.model, self._vision.blocks)) for v in variants]
        actions = [Counter(self.believed[n] for n in own).most_common(1)[0][0] for own in members]
        for variant, own, action in list(zip(wide, phases, actions, strict=True)):
            meaning = self._sides.meanings.get(action or "")
            hosts = {v.display for v, a in zip(variants, actions, strict=True) if a == meaning}
            # An action with several displays means different things in some context.
            if meaning and (meaning == action or len(hosts) == 1):
                display = variant.display if meaning == action else hosts.pop()
                wide.append(
                    Variant(display, variant.share, variant.model.mirrored(self._vision.mirror))
                )
                phases.append(own)
        totals = np.bincount([v.display for v in wide], [v.share for v in wide])
        shared = tuple(replace(v, share=float(v.share / totals[v.display])) for v in wide)
        commands = [own for own, a in zip(members, actions, strict=True) if a != NO_COMMAND]
        gestures = [self.takes.chosen(own) for own in commands]
        postures = (
            ordinary_postures(self._vision, self.priors, gestures) if not self._vision.grey else ()
        )
        return Repertoire(
            self._pace, self.takes.channels, shared, tuple(phases), self.calibration, postures
        )

    def _pilot_scores(self, taught: Integers, tested: Integers) -> Floats:
        """(tested, actions + 1) under one display an action, learned from the `taught` takes."""
        said = np.array(self.believed)[taught]
        members = [taught[said == name] for name in self._names]
        scorer = ClipScorer(self.repertoire(range(len(members)), members))
        return np.array([scorer(self._clips[n]) for n in tested])
