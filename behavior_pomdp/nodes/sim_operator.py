"""The figures in Gazebo as a node, which acts out each word that comes on `perform`."""

import math

import numpy as np

from behavior_pomdp.nodes.sim_director import Director
from behavior_pomdp.nodes.support.plain import run_plain
from behavior_pomdp.sim.drawn_moves import STARTER_MOVES
from behavior_pomdp.sim.gazebo import scenes
from behavior_pomdp.sim.gazebo.course import drive_course
from behavior_pomdp.storage.text import suggestion

_WORDS = (*STARTER_MOVES, "forward", "backward", "none", "course", "visitor")


def _perform(director: Director) -> None:
    random, log = np.random.default_rng(), director.get_logger()
    director.connect()
    log.info(f"ready: publish one of {', '.join(_WORDS)} on `perform`")
    while director.wait_really(math.inf, lambda: director.requests):
        word = director.requests.pop(0).strip().casefold()
        if word == "course":
            log.info(f"the robot {drive_course(director, random)}")
        elif word == "visitor":
            director.wait(scenes.cross_room(director, x=2.0))
        elif word in _WORDS:
            log.info(str(scenes.show(director, word, random)))
        else:
            log.warning(f"cannot perform {word!r}: {suggestion(word, _WORDS)}")


def main() -> int:
    """Run this node."""
    return run_plain(Director, _perform)


if __name__ == "__main__":
    raise SystemExit(main())
