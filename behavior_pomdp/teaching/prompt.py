"""What the operator is told, whichever screen shows it."""

from dataclasses import dataclass
from typing import Literal

Tone = Literal["wait", "go", "ask"]


@dataclass(frozen=True)
class Prompt:
    """`headline` must be readable from across the room."""

    headline: str
    detail: str = ""
    tone: Tone = "wait"
    note: str = ""
    """What just happened."""
    countdown: int = 0
    """Beats left; 0 if nothing is being counted."""
    example: str = ""
    """The action whose suggested gesture is shown in the preview."""

    @property
    def title(self) -> str:
        """The headline with its countdown."""
        return f"{self.headline}   {self.countdown}" if self.countdown else self.headline
