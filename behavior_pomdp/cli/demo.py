"""`behavior-pomdp demo`: the whole system at work, with no camera and no robot."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from behavior_pomdp.cli.console import progress, say
from behavior_pomdp.cli.options import add_force, check_output
from behavior_pomdp.errors import BehaviorError

if TYPE_CHECKING:
    from behavior_pomdp.sim.demo_trip import Trip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument(
        "-o",
        "--output",
        metavar="PNG",
        type=Path,
        default=Path("demo.png"),
        help="the picture of gestures and path to write (default: demo.png)",
    )
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    """Generate, train, drive and draw. Fail if the base did anything but what was asked."""
    from behavior_pomdp.storage.media.signatures import figure_kind

    output = arguments.output
    check_output(output, figure_kind("demo", 100, (1300, 700)), arguments.force, [], (".png",))
    trip = _make_trip()

    from behavior_pomdp.sim.demo_picture import save_picture

    save_picture(trip, output)
    if wrong := sum(bool(trip.fault(step)) for step in trip.steps):
        raise BehaviorError(f"the robot went wrong in {wrong} of the steps: see {output}")
    say(f"The robot did all that was asked, and nothing else: see {output}")
    return 0


def _make_trip() -> "Trip":
    from behavior_pomdp.nodes.support.host import require_ros, ros_running
    from behavior_pomdp.nodes.support.isolation import confinable_middleware, isolate_this_process

    os.environ["RMW_IMPLEMENTATION"] = confinable_middleware()
    require_ros()
    with TemporaryDirectory(prefix="behavior_pomdp_demo_") as folder:
        model = _train(Path(folder))
        # Only now, or the unused domain might be in use by the end of training.
        isolate_this_process(Path(folder))
        with ros_running([]):
            return _drive(model)


def _train(folder: Path) -> Path:
    from behavior_pomdp.sim.training_bag import write_training_bag
    from behavior_pomdp.storage.models import save_model
    from behavior_pomdp.training import train

    bag, path = folder / "takes.bag", folder / "model.npz"
    say("Generating an operator who shows five gestures, and fidgets.")
    write_training_bag(bag, progress=lambda takes: progress(takes, "generating"))
    say("Learning from right and wrong feedback. The first run on a machine also compiles.")
    model = train([bag], progress=progress)
    save_model(model, path)
    say(f"Learned {model.display_count} displays.")
    return path


def _drive(model: Path) -> "Trip":
    from behavior_pomdp.nodes.demo_robot import drive
    from behavior_pomdp.sim.demo_trip import Trip
    from behavior_pomdp.sim.operator import GeneratedOperator

    domain = os.environ["ROS_DOMAIN_ID"]
    say(f"Driving through the real nodes, on this machine only, in the unused ROS domain {domain}.")
    trip = Trip()
    # Not the seed that was trained on, so these are new performances.
    for step in drive(model, GeneratedOperator(seed=1), trip):
        speed, turn = trip.velocities(step.end)
        verdict = trip.fault(step) or "as asked"
        say(f"  {step.action:<11}{speed:+.2f} m/s  {turn:+.2f} rad/s  {verdict}")
    return trip
