"""What to do next, in plain words, as far as the model itself can tell."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.decision.task import FEEDBACK
from behavior_pomdp.model import GestureModel
from behavior_pomdp.storage.text import counted

_ENOUGH_TAKES = 4


@dataclass(frozen=True)
class Advice:
    """A finding and its remedy."""

    finding: str
    remedy: str
    actions: tuple[str, ...] = ()
    """Those that the finding is about; they follow it."""
    urgent: bool = False
    """The robot may misbehave until this is dealt with."""


def advise(model: GestureModel) -> Iterator[Advice]:
    """The most pressing first."""
    if model.behaviour.task.names == (FEEDBACK,):
        yield from _on_gestures(model)
    if model.behaviour.history[-1].outcome == "got worse":
        yield Advice("The last run of EM got worse.", "Train again with another --seed.")
    if len({note.bag for note in model.takes}) == 1:
        yield Advice(
            "All takes come from one bag.",
            "Record a second in other light, or with another person, and train on both. "
            "`evaluate --by bag` then shows how well one carries over to the other.",
        )
    yield Advice(
        "This page describes the training takes only.",
        "`evaluate` tests on takes left out, and shows which gestures get confused.",
    )


def _on_gestures(model: GestureModel) -> Iterator[Advice]:
    gestures = [action for action in model.actions if action != NO_COMMAND]
    takes = Counter(note.said for note in model.takes)
    if missing := tuple(action for action in gestures if action not in model.display_actions):
        yield Advice(
            "No gesture asks for",
            "The robot will never do that. Record more takes, of a movement that is unlike the "
            "other gestures, and train again.",
            missing,
            urgent=True,
        )
    if suspects := sum(note.suspect for note in model.takes):
        yield Advice(
            f"The feedback on {counted(suspects, 'take')} contradicts the pictures.",
            "They are listed under Suspect takes. Watch them. If one was filed under the wrong "
            "action, correct that and train again. If they are right, two gestures look too "
            "alike: make one of them larger, or change its direction.",
            urgent=True,
        )
    if few := tuple(a for a in gestures if takes[a] < _ENOUGH_TAKES and a not in missing):
        yield Advice(
            f"There are fewer than {_ENOUGH_TAKES} takes of",
            "Record more, a little nearer, further, faster and slower than before.",
            few,
        )
    ways = Counter(model.display_actions[display] for display in model.learned_owners)
    if varied := tuple(action for action in gestures if ways[action] > 1):
        yield Advice(
            "More than one gesture was learned for",
            "Each of them gives the command. Look at their frames below: if one is not a gesture "
            "that you meant, remove its takes and train again.",
            varied,
        )
    if not takes[NO_COMMAND]:
        yield Advice(
            "No take shows ordinary movement.",
            "Record yourself walking, talking and scratching your head as the action `none`, "
            "so that the robot learns what to ignore.",
        )
