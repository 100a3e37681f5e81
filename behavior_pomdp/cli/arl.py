"""`arl`: action-reaction learning. Each of its commands is a module of its own."""

import argparse

from behavior_pomdp.cli import (
    arl_calibrate,
    arl_demo,
    arl_evaluate,
    arl_play,
    arl_predict,
    arl_run,
    arl_track,
    arl_train,
)

_COMMANDS = {
    "track": (arl_track, "turn a video of two people, or one video of each, into tracks"),
    "train": (arl_train, "learn reactions from videos, CSV tracks or bags"),
    "play": (arl_play, "write a video of the avatar's answer to a recorded partner"),
    "run": (arl_run, "start the avatar's nodes, and show it in RViz or in a window"),
    "predict": (arl_predict, "predict each row of a recording from the rows before it"),
    "evaluate": (arl_evaluate, "train, and compare with simple rivals on unseen recordings"),
    "demo": (arl_demo, "train on two generated people, and write an animation of the avatar"),
    "calibrate": (arl_calibrate, "learn the colour of skin or gloves from patches of a picture"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (module, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run_arl=module.run)


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.run_arl(arguments))
