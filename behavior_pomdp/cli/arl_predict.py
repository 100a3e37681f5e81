"""`arl predict`: each row of a recording, from the rows some way before it."""

import argparse
from dataclasses import replace
from pathlib import Path

from behavior_pomdp.cli.arl_train import add_recordings
from behavior_pomdp.cli.console import add_json_option, report
from behavior_pomdp.cli.options import add_force, check_output
from behavior_pomdp.errors import InputError

_LONGEST_HORIZON = 120


def horizon(text: str) -> int:
    """A number of rows ahead, as typed."""
    if not text.isdecimal() or not 1 <= int(text) <= _LONGEST_HORIZON:
        raise argparse.ArgumentTypeError(f"give 1 to {_LONGEST_HORIZON} rows, not {text!r}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `arl train` wrote")
    add_recordings(parser, None)
    parser.add_argument(
        "--horizon", type=horizon, default=1, metavar="N", help="rows ahead (default: 1)"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="CSV")
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    import numpy as np

    from behavior_pomdp.arl.files.models import load_reactions
    from behavior_pomdp.arl.files.recordings import columns_of, read_recording
    from behavior_pomdp.arl.files.tracks import PREDICTED, prediction_kind, write_tracks
    from behavior_pomdp.arl.forecast import forecast

    model = load_reactions(arguments.model)
    kind = prediction_kind(model.channels.restore(model.rest))
    check_output(arguments.output, kind, arguments.force, [arguments.model, arguments.tracks])
    if not model.forecasters:
        raise InputError(f"{arguments.model} can only interact: make a model with `arl train`")
    tracks = read_recording(arguments.tracks, arguments.partial)
    columns = columns_of(model.channels.names, tracks, arguments.tracks)
    values = forecast(model, (tracks.times, tracks.values[:, columns]), arguments.horizon)
    predictions = replace(tracks, values=values[:, np.argsort(columns)])
    write_tracks(predictions, arguments.output, PREDICTED)
    report(
        {"file": str(arguments.output), "rows": len(values), "horizon": arguments.horizon},
        f"Predicted {len(values):,} rows, each from {arguments.horizon} before: {arguments.output}",
        arguments.json,
    )
    return 0
