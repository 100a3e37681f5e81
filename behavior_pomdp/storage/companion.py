"""The parameter file beside a model, in which `teach` leaves the motions and the mirroring."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.storage.typed import read_yaml

_PREFACE = """\
# Written by `teach`. The nodes read this with the model beside it, before any --config or -p.
# `linear` is forwards in m/s, and `angular` is to the left in rad/s.
"""


def companion_of(model: Path) -> Path:
    """gestures.params.yaml for gestures.npz."""
    return model.parent / f"{model.stem}.params.yaml"


def revised_companion(
    path: Path, actions: Sequence[str], motions: Mapping[str, Velocity], mirrored: bool
) -> str | None:
    """The file's new text, or None if it needs no change. What a user has added stays."""
    # Through JSON, the Sections become a copy in plain dicts, which YAML can write.
    old = json.dumps(read_yaml(path)) if path.exists() else "{}"
    content = json.loads(old)
    if mirrored or "/**/camera_tracker" in content:
        _under(content, "/**/camera_tracker", "ros__parameters")["mirrored"] = mirrored
    if motions or "/**/policy_executor" in content:
        velocities = _under(content, "/**/policy_executor", "ros__parameters", "velocities")
        # The nodes would take the name of an action that is gone for a misspelling.
        for name in list(velocities):
            action = name.strip().lower()
            if action in motions or action not in actions:
                del velocities[name]
        velocities.update({action: dict(vars(motion)) for action, motion in motions.items()})
    if content == json.loads(old):
        return None
    return _PREFACE + yaml.safe_dump(content, allow_unicode=True, sort_keys=False)


def _under(content: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        content[key] = content.get(key) or {}
        content = content[key]
    return content
