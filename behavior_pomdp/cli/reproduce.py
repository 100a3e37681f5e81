"""`reproduce`: rerun the paper's experiments, and print its figures beside ours."""

import argparse
import os
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, progress, report, say
from behavior_pomdp.cli.options import add_force, check_output
from behavior_pomdp.errors import InputError, OutputError

TITLES = {
    "robot": "Robot gestures (section 5.2)",
    "imitation": "Imitation game (section 5.1)",
    "card-simulation": "Simulated card game (section 5.3.1, figure 8)",
    "card-faces": "Card game with nods and shakes (section 5.3.2)",
    "beliefs": "Solving over beliefs (left open by the paper)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "experiments", nargs="*", metavar="NAME", help=f"any of {', '.join(TITLES)} (default: all)"
    )
    parser.add_argument("--quick", action="store_true", help="a small version of each, for CI")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("BEHAVIOR_POMDP_DATA") or None,
        metavar="DIR",
        help="real recordings, in DIR/swipes and DIR/hand-shapes (default: $BEHAVIOR_POMDP_DATA; "
        "without either, all video is generated)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default="reproduce-plots",
        metavar="DIR",
        help="where the plots go (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0)
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Run each experiment in turn, printing its rows and drawing its plot as it ends."""
    from behavior_pomdp.experiments import beliefs, card_faces, card_simulation, imitation, robot
    from behavior_pomdp.experiments.footage import real_clips
    from behavior_pomdp.experiments.plots import DPI, plot
    from behavior_pomdp.experiments.results import Run
    from behavior_pomdp.storage.files import writing
    from behavior_pomdp.storage.media.signatures import figure_kind
    from behavior_pomdp.storage.text import suggestion

    experiments = {
        "robot": robot.run_robot,
        "imitation": imitation.run_imitation,
        "card-simulation": card_simulation.run_card_simulation,
        "card-faces": card_faces.run_card_faces,
        "beliefs": beliefs.run_beliefs,
    }
    names = list(dict.fromkeys(arguments.experiments or TITLES))
    if unknown := [name for name in names if name not in TITLES]:
        raise InputError(f"there is no experiment {unknown[0]!r}: {suggestion(unknown[0], TITLES)}")
    if arguments.seed < 0:
        raise InputError(f"the seed must not be negative, as {arguments.seed} is")
    if arguments.data and "imitation" in names:
        real_clips(arguments.data / "hand-shapes", imitation.TAKES)
    if arguments.data and "robot" in names:
        real_clips(arguments.data / "swipes", robot.TAKES)
    folder = arguments.output
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OutputError(f"cannot write {folder}: name a folder that you may write to")
    for name in names if nearest == folder else []:
        check_output(folder / f"{name}.png", figure_kind("reproduce", DPI), arguments.force)

    if arguments.quick:
        say("A quick run uses few takes and folds, so its figures are not the paper's protocol.")
    settings = Run(arguments.quick, arguments.data, arguments.seed, progress)
    for name in names:
        results = experiments[name](settings)
        heading = f"\n{TITLES[name]}\n{'':<52}{'ours':<27}{'published':<18}data\n"
        for result in results:
            row = {
                "experiment": name,
                "measure": result.measure,
                "value": result.value,
                "ours": result.ours,
                "published": result.published or None,
                "published_value": result.published_value,
                "data": result.source.name,
                "real": result.source.real,
                "quick": arguments.quick,
                **result.details,
            }
            text = f"{result.measure:<52}{result.ours:<27}{result.published:<18}{result.source}"
            report(row, heading + text, arguments.json)
            heading = ""
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        plot(TITLES[name], results, folder / f"{name}.png")
    say(f"The plots are in {folder}")
    return 0
