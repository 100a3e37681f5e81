"""What a model made of takes, and the figures that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Integers
from behavior_pomdp.decision.policy import NO_COMMAND


@dataclass(frozen=True)
class Verdict:
    """What the model made of one take."""

    name: str
    bag: str
    meant: str
    """The action that the feedback called right."""
    taught: bool
    """Whether the model had learned from any take of that action."""
    chosen: str
    """The action for the take as a whole."""
    commands: tuple[str, ...]
    """What the live stages commanded during it."""
    seconds: float
    delay: float | None
    """From the start of the movement to the first right command, s."""

    @property
    def right(self) -> bool:
        """Whether the take as a whole got its action."""
        return self.chosen == self.meant


@dataclass(frozen=True)
class Evaluation:
    """The verdicts, and the figures that follow from them. None means nothing to measure on."""

    verdicts: tuple[Verdict, ...]
    untested: tuple[str, ...] = ()
    """Gestures of which no take met a model that had been taught them."""

    @cached_property
    def classified(self) -> tuple[Verdict, ...]:
        """Those that count towards the accuracy."""
        return tuple(verdict for verdict in self.verdicts if verdict.taught)

    @cached_property
    def gestures(self) -> tuple[Verdict, ...]:
        """Those that should give a command."""
        return tuple(verdict for verdict in self.classified if verdict.meant != NO_COMMAND)

    @cached_property
    def idle(self) -> tuple[Verdict, ...]:
        """Those that should give none."""
        return tuple(verdict for verdict in self.verdicts if verdict.meant == NO_COMMAND)

    @property
    def accuracy(self) -> float | None:
        """Share of whole takes that got their action."""
        return _mean([verdict.right for verdict in self.classified])

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The rows and columns of `confusion`."""
        return tuple(sorted({name for v in self.classified for name in (v.meant, v.chosen)}))

    @property
    def confusion(self) -> Integers:
        """(actions, actions) counts of takes: the row was meant, and the column chosen."""
        counts = np.zeros((len(self.actions),) * 2, int)
        for verdict in self.classified:
            counts[self.actions.index(verdict.meant), self.actions.index(verdict.chosen)] += 1
        return counts

    @cached_property
    def mistakes(self) -> tuple[Verdict, ...]:
        """The takes off the diagonal of `confusion`."""
        return tuple(verdict for verdict in self.classified if not verdict.right)

    @property
    def spotted(self) -> float | None:
        """Share of streamed gestures that gave their command."""
        return _mean([verdict.meant in verdict.commands for verdict in self.gestures])

    @property
    def wrong_commands(self) -> int:
        """Commands for another action during streamed gestures."""
        return sum(command != v.meant for v in self.gestures for command in v.commands)

    @property
    def false_commands(self) -> int:
        """Commands during `none` takes."""
        return sum(len(verdict.commands) for verdict in self.idle)

    @property
    def idle_seconds(self) -> float:
        """Length of the `none` takes."""
        return sum((verdict.seconds for verdict in self.idle), 0.0)

    @property
    def false_commands_per_minute(self) -> float | None:
        """During `none` takes."""
        return 60 * self.false_commands / self.idle_seconds if self.idle_seconds else None

    def delay(self, quantile: float = 0.5) -> float | None:
        """From the start of a gesture's movement to its command, s; by default the median."""
        delays = [verdict.delay for verdict in self.gestures if verdict.delay is not None]
        return float(np.quantile(delays, quantile)) if delays else None


def _mean(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
