"""The takes of a sitting that the operator has answered, on disk and ready for retraining."""

from dataclasses import replace

from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.teaching.journal import Journal
from behavior_pomdp.teaching.watcher import Clip, Watcher
from behavior_pomdp.training.extraction import Recording
from behavior_pomdp.vision.settings import VisionSettings


class Answers:
    """One take is open at a time, and answers go to it."""

    def __init__(self, watcher: Watcher, journal: Journal) -> None:
        self._watcher, self._journal = watcher, journal
        self.recordings: list[Recording] = []
        """The takes that have an answer."""
        self.count = 0
        """Answers so far."""
        self.current = Recording((), ())

    @property
    def vision(self) -> VisionSettings:
        """How the recordings were measured."""
        return self._watcher.vision

    def open(self, clip: Clip) -> None:
        """Store a new take."""
        self._journal.add_take(f"movement {len(self.recordings) + 1}", clip)
        self.current = Recording(self._watcher.measure(clip), ())

    def add(self, action: str, right: bool) -> None:
        """Store that `action` was right or wrong for the open take."""
        trial = Trial(action, right)
        self._journal.add_trial(trial)
        if self.current.trials:
            self.recordings.pop()
        self.current = replace(self.current, trials=(*self.current.trials, trial))
        self.recordings.append(self.current)
        self.count += 1
