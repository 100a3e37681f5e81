"""`behavior-pomdp sim`: teach and drive a robot in Gazebo."""

import argparse
import math
import signal
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from behavior_pomdp.cli.console import progress, say
from behavior_pomdp.errors import BehaviorError, InputError, OutputError

if TYPE_CHECKING:
    from numpy.random import Generator

    from behavior_pomdp.nodes.sim_director import Director
    from behavior_pomdp.sim.gazebo.session import Simulation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--camera",
        choices=("robot", "fixed"),
        default="robot",
        help="the simulated camera that watches the figure (default: robot)",
    )
    who.add_argument(
        "--source", help="drive from your own camera (0, /dev/video0) or video; needs --model"
    )
    parser.add_argument("--model", type=Path, help="drive with this model; do not record and train")
    parser.add_argument(
        "--config",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="parameters of the nodes, as for `run`",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        help="a new folder for the bag, model, video and logs (default: out/sim-DATE-TIME)",
    )
    parser.add_argument(
        "--video", action="store_true", help="write a video even if a window could open"
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the figure's variations")


def run(arguments: argparse.Namespace) -> int:
    """Record, train and drive. Fail if the figure cannot bring the robot round the course."""
    import numpy as np

    from behavior_pomdp.sim.gazebo.film import filming
    from behavior_pomdp.sim.gazebo.installation import has_display, window_command
    from behavior_pomdp.sim.gazebo.session import camera_topic, simulation

    _check(arguments)
    folder = arguments.output or Path(time.strftime("out/sim-%Y%m%d-%H%M%S"))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{folder} is already there: give -o a new folder")
    random = np.random.default_rng(arguments.seed)
    video = folder / "drive.mp4" if arguments.video or not has_display() else None
    camera = "" if arguments.source else arguments.camera
    options = [f"--source={arguments.source}"] if arguments.source else []

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with simulation(folder) as sim, ExitStack() as running:
        say(f"Gazebo is running, apart from any real robot. Its files go to {folder}.")
        if not video:
            sim.start("window", window_command(), lasts=False)
        model = arguments.model or _teach(sim, folder, camera, random)
        sim.settle_pace([name for name in (camera, video and "overview") if name])
        say(f"Driving at {sim.pace:.0%} of real time" + (f", into {video}." if video else "."))
        if video:
            running.enter_context(filming(sim.director, video, camera_topic("overview")))
        running.enter_context(sim.driving(model, camera, options, arguments.config))
        if arguments.source:
            _follow(sim.director, until_silence=Path(arguments.source).is_file())
        else:
            _drive_course(sim.director, random)
    return 0


def _check(arguments: argparse.Namespace) -> None:
    """Find what is wrong with the arguments before minutes are spent on recording."""
    from behavior_pomdp.nodes.support.parameters import Parameters
    from behavior_pomdp.storage.models import load_model

    if arguments.source and not arguments.model:
        raise InputError("--source needs --model: make one with `behavior-pomdp teach -o MODEL`")
    if arguments.seed < 0:
        raise InputError(f"the seed must not be negative, as {arguments.seed} is")
    if arguments.model:
        load_model(arguments.model)
    Parameters([word for path in arguments.config for word in ("--params-file", str(path))])


def _teach(sim: "Simulation", folder: Path, camera: str, random: "Generator") -> Path:
    say("The figure shows five gestures, and fidgets.")
    path = sim.teach(folder, camera, random, lambda takes: progress(takes, "recording"))
    say(f"Trained {path}.")
    return path


def _drive_course(director: "Director", random: "Generator") -> None:
    from behavior_pomdp.sim.gazebo.course import MARKS
    from behavior_pomdp.sim.gazebo.scenes import MOST_GESTURES, drive_course

    reached = 0
    director.wait(1.0)
    for event in drive_course(director, random):
        if isinstance(event, complex):
            reached += 1
            say(f"{director.now:6.1f} s  reached mark {reached} of {len(MARKS)}")
        else:
            say(str(event))
    if reached < len(MARKS):
        raise BehaviorError(f"{MOST_GESTURES} gestures did not bring the robot round the course")
    say("The robot completed the course.")


def _follow(director: "Director", until_silence: bool) -> None:
    """Report the user's gestures until Ctrl-C, or until their video has ended."""
    from behavior_pomdp.driving import stops

    def ended() -> bool:
        return until_silence and director.status.reason == stops.NO_PICTURES

    say("Your gestures drive the robot. Ctrl-C ends this.")
    with suppress(KeyboardInterrupt):
        while director.wait_really(math.inf, lambda: director.gestures or ended()) and not ended():
            gesture = director.gestures.pop(0)
            say(f"{director.now:6.1f} s  {gesture.action}  {gesture.refusal}".rstrip())
    place, heading = director.robot.place, math.degrees(director.robot.heading)
    say(f"The robot is {place.real:.2f} m ahead, {place.imag:.2f} m left, turned {heading:.0f}°.")
