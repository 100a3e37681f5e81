"""`arl play`: a video of the avatar's answer to a recorded partner, beside the true answer."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.arl_train import add_recordings
from behavior_pomdp.cli.console import add_json_option, progress, report
from behavior_pomdp.cli.options import add_force, check_output


def add_part(parser: argparse.ArgumentParser) -> None:
    """Whom the avatar plays."""
    parser.add_argument(
        "--plays", choices=["a", "b"], default="b", help="the avatar's part (default: b)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `arl train` wrote")
    add_recordings(parser, None)
    add_part(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MP4")
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.arl.evaluation import perform, playing_errors
    from behavior_pomdp.arl.files.models import load_reactions
    from behavior_pomdp.arl.files.recordings import columns_of, read_recording
    from behavior_pomdp.arl.playback import render
    from behavior_pomdp.storage.media.signatures import sign_video, video_kind
    from behavior_pomdp.storage.media.video_writer import writing_video

    output, plays = arguments.output, arguments.plays
    kind = video_kind("arl play", lambda _: False)
    check_output(output, kind, arguments.force, [arguments.model, arguments.tracks], (".mp4",))
    model = load_reactions(arguments.model)
    tracks = read_recording(arguments.tracks, arguments.partial)
    columns = columns_of(model.channels.names, tracks, arguments.tracks)
    truth, played = perform(model, (tracks.times, tracks.values[:, columns]), plays)
    pictures = progress(render(model.channels, plays, truth, played), "drawing", len(truth))
    with writing_video(output) as video:
        for step, picture in enumerate(pictures):
            video.add(step * model.interval, picture)
    sign_video(output, "arl play")
    errors = playing_errors(model.channels, plays, [(truth, played)])
    figures = ", ".join(f"{name} {error:.4g}" for name, error in errors.items())
    row = {"file": str(output), "steps": len(truth), "plays": plays, **errors}
    report(row, f"RMS error playing {plays}: {figures}. The video is {output}", arguments.json)
    return 0
