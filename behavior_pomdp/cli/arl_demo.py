"""`arl demo`: two generated people teach an avatar, which then answers a third."""

import argparse
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, report, say
from behavior_pomdp.cli.options import add_force, check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="MP4", help="the animation (default: a new avatar.mp4)"
    )
    parser.add_argument("--face", action="store_true", help="faces and their Zernike features")
    parser.add_argument("--model", type=Path, help="also keep the model, to use with the nodes")
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from behavior_pomdp.arl.files.models import DEMO_KIND, save_reactions
    from behavior_pomdp.arl.generated import pair_faces, pair_show
    from behavior_pomdp.arl.learning import learn
    from behavior_pomdp.storage.atomic import replacing
    from behavior_pomdp.storage.media.signatures import looks_like_avatar, sign_video, video_kind
    from behavior_pomdp.storage.media.video_writer import writing_video

    output = arguments.output or _unused_name()
    check_output(output, video_kind("arl demo", looks_like_avatar), arguments.force, [], (".mp4",))
    if arguments.model:
        check_output(arguments.model, DEMO_KIND, arguments.force, [], (".npz",))
    game = pair_faces if arguments.face else pair_show
    say("Filming and tracking two generated people.")
    names, recordings = game.rehearse()
    say("Learning how they react to each other.")
    model = learn(names, recordings, forecasts=False)
    if arguments.model:
        with replacing(arguments.model) as scratch:
            save_reactions(model, scratch, demo=True)
    say("The avatar takes the second person's place.")
    with writing_video(output) as video:
        for action, answer in game.perform(model, video.add):
            report({"action": action, "answer": answer}, f"{action} -> {answer}", arguments.json)
    sign_video(output, "arl demo")
    say(f"The animation is {output}")
    return 0


def _unused_name() -> Path:
    path, number = Path("avatar.mp4"), 1
    while path.exists():
        number += 1
        path = Path(f"avatar-{number}.mp4")
    return path
