"""`behavior-pomdp sim`: a robot in Gazebo follows a figure who gestures."""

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
    who.add_argument("--source", help="drive from your own camera (0, /dev/video0) or video")
    model = parser.add_mutually_exclusive_group()
    model.add_argument(
        "--model", type=Path, default=Path("starter"), help="to drive with (default: starter)"
    )
    model.add_argument(
        "--teach", action="store_true", help="record the figure's gestures, and train on them"
    )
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
    """Drive. Fail if the robot does not do as the figure asks."""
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
        model = _teach(sim, folder, camera, random) if arguments.teach else arguments.model
        sim.settle_pace([name for name in (camera, video and "overview") if name])
        say(f"Driving at {sim.pace:.0%} of real time" + (f", into {video}." if video else "."))
        if video:
            running.enter_context(filming(sim.director, video, camera_topic("overview")))
        running.enter_context(sim.driving(model, camera, options, arguments.config))
        if arguments.source:
            _report(sim.director, until_silence=Path(arguments.source).is_file())
        elif camera == "fixed":
            _turn(sim.director, random)
        else:
            _drive_course(sim.director, random)
    return 0


def _check(arguments: argparse.Namespace) -> None:
    """Find what is wrong with the arguments before minutes are spent on recording."""
    from behavior_pomdp.nodes.support.parameters import Parameters
    from behavior_pomdp.storage.models import load_model

    if arguments.source and arguments.teach:
        raise InputError("--teach records the figure: for yourself, use `behavior-pomdp teach`")
    if arguments.seed < 0:
        raise InputError(f"the seed must not be negative, as {arguments.seed} is")
    needed = {"left", "right"} if arguments.camera == "fixed" else {"follow", "stop"}
    if (lacking := needed - {*load_model(arguments.model).actions}) and not arguments.source:
        raise InputError(
            f"the figure shows {' and '.join(sorted(lacking))}, which {arguments.model} lacks: "
            "leave out --model, or gesture yourself with --source"
        )
    Parameters([word for path in arguments.config for word in ("--params-file", str(path))])


def _teach(sim: "Simulation", folder: Path, camera: str, random: "Generator") -> Path:
    say("The figure shows five gestures, and fidgets.")
    path = sim.teach(folder, camera, random, lambda takes: progress(takes, "recording"))
    say(f"Trained {path}.")
    return path


def _drive_course(director: "Director", random: "Generator") -> None:
    from behavior_pomdp.sim.gazebo.course import drive_course

    say("The figure waves, walks round the table and through the door, and raises a palm.")
    director.wait(1.0)
    outcome = drive_course(director, random)
    if not outcome.passed:
        raise BehaviorError(f"the robot did not complete the course: it {outcome}")
    say(f"The robot completed the course: it {outcome}.")


def _turn(director: "Director", random: "Generator") -> None:
    """A camera that stays behind cannot lead the robot anywhere, so the figure only turns it."""
    from behavior_pomdp.sim.gazebo.scenes import come_to_rest, show

    director.wait(1.0)
    for action in ("left", "right"):
        say(str(attempt := show(director, action, random, hold=3.0)))
        if not (attempt.obeyed and come_to_rest(director)):
            raise BehaviorError(f"the robot did not obey `{action}`")


def _report(director: "Director", until_silence: bool) -> None:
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
