"""`arl train`: from recordings of two people to a reaction model."""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from behavior_pomdp.cli.console import add_json_option, progress, report, say
from behavior_pomdp.cli.options import add_force, check_output

if TYPE_CHECKING:
    from behavior_pomdp.arl.learning import Choices


def add_recordings(parser: argparse.ArgumentParser, count: str | None = "+") -> None:
    """The recordings to read, and how."""
    parser.add_argument(
        "tracks",
        nargs=count,
        type=Path,
        metavar="TRACKS",
        help="a CSV file of time, a_… and b_…, a bag, or a video of two people"
        + (", or a folder of them" if count else ""),
    )
    parser.add_argument("--partial", action="store_true", help="use what is left of a damaged bag")


def reading(paths: list[Path]) -> Iterable[Path]:
    """Show progress through recordings, since videos take a while."""
    return progress(paths, "reading")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recordings(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.arl.files.models import REACTION_KIND, save_reactions
    from behavior_pomdp.arl.files.recordings import find_recordings, read_recordings
    from behavior_pomdp.arl.learning import learn
    from behavior_pomdp.storage.atomic import replacing

    paths = find_recordings(arguments.tracks)
    check_output(arguments.output, REACTION_KIND, arguments.force, paths)
    names, recordings = read_recordings(paths, arguments.partial, progress=reading)
    predictors = {}

    def announce(choices: "Choices") -> None:
        predictors[choices.name] = chosen = _chosen(choices)
        say("{}: {members} mixtures of {components}, decay {decay}".format(choices.name, **chosen))

    model = learn(names, recordings, announce)
    with replacing(arguments.output) as scratch:
        save_reactions(model, scratch)
    predictors = dict(sorted(predictors.items()))  # They finish in any order.
    rows, rate = sum(len(times) for times, _ in recordings), 1 / model.interval
    summary = {"model": str(arguments.output), "recordings": len(recordings), "rows": rows}
    report(
        {**summary, "channels": len(names), "rate": rate, "predictors": predictors},
        f"Learnt {len(names)} channels at {rate:.3g} Hz from {rows:,} rows: {arguments.output}",
        arguments.json,
    )
    return 0


def _chosen(choices: "Choices") -> dict[str, Any]:
    return {
        "members": len(choices.fits),
        **vars(choices.sizes),
        "decay": choices.question.decay,
        "symmetries": choices.question.symmetries,
        "outcomes": Counter(fit.outcome for fit in choices.fits),
        "iterations_run": [len(fit.objectives) - 1 for fit in choices.fits],
        **({} if choices.pull is None else {"pull": choices.pull}),
    }
