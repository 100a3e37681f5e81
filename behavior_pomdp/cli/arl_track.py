"""`arl track`: the keypoints of two people, from video."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, progress, report
from behavior_pomdp.cli.options import add_force, check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "video", type=Path, metavar="VIDEO", help="of both people, with a on the left at first"
    )
    parser.add_argument(
        "second",
        nargs="?",
        type=Path,
        metavar="VIDEO",
        help="of b, if the first shows a alone; both must begin at the same moment",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="CSV")
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.arl.files.tracks import write_tracks
    from behavior_pomdp.arl.files.videos import SPELLING, TRACKED_KIND, Pictures, track_videos
    from behavior_pomdp.arl.series import usual_interval
    from behavior_pomdp.storage.media.sources import read_pictures

    videos = [path for path in (arguments.video, arguments.second) if path]
    check_output(arguments.output, TRACKED_KIND, arguments.force, videos)
    lengths = {}

    def read(path: Path) -> Pictures:
        for time, picture in progress(read_pictures(path), path.name):
            lengths[path] = time
            yield time, picture

    tracks = track_videos(videos, read)
    write_tracks(tracks, arguments.output, SPELLING)
    rows, seconds = len(tracks.times), min(lengths.values())
    share = min(rows / (seconds / usual_interval([(tracks.times, tracks.values)]) + 1), 1.0)
    report(
        {"file": str(arguments.output), "rows": rows, "seconds": seconds, "share": share},
        f"Both people were tracked for {share:.0%} of {seconds:.1f} s: {arguments.output}",
        arguments.json,
    )
    return 0
