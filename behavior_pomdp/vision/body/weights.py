"""Finding and checking the networks' files, which the build fetches."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from behavior_pomdp.errors import SetupError
from behavior_pomdp.resources import share_path
from behavior_pomdp.vision.body.networks import Weights

FOLDER_VARIABLE = "BEHAVIOR_POMDP_WEIGHTS"
_SUMS = Path(__file__).with_suffix(".sha256")


def load_weights() -> Weights:
    """The installed weights, or those in the folder that FOLDER_VARIABLE names."""
    given = os.environ.get(FOLDER_VARIABLE)
    return _read(Path(given) if given else share_path("weights"))


@lru_cache(maxsize=1)
def _read(folder: Path) -> Weights:
    contents = []
    for digest, name in map(str.split, _SUMS.read_text().splitlines()):
        if not (folder / name).is_file():
            raise SetupError(
                f"the body front end needs {folder / name}. Install the package again with a "
                f"network, or set {FOLDER_VARIABLE} to a folder that holds the file"
            )
        contents.append((folder / name).read_bytes())
        if hashlib.sha256(contents[-1]).hexdigest() != digest:
            raise SetupError(f"{folder / name} is damaged, or not that of mediapipe 0.10.21")
    return Weights(*contents)
