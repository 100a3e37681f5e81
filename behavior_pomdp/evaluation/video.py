"""A replay as a video, with the operator, the belief and the command, or why there is none."""

from collections.abc import Iterator
from pathlib import Path

from behavior_pomdp.decision.policy import Decision
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import Frames, Pipeline
from behavior_pomdp.storage.media.video_writer import writing_video
from behavior_pomdp.vision.overlay import annotate

_SHOWN = 2.0
"""s for which a command stays in the caption."""
_HELD = 0.5
"""s for which the belief that decided stays in view. It may itself last for only one picture."""


def replay_to_video(
    model: GestureModel, frames: Frames, output: Path, mirrored: bool = False, context: int = 0
) -> Iterator[Decision]:
    """Yield what `Pipeline.gestures` does. `output` is replaced once the frames have run out."""
    pipeline, flip = Pipeline(model, mirrored), mirrored != model.mirrored
    policy, command, deciding = pipeline.decider.policy, None, None
    with writing_video(output) as video:
        for time, picture in frames:
            decision = pipeline.step(picture, time, context)
            if decision is not None and not decision.continued:
                yield decision
            belief, state = pipeline.decider.belief, "waiting"
            if decision is not None:
                command, deciding = decision, belief
            elif deciding is not None and 0 <= time - deciding.time < _HELD:
                belief = deciding
            if policy.operator.lost:
                state = "operator lost"
            elif policy.hesitation:
                state = f"held back: {policy.hesitation}"
            elif command and 0 <= time - command.time < _SHOWN:
                state = f"command: {command.action} ({command.probability:.0%})"
            shown = pipeline.scene, model.named(belief.probabilities), f"{time:.1f} s   {state}"
            video.add(time, annotate(picture, *shown, flip, policy.operator.identity))
