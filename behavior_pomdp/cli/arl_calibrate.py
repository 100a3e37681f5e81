"""`arl calibrate`: the colour of skin or gloves, from patches of one picture."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, report
from behavior_pomdp.cli.options import add_force, check_output
from behavior_pomdp.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="VIDEO_OR_BAG")
    parser.add_argument(
        "--patch",
        nargs=4,
        type=float,
        action="append",
        required=True,
        metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"),
        help="a patch of skin or glove, as fractions of the picture; give one for each colour",
    )
    parser.add_argument(
        "--at", type=float, default=0.0, metavar="SECONDS", help="which picture (default: 0)"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SKIN")
    parser.add_argument("--preview", type=Path, metavar="MP4", help="show the blobs that it gives")
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.arl.files.models import SKIN_KIND, save_skin
    from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
    from behavior_pomdp.arl.perception.skin import calibrate
    from behavior_pomdp.storage.atomic import replacing
    from behavior_pomdp.storage.media.signatures import looks_like_preview, sign_video, video_kind
    from behavior_pomdp.storage.media.sources import read_pictures
    from behavior_pomdp.storage.media.video_writer import writing_video

    check_output(arguments.output, SKIN_KIND, arguments.force, [arguments.source])
    if arguments.preview:
        if arguments.preview.resolve() == arguments.output.resolve():
            raise InputError(f"-o and --preview are both {arguments.output}: rename one")
        _, first = next(read_pictures(arguments.source))
        kind = video_kind("arl calibrate", lambda picture: looks_like_preview(picture, first))
        check_output(arguments.preview, kind, arguments.force, [arguments.source], (".mp4",))
    later = (picture for time, picture in read_pictures(arguments.source) if time >= arguments.at)
    if (picture := next(later, None)) is None:
        raise InputError(f"{arguments.source} has no picture at {arguments.at:g} s")
    colour = calibrate([(picture, patch) for patch in arguments.patch])
    with replacing(arguments.output) as scratch:
        save_skin(colour, scratch)
    if arguments.preview:
        tracker = BlobTracker(colour)
        with writing_video(arguments.preview) as video:
            for time, frame in read_pictures(arguments.source):
                video.add(time, tracker.annotate(frame, tracker.step(frame, time)))
        sign_video(arguments.preview, "arl calibrate")
    share = float(colour.mask(picture).mean())
    report(
        {"file": str(arguments.output), "share": share},
        f"{share:.1%} of the picture has this colour: {arguments.output}",
        arguments.json,
    )
    return 0
