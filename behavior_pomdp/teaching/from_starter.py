"""Learning somebody's own gestures beside the starter model's."""

from dataclasses import replace

from behavior_pomdp.model import GestureModel
from behavior_pomdp.storage.bags.takes import Trial, right_trial
from behavior_pomdp.training import Options, fit
from behavior_pomdp.training.extraction import Footage, Recording
from behavior_pomdp.training.starter import ACTIONS, starter_footage, with_still_palm

_TAKES = 24
"""Generated takes of each gesture. Fewer cover too few ways to wave, and more would drown the few
that a person records."""
_MIRRORED = {"left": "right", "right": "left"}


def learn_beside_starter(own: Footage) -> GestureModel:
    """A model of the body front end with the starter's actions, and those in `own`."""
    tried = (trial.action for recording in own.recordings for trial in recording.trials)
    actions = sorted({*ACTIONS, *tried})

    def tried_with_all(recording: Recording, swap: bool) -> Recording:
        if (right := right_trial(recording.trials)) is None:
            return recording
        meant = _MIRRORED.get(right.action, right.action) if swap else right.action
        return replace(recording, trials=tuple(Trial(name, name == meant) for name in actions))

    recordings = [tried_with_all(each, False) for each in own.recordings]
    recordings += [
        tried_with_all(each, own.mirrored) for each in starter_footage(_TAKES).recordings
    ]
    # Generated movement has no pictures, and so no flow.
    footage = replace(own, recordings=tuple(recordings))
    return with_still_palm(fit(footage, Options(flow_trust=0.0), examples=False), footage, _TAKES)
