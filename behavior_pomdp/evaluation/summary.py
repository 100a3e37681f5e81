"""An evaluation in brief, for programs and for people."""

from typing import Any

from behavior_pomdp.evaluation.results import Evaluation
from behavior_pomdp.storage.text import counted

_MISTAKES_SHOWN = 10


def summarise_evaluation(result: Evaluation) -> dict[str, Any]:
    """Plain values, fit for JSON. None means that there was nothing to measure on."""
    return {
        "takes": len(result.classified),
        "accuracy": result.accuracy,
        "actions": list(result.actions),
        "confusion": result.confusion.tolist(),
        "gestures": len(result.gestures),
        "spotted": result.spotted,
        "wrong_commands": result.wrong_commands,
        "false_commands": result.false_commands,
        "none_seconds": result.idle_seconds,
        "false_commands_per_minute": result.false_commands_per_minute,
        "delay": result.delay(),
        "longest_delay": result.delay(1.0),
        "mistakes": [
            {"take": v.name, "bag": v.bag, "meant": v.meant, "chosen": v.chosen}
            for v in result.mistakes
        ],
        "untested": list(result.untested),
    }


def describe_evaluation(result: Evaluation) -> str:
    """The figures, the confusion matrix and the takes that went wrong."""
    lines, takes, mistakes = [], len(result.classified), result.mistakes
    if takes:
        lines += [f"Whole takes: {takes - len(mistakes)} of {takes} right ({result.accuracy:.1%})."]
        lines += ["", *_confusion_lines(result), ""]
    if result.gestures:
        spotted = sum(verdict.meant in verdict.commands for verdict in result.gestures)
        lines.append(
            f"As a stream: {spotted} of {counted(len(result.gestures), 'gesture')} spotted, "
            f"with {counted(result.wrong_commands, 'wrong command')}."
        )
    if result.delay() is not None:
        lines.append(
            f"Delay from a gesture's start: median {result.delay():.1f} s, "
            f"longest {result.delay(1.0):.1f} s."
        )
    if result.idle_seconds:
        lines.append(
            f"False commands: {result.false_commands_per_minute:.1f} a minute "
            f"({result.false_commands} in {result.idle_seconds:.0f} s of `none`)."
        )
    else:
        lines.append("False commands: not measured, as there is no take of `none`.")
    for verdict in mistakes[:_MISTAKES_SHOWN]:
        lines.append(
            f"Mistake: {verdict.name} in {verdict.bag} is {verdict.meant}, "
            f"but was taken for {verdict.chosen}."
        )
    if len(mistakes) > _MISTAKES_SHOWN:
        lines.append(f"{len(mistakes) - _MISTAKES_SHOWN} more are listed by --json.")
    if result.untested:
        lines.append(f"Not tested, as no other take taught them: {', '.join(result.untested)}.")
    return "\n".join(lines)


def _confusion_lines(result: Evaluation) -> list[str]:
    """Names end the rows, so that wide letters cannot push the numbers out of line."""
    width = len(str(max(result.confusion.max(), len(result.actions)))) + 2
    numbers = range(1, len(result.actions) + 1)
    lines = ["".join(f"{number:>{width}}" for number in numbers) + "   chosen / meant"]
    for number, name, row in zip(numbers, result.actions, result.confusion, strict=True):
        lines.append("".join(f"{count or '.':>{width}}" for count in row) + f"   {number}. {name}")
    return lines
