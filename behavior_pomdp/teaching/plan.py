"""Which takes to ask for."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from behavior_pomdp import limits
from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags.takes import action_name

DEFAULT_ACTIONS = ("forward", "left", "right", "stop")
BACKGROUND_TAKES = 4


@dataclass(frozen=True)
class Cue:
    """A request for one take: the `number`th of the `count` that this lesson wants of `action`."""

    action: str
    number: int
    count: int


def action_names(words: Iterable[str]) -> list[str]:
    """Typed names in their one spelling, each once. Commas separate names too."""
    names = [action_name(part) for word in words for part in word.split(",")]
    for name in names:
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise InputError(f"the action {name!r:.80} has a character that cannot be shown")
        if name == "<<":
            raise InputError("`<<` cannot name an action: in a parameter file it means a merge")
        subject = f"the name {name[:20]!r}…"
        limits.check_limit(len(name), limits.ACTION_NAME_LENGTH, subject, "characters")
    names = list(dict.fromkeys(filter(None, names)))
    if not names:
        raise InputError("name at least one action, as in --actions forward stop")
    limits.check_limit(len({*names, NO_COMMAND}), limits.ACTIONS, "the list of actions", "actions")
    return names


def cues_for(wanted: Counter[str]) -> list[Cue]:
    """Round after round, so that takes vary as they will in use; then the background."""
    gestures = [action for action in wanted if action != NO_COMMAND]
    rounds = range(1, max(wanted.values(), default=0) + 1)
    order = [(a, n) for n in rounds for a in gestures] + [(NO_COMMAND, n) for n in rounds]
    return [Cue(a, n, wanted[a]) for a, n in order if n <= wanted[a]]


def first_cues(actions: Sequence[str], takes: int, recorded: Counter[str]) -> list[Cue]:
    """What is missing beside the `recorded` takes, or else a whole set, as for another person."""
    whole = Counter(dict.fromkeys(actions, takes))
    if NO_COMMAND in actions or not recorded[NO_COMMAND]:
        whole[NO_COMMAND] = BACKGROUND_TAKES
    return cues_for(whole - recorded or whole)
