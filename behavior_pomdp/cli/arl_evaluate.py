"""`arl evaluate`: errors on unseen recordings, beside hold, constant velocity and ridge."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.arl_predict import horizon
from behavior_pomdp.cli.arl_train import add_recordings, reading
from behavior_pomdp.cli.console import add_json_option, report, say
from behavior_pomdp.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recordings(parser)
    parser.add_argument(
        "--test",
        nargs="+",
        type=Path,
        metavar="TRACKS",
        help="recordings to test on (default: the last 30%% of the recordings, or of a single one)",
    )
    parser.add_argument(
        "--horizon",
        nargs="+",
        type=horizon,
        default=[1, 8],
        metavar="N",
        help="rows ahead (default: 1 8)",
    )
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.arl.evaluation import Split, avatar_errors, forecast_errors
    from behavior_pomdp.arl.files.recordings import find_recordings, read_recordings
    from behavior_pomdp.arl.learning import learn

    paths, tests = find_recordings(arguments.tracks), find_recordings(arguments.test or [])
    if shared := {path.resolve() for path in paths} & {path.resolve() for path in tests}:
        raise InputError(f"{min(shared)} is given for both training and testing: choose one")
    names, recordings = read_recordings(paths, arguments.partial, progress=reading)
    split = Split.of(recordings)
    if tests:
        split = Split(recordings, read_recordings(tests, arguments.partial, names, reading)[1])
    model = learn(names, split.training, lambda choices: say(f"trained: {choices.name}"))

    def show(task: dict[str, object], title: str, errors: dict[str, float]) -> None:
        figures = ", ".join(f"{name} {error:.4g}" for name, error in errors.items())
        report({**task, **errors}, f"RMS error {title}: {figures}", arguments.json)

    for ahead in arguments.horizon:
        show({"horizon": ahead}, f"at horizon {ahead}", forecast_errors(model, split, ahead))
    for person in model.players:
        show({"plays": person}, f"playing {person}", avatar_errors(model, split, person))
    return 0
