"""`replay`: the live pipeline on a video or a bag, as fast as it goes."""

import argparse
from itertools import chain, islice
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, progress, report, say
from behavior_pomdp.cli.options import (
    add_bag_reading,
    add_force,
    add_model,
    add_viewing,
    check_output,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_model(parser)
    parser.add_argument("source", type=Path, metavar="VIDEO_OR_BAG")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE.mp4",
        help="also write a video that shows the operator, the belief and the command",
    )
    add_viewing(parser)
    add_bag_reading(parser)
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print a row for each recognised gesture."""
    from behavior_pomdp import api
    from behavior_pomdp.evaluation.video import replay_to_video
    from behavior_pomdp.storage.media.signatures import looks_like_replay, sign_video, video_kind
    from behavior_pomdp.storage.media.sources import read_pictures

    if output := arguments.output:
        kind, inputs = video_kind("replay", looks_like_replay), [arguments.model, arguments.source]
        check_output(output, kind, arguments.force, inputs, (".mp4",))
    model = api.load_model(arguments.model)
    grey = model.vision.grey
    frames = read_pictures(arguments.source, arguments.topic, grey=grey, partial=arguments.partial)
    # A source that cannot be read is refused before anything is compiled.
    first = list(islice(frames, 1))
    shown = progress(chain(first, frames), "pictures")
    if output:
        context = model.behaviour.context_index(arguments.context)
        gestures = replay_to_video(model, shown, output, arguments.mirrored, context)
    else:
        gestures = api.replay(model, shown, arguments.mirrored, arguments.context)
    count = 0
    for found in gestures:
        count += 1
        row = {"time": found.time, "action": found.action, "probability": found.probability}
        report(
            row, f"{found.time:8.2f} s  {found.action} ({found.probability:.0%})", arguments.json
        )
    if not count:
        say("No gesture was recognised.")
    if output:
        sign_video(output, "replay")
        say(f"Wrote {output}")
    return 0
