"""A replay as a video, with the region, the flow, the belief and the command drawn in."""

from collections.abc import Iterator
from dataclasses import replace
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
    measured, command, deciding = None, None, None
    with writing_video(output) as video:
        for time, picture in frames:
            decision = pipeline.step(picture, time, context)
            if decision is not None and not decision.continued:
                yield decision
            features, belief = pipeline.features, pipeline.belief
            if decision is not None:
                command, deciding = decision, belief
            elif deciding is not None and 0 <= time - deciding.time < _HELD:
                belief = deciding
            # Flow is not measured on every picture, and the arrows would flicker.
            if measured is None or features.interval or features.cut:
                measured = features
            state = "operator lost" if features.operator_lost else "waiting"
            if command and 0 <= time - command.time < _SHOWN and not features.operator_lost:
                state = f"command: {command.action} ({command.probability:.0%})"
            shown = replace(measured, operator_lost=features.operator_lost)
            labels, caption = model.display_actions, f"{time:.1f} s   {state}"
            video.add(time, annotate(picture, shown, belief, labels, caption, flip))
