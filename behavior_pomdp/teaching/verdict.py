"""What the test on takes left out means for the operator."""

from collections import Counter

from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.evaluation import Evaluation


def weak_actions(evaluation: Evaluation | None) -> list[str]:
    """What needs more takes: both sides of a mix-up, and gestures that driving would mostly miss.

    The background counts only if it gave a command. A forced choice on it is never made in use.
    """
    if evaluation is None:
        return []
    weak = [name for pair in _mix_ups(evaluation) for name in pair if name != NO_COMMAND]
    weak += _mostly_missed(evaluation)
    if evaluation.false_commands:
        weak.append(NO_COMMAND)
    return list(dict.fromkeys(weak))


def verdict_on(evaluation: Evaluation | None) -> str:
    """The accuracy, and the reason for each of `weak_actions`."""
    if evaluation is None:
        return "There are too few takes to test on any."
    mix_ups, total = _mix_ups(evaluation), len(evaluation.gestures)
    right = total - mix_ups.total()
    sentences = [f"Takes left out: {right} of {total} right ({right / total:.0%})."]
    if mix_ups:
        pairs = (f"{meant} for {chosen}" for (meant, chosen), _ in mix_ups.most_common())
        sentences.append(f"It took {', '.join(pairs)}.")
    if missed := _mostly_missed(evaluation):
        sentences.append(f"Driving would often miss {', '.join(missed)}.")
    if commands := dict.fromkeys(name for v in evaluation.idle for name in v.commands):
        sentences.append(f"Moving about set off {', '.join(commands)}.")
    return " ".join(sentences)


def _mix_ups(evaluation: Evaluation) -> Counter[tuple[str, str]]:
    return Counter((v.meant, v.chosen) for v in evaluation.gestures if not v.right)


def _mostly_missed(evaluation: Evaluation) -> list[str]:
    takes = Counter(v.meant for v in evaluation.gestures)
    missed = Counter(v.meant for v in evaluation.gestures if v.meant not in v.commands)
    return [action for action in takes if 2 * missed[action] > takes[action]]
