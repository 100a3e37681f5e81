"""A model in brief, for programs and for people."""

from typing import Any

from behavior_pomdp.model import GestureModel, TakeNote
from behavior_pomdp.storage.text import counted

_FRONT_ENDS = {
    "body": "Front end: body. It follows people's arms and hands.",
    "flow": "Front end: flow. It follows whatever moves.",
}


def summarise(model: GestureModel) -> dict[str, Any]:
    """Plain values, fit for JSON. `displays` leaves the background out."""
    history = model.behaviour.history
    return {
        "displays": int((~model.idle).sum()),
        "initial_displays": history[0].display_count,
        "background_displays": int(model.idle.sum()),
        "actions": list(model.actions),
        "policy": [
            a for a, idle in zip(model.display_actions, model.idle, strict=True) if not idle
        ],
        "task": model.behaviour.task.name,
        "takes": len(model.takes),
        "suspect_takes": [note.name for note in model.takes if note.suspect],
        "merges": sum(entry.change in ("refit", "delete") for entry in history),
        "em": history[-1].outcome,
        "front_end": model.vision.front_end,
        "region": model.vision.region,
        "close_up": model.vision.close_up,
        "mirrored": model.mirrored,
    }


def describe(model: GestureModel) -> str:
    """A few lines of text."""
    facts = summarise(model)
    found = counted(facts["displays"], "display")
    if facts["background_displays"]:
        found += " and the background"
    takes, start = counted(facts["takes"], "take"), counted(facts["initial_displays"], "display")
    lines = [f"{found} from {takes}, having started with {start}."]
    lines.append(_FRONT_ENDS[model.vision.front_end])
    for display, action in enumerate(model.display_actions):
        count = sum(note.display == display for note in model.takes)
        ways = int((model.learned_owners == display).sum())
        name = "background" if model.idle[display] else action
        made = f", made in {ways} ways" if ways > 1 else ""
        lines.append(f"  {display + 1}. {name}: {counted(count, 'take')}{made}")
    if facts["em"] == "got worse":
        lines.append("The last run of EM got worse: train again with another --seed.")
    lines += [f"Suspect: {_suspicion(model, note)}" for note in model.takes if note.suspect]
    return "\n".join(lines)


def _suspicion(model: GestureModel, note: TakeNote) -> str:
    filed = f"was filed as {note.said}" if note.said else "had that called wrong"
    return (
        f"{note.name} in {note.bag} looks like {model.display_actions[note.display]}, but {filed}"
    )
