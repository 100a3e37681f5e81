"""Where the real recordings are. They show real people, so the project holds none of them."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
RECORDINGS = Path(os.environ.get("BEHAVIOR_POMDP_DATA", CHECKOUT.parent / "shared" / "data"))
