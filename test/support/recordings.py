"""Where the real recordings are. They show real people, so the project holds none of them."""

import os
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
RECORDINGS = Path(os.environ.get("BEHAVIOR_POMDP_DATA", CHECKOUT.parent / "shared" / "data"))


def present(*sets: str) -> bool:
    """Whether these sets of recordings are here. It says which are not."""
    if absent := [name for name in sets if not (RECORDINGS / name).is_dir()]:
        print(
            f"Skipping what needs {', '.join(absent)}: set BEHAVIOR_POMDP_DATA to their folder.",
            file=sys.stderr,
        )
    return not absent
