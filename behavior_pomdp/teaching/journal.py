"""The bag of one sitting. It is whole on disk after every call."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from behavior_pomdp.storage.bags.takes import TakeWriter, Trial
from behavior_pomdp.teaching.watcher import Clip


class Journal:
    """Asks `new_bag` for a path at the first take, so that a sitting without takes leaves none."""

    def __init__(
        self, new_bag: Callable[[], Path], mirrored: bool, contexts: Sequence[str | None] = (None,)
    ) -> None:
        self._contexts = contexts
        self._new_bag, self._mirrored = new_bag, mirrored
        self._writer: TakeWriter | None = None

    def add_take(self, name: str, clip: Clip, trials: Iterable[Trial] = ()) -> None:
        """Store a take, with its trials in each context. Training passes over one that has none."""
        self._writer = self._writer or TakeWriter(self._new_bag(), self._mirrored)
        filed = [replace(trial, context=each) for trial in trials for each in self._contexts]
        self._writer.add_take(name, clip, filed)

    def add_trial(self, trial: Trial) -> None:
        """Store an answer about the latest take."""
        assert self._writer is not None
        self._writer.add_trial(trial.action, trial.right)

    def discard(self) -> None:
        """Withdraw the latest take that still stands."""
        assert self._writer is not None
        self._writer.discard()

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()
