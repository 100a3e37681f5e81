"""The true dynamics of the ally in the card game. The paper omits its own, so these are ours.

Suits are numbered from 1, as in the task, where 0 is `none`. A gesture that names a suit is kept
to with probability 0.9. docs/experiments.md gives the same figures in words.
"""

from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.decision.factors import DISPLAY, Factor, normalised
from behavior_pomdp.decision.iohmm import Tables
from behavior_pomdp.decision.task import Task
from behavior_pomdp.decision.values import action_values

SIGNS = ("hearts", "diamonds", "clubs")
SIGNS_AND_HEAD = (*SIGNS, "nod", "nothing")
HEAD = ("nothing", "nod", "shake")

_KEPT = 0.9
_GOOD_CARD = (0.0, 0.1, 0.3, 0.6)
_ANY_CARD = (0.0, 1 / 3, 1 / 3, 1 / 3)
_HABIT = 1.5
"""How much likelier a display is for having just been made."""


def true_behaviour(task: Task, gestures: Sequence[str]) -> Behaviour:
    """The card game, solved, with an ally who makes these gestures."""
    ally, card = (np.zeros(task.sizes(variable.axes, len(gestures))) for variable in task.learned)
    plays = np.array([action.startswith("play") for action in task.actions])
    ally[~plays, ..., 0] = 1
    card[0, :, 0] = 1
    for display, gesture in enumerate(gestures):
        for bid in range(4):
            ally[plays, bid, display, 1:] = _suits_played(gesture, bid)
        card[1:, display] = _ANY_CARD if gesture in ("nothing", "shake") else _GOOD_CARD

    shown = np.array(
        [[_liking(gesture, bid, gestures) for gesture in gestures] for bid in range(4)]
    )
    habit = 1 + (_HABIT - 1) * np.eye(len(gestures))
    first = Factor(("bid", DISPLAY), normalised(shown))
    following = Factor(task.display_axes, normalised(shown[:, None] * habit))
    outcomes = (Factor(v.axes, table) for v, table in zip(task.learned, (ally, card), strict=True))
    tables = Tables(first, following, tuple(outcomes))
    return Behaviour(task, tables, first, action_values(task, tables))


def _suits_played(gesture: str, bid: int) -> Floats:
    suit = SIGNS.index(gesture) + 1 if gesture in SIGNS else bid
    if gesture == "nothing" or suit == 0:
        return np.full(3, 1 / 3)
    chance = 1 - _KEPT if gesture == "shake" else _KEPT
    return np.where(np.arange(1, 4) == suit, chance, (1 - chance) / 2)


def _liking(gesture: str, bid: int, gestures: Sequence[str]) -> float:
    """How often the ally makes a gesture after a bid, relative to the others."""
    if "shake" in gestures:
        return float((gesture == "nothing") == (bid == 0))
    if gesture in SIGNS:
        return 2.0 if SIGNS.index(gesture) + 1 == bid else 1.0
    return 2.0 if (gesture == "nothing") == (bid == 0) else 0.5
