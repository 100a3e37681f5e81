"""What a sitting asks, if anybody is there to answer."""

from dataclasses import replace

from behavior_pomdp.cli.teach.keyboard import ENTER
from behavior_pomdp.cli.teach.sitting import Sitting
from behavior_pomdp.cli.teach.studio import Studio
from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError
from behavior_pomdp.teaching.motions import motion_menu, parse_motion
from behavior_pomdp.teaching.prompt import Prompt

_OTHER = "other speeds"


def ask_whether_to_add(sitting: Sitting) -> None:
    """Earlier recordings are added to, unless the operator says otherwise."""
    if sitting.studio.attended and sitting.stock.bags and not sitting.arguments.fresh:
        held = ", ".join(f"{name} {count}" for name, count in sitting.stock.takes.items())
        prompt = Prompt("Add to the earlier recordings?", f"Takes so far: {held}.", "ask")
        keys = "Enter adds to them   f starts afresh, and sets them aside   q quits"
        if sitting.studio.choose(prompt, {ENTER: False, "f": True}, keys):
            sitting.start_afresh()


def ask_for_motions(sitting: Sitting, actions: list[str]) -> None:
    """For each of `actions` that is new and has no velocity."""
    if not sitting.studio.attended:
        return
    known = {*sitting.bound, *sitting.motions}
    known.update(sitting.earlier.actions if sitting.earlier else ())
    menu = motion_menu(sitting.velocities)
    labels = {str(key): label for key, label in enumerate([*menu, _OTHER], 1)}
    offer = "\n".join(f"{key}  {label}" for key, label in labels.items())
    for action in actions:
        if action not in known:
            prompt = Prompt(f"What should the robot do for: {action}?", offer, "ask")
            label = sitting.studio.choose(prompt, labels, "")
            motion = _typed_motion(sitting.studio, prompt) if label == _OTHER else menu[label]
            if motion is not None:
                sitting.motions[action] = motion


def _typed_motion(studio: Studio, prompt: Prompt) -> Velocity:
    prompt = replace(prompt, detail="Type m/s forwards and rad/s to the left: 0.1 -0.2")
    while True:
        try:
            return parse_motion(studio.type_in(prompt).split())
        except InputError as error:
            prompt = replace(prompt, note=str(error))
