"""`behavior-pomdp doctor`: why the robot does not move, and what a frame costs here."""

import argparse
import time
from dataclasses import asdict
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, report, say
from behavior_pomdp.cli.run import add_ros_arguments, ros_arguments
from behavior_pomdp.driving.diagnosis import Finding, diagnose
from behavior_pomdp.errors import InputError

_SIZE, _RATE = (640, 480), 30.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="time this model (default: the running one)")
    parser.add_argument(
        "--seconds", type=float, default=3.0, help="how long to await what is missing (default: 3)"
    )
    add_json_option(parser)
    add_ros_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.nodes.support.host import ros_running

    if not 0.5 <= arguments.seconds <= 600:
        raise InputError(f"--seconds must be from 0.5 to 600, not {arguments.seconds:g}")
    # A wrong model is refused before the wait.
    cost = _frame_cost(arguments.model) if arguments.model else None
    with ros_running(["--ros-args", *ros_arguments(arguments)]):
        from behavior_pomdp.nodes.survey import survey_system

        say("Listening for a few seconds.")
        survey = survey_system(arguments.seconds)
    running = Path(survey.model_path)
    findings = [*diagnose(survey), cost or _frame_cost(running if running.is_file() else None)]
    for finding in findings:
        text = f"{'FAULT' if finding.remedy else 'ok':6}{finding.check}: {finding.found}"
        if finding.remedy:
            text += f"\n      remedy: {finding.remedy}"
        report({**asdict(finding), "ok": not finding.remedy}, text, arguments.json)
    return int(any(finding.remedy for finding in findings))


def _frame_cost(model: Path | None) -> Finding:
    """The CPU time of a generated picture, through every stage or, with no model, the tracker."""
    from behavior_pomdp.pipeline import Pipeline
    from behavior_pomdp.sim.operator import GeneratedOperator
    from behavior_pomdp.storage.models import load_model
    from behavior_pomdp.vision.flow.tracker import FlowTracker
    from behavior_pomdp.vision.settings import VisionSettings

    stages = Pipeline(load_model(model)) if model else FlowTracker(VisionSettings())
    frames = list(GeneratedOperator(size=_SIZE, fps=_RATE).take("left"))
    for _ in range(2):  # The first pass compiles.
        stages.reset()
        started = time.process_time()
        for moment, picture in frames:
            stages.step(picture, moment)
    cost = (time.process_time() - started) / len(frames)
    work = "picture to decision" if model else "the flow front end alone"
    return Finding(
        "cost",
        f"{1000 * cost:.2f} ms of CPU for a generated {_SIZE[0]}x{_SIZE[1]} frame, {work}: "
        f"{cost * _RATE:.1%} of a core at {_RATE:g} Hz",
        "lower the camera's frame rate or size" if cost * _RATE > 0.8 else "",
    )
