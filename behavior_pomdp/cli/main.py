"""Entry point. Only the chosen command's module is imported, so `--help` is immediate.

A command's module offers `add_arguments(parser)` and `run(arguments) -> int`.
"""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from behavior_pomdp.errors import BehaviorError

COMMANDS = {
    "demo": "train on a generated operator and drive a simulated base through the real nodes",
    "sim": "teach and drive a robot in Gazebo",
    "teach": "record your gestures with a camera, guided, and train on them",
    "import-clips": "turn a folder of <action>/<clip> videos into a training bag",
    "train": "learn gestures from training bags",
    "inspect": "describe a model, or write an HTML report on it",
    "classify": "name the action that each clip asks for",
    "replay": "run the live pipeline on a video or a bag",
    "evaluate": "cross-validate on training bags",
    "run": "start the nodes: pictures in on image_raw, velocities out on cmd_vel",
    "doctor": "say why the robot does not move",
    "solve": "solve a POMDP in Cassandra's format",
    "reproduce": "rerun the experiments of the paper",
    "arl": "action-reaction learning: an avatar that answers a person",
}


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="behavior-pomdp", description="Teach a ROS 2 robot your own gestures, then drive it."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"behavior_pomdp.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


class _Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, whose number is the argument. It unwinds as Ctrl-C does."""


def _terminate(number: int, _: object) -> None:
    # `timeout` signals twice, and the second must not cut the removal of scratch files short.
    if not isinstance(sys.exc_info()[1], KeyboardInterrupt):
        raise _Terminated(number)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    # The matrices here are small, and idle BLAS threads spin. This must precede NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with ExitStack() as restore:
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) == signal.SIG_DFL:  # nohup's wish is kept
                    restore.callback(signal.signal, number, signal.signal(number, _terminate))
            arguments = _parser(words[0] if words else None).parse_args(words)
            return int(arguments.run(arguments))
    except BehaviorError as error:
        from behavior_pomdp.cli.console import say

        say(f"error: {error}")
        return 1
    except (KeyboardInterrupt, SystemError) as error:
        # numba wraps an interrupt that comes as a kernel returns, once for each array returned.
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if not isinstance(cause, KeyboardInterrupt):
            raise
        return 128 + (cause.args[0] if isinstance(cause, _Terminated) else signal.SIGINT)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
