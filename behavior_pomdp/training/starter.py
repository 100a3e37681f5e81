"""`python -m behavior_pomdp.training.starter FILE` builds the starter model.

It learns from generated body movement alone. No recording goes into it.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from behavior_pomdp.decision.policy import NO_COMMAND, STOP
from behavior_pomdp.displays.repertoire import Calibration
from behavior_pomdp.model import GestureModel
from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.storage.models import save_model
from behavior_pomdp.training.extraction import Footage, Recording
from behavior_pomdp.training.generated.performance import perform
from behavior_pomdp.training.generated.poses import GESTURES, ORDINARY, palm_beside
from behavior_pomdp.training.learning import Options, fit, prepare
from behavior_pomdp.vision.settings import BODY, VisionSettings

ACTIONS = ("left", "right", "stop", "follow", "come")
_TAKES, _ORDINARY_TAKES = 40, 8
"""Of each gesture, and of each kind of ordinary movement."""
_RARE = 0.03


def starter_footage(takes: int = _TAKES, seed: int = 0) -> Footage:
    """Generated takes of the five gestures, and of ordinary movement."""
    vision, rng, recordings = VisionSettings(front_end=BODY), np.random.default_rng(seed), []
    shown = [(action, GESTURES.get(action, GESTURES["point"])) for action in ACTIONS] * takes
    shown += [(NO_COMMAND, movement) for movement in ORDINARY.values()] * _ORDINARY_TAKES
    for action, movement in shown:
        trials = tuple(Trial(name, name == action) for name in (*ACTIONS, NO_COMMAND))
        recordings.append(Recording(perform(movement, action == "right", vision, rng), trials))
    return Footage(tuple(recordings), vision)


def build_starter() -> GestureModel:
    """The same every time."""
    footage = starter_footage()
    model = with_still_palm(fit(footage, Options(), examples=False), footage)
    # Generated movement has no pictures, and so says nothing about flow.
    flow, *others = model.repertoire.channels
    channels = replace(flow, trust=0.0), *others
    # Nor do generated takes left out say how sure the model may be of real people.
    repertoire = replace(model.repertoire, channels=channels, calibration=Calibration())
    return replace(model, repertoire=repertoire)


def with_still_palm(model: GestureModel, footage: Footage, count: int = _TAKES) -> GestureModel:
    """Let a still palm beside the shoulder mean `stop`, or the nearest gesture would be the wave.

    It is a rare variant of its own, as a common one would hold every small wave back. It has
    `count` takes, which should be as many as the wave has, or it would be the sharper model.
    """
    rng, old, stop = np.random.default_rng(1), model.repertoire, model.display_actions.index(STOP)
    stills = [perform(palm_beside, 0, model.vision, rng) for _ in range(count)]
    trials = (Trial(STOP, True),)
    takes = (*footage.recordings, *(Recording(features, trials) for features in stills))
    examples = prepare(replace(footage, recordings=takes), Options()).examples
    new = examples.repertoire([0], [np.arange(len(footage.recordings), len(takes))])
    kept = (replace(v, share=v.share * (1 - _RARE * (v.display == stop))) for v in old.variants)
    added = (replace(v, display=stop, share=v.share * _RARE) for v in new.variants)
    repertoire = replace(old, variants=(*kept, *added), phases=old.phases + new.phases)
    return replace(model, repertoire=repertoire)


if __name__ == "__main__":
    save_model(build_starter(), Path(sys.argv[1]))
