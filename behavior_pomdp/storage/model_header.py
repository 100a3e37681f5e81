"""What a gesture model's header says. Reading it needs none of the numerical code."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from behavior_pomdp.resources import share_path
from behavior_pomdp.storage.archive import load_archive

KIND = "gesture model"
VERSION = 2
STARTER = "starter"
_TAUGHT_LIVE = re.compile(r", take \d+$|^movement \d+$")
"""How `teach` names its takes."""


def model_file(path: Path) -> Path:
    """The path itself, or for the name STARTER the shipped model, unless a file has that name."""
    shipped = str(path) == STARTER and not Path(path).is_file()
    return share_path(f"config/{STARTER}.npz") if shipped else Path(path)


def read_model_header(path: Path) -> dict[str, Any]:
    """The header, in whichever format it was written."""
    return load_archive(model_file(path), KIND, VERSION)[1]


def camera_mirrored(header: Mapping[str, Any]) -> bool:
    """Whether `teach` made the model with a camera that mirrors. Format 1 shows it by its takes."""
    if "camera_mirrored" in header:
        return bool(header["camera_mirrored"])
    return header.get("mirrored") is True and bool(_TAUGHT_LIVE.search(_last_take(header)))


def _last_take(header: Mapping[str, Any]) -> str:
    match header.get("takes"):
        case [*_, {"name": str(name)}]:
            return name
    return ""
