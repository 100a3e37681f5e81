"""What the recognizer tells the belief updater."""

from dataclasses import dataclass

from behavior_pomdp.arrays import Floats


@dataclass(frozen=True)
class Evidence:
    """How well each display explains the stretch of video that ends now."""

    time: float
    """Stamp of the newest picture, s."""
    log_odds: Floats
    """(displays,) log odds that each display has just been made, against the background."""
    onsets: Floats
    """(displays,) when each would have begun, s."""
    operator_lost: bool
