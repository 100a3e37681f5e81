"""The files around a model. Nothing that an earlier sitting made is ever lost.

gestures.npz              the model
gestures.params.yaml      motions and mirroring, which the nodes read with the model
gestures_recordings/      a bag for each sitting: everything that the model is trained on
gestures_earlier/N/       what each later sitting replaced or set aside
"""

import os
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.storage.archive import archive_kind
from behavior_pomdp.storage.atomic import replacing
from behavior_pomdp.storage.bags.reader import distinct_bags
from behavior_pomdp.storage.bags.takes import read_takes
from behavior_pomdp.storage.companion import companion_of, revised_companion
from behavior_pomdp.storage.files import visible_entries, writing
from behavior_pomdp.storage.models import KIND, load_model, save_model
from behavior_pomdp.storage.overwrite import check_replaceable


@dataclass
class Stock:
    """What some bags hold."""

    bags: tuple[Path, ...] = ()
    takes: Counter[str] = field(default_factory=Counter)
    """By the action that was right."""
    by_context: dict[str | None, Counter[str]] = field(default_factory=dict)
    """The same, in each context."""
    actions: dict[str, None] = field(default_factory=dict)
    """Every action tried, in order."""
    unusable: list[str] = field(default_factory=list)
    """Why each other bag is left out."""
    mirrored: bool = False
    """Whether the camera mirrored, in the latest bag that `teach` recorded."""

    def add(self, bag: Path, own: bool) -> None:
        """Count a bag's takes."""
        takes = read_takes(bag)
        trials = [trial for take in takes for trial in take.trials]
        if own:
            self.mirrored = takes[-1].mirrored
        self.bags += (bag,)
        for take in takes:
            self.takes.update({trial.action: 1 for trial in take.trials if trial.right})
        for trial in trials:
            self.by_context.setdefault(trial.context, Counter())[trial.action] += trial.right
        self.actions.update(dict.fromkeys(trial.action for trial in trials))


class Workspace:
    """Changes nothing on disk before the first take or model is stored."""

    def __init__(self, model: Path, borrowed: Sequence[Path] = (), force: bool = False) -> None:
        if model.is_dir() or not model.parent.is_dir() or not os.access(model.parent, os.W_OK):
            raise OutputError(
                f"cannot write {model}: name a file in a folder that you may write to"
            )
        check_replaceable(model, archive_kind(KIND), force)
        self.model, self.companion = model, companion_of(model)
        self.recordings = model.with_name(f"{model.stem}_recordings")
        self.kept: Path | None = None
        """Where this sitting put what it replaced."""
        self._borrowed = [bag.resolve() for bag in distinct_bags(borrowed)]
        self._afresh = self._copied = False
        for bag in borrowed:
            if model.resolve().is_relative_to(bag.resolve()):
                raise InputError(f"the output {model} lies in the bag {bag}: choose another")
            read_takes(bag)

    def start_afresh(self) -> None:
        """Learn without the earlier recordings."""
        if inside := [b for b in self._borrowed if b.is_relative_to(self.recordings.resolve())]:
            raise InputError(f"{inside[0]} would be set aside: move it out of its folder first")
        self._afresh = self.recordings.exists()

    def earlier_model(self) -> GestureModel | None:
        """The model that stands at the output, if one does."""
        with suppress(InputError):
            return load_model(self.model)
        return None

    def stock(self) -> Stock:
        """The bags to train on."""
        stock = Stock()
        for bag in [*self._own_bags(), *self._unlinked()]:
            try:
                stock.add(bag, own=bag.parent == self.recordings and not bag.is_symlink())
            except InputError as error:
                stock.unusable.append(str(error))
        return stock

    def new_bag(self) -> Path:
        """An unused path among the recordings."""
        self._settle()
        return _next_in(self.recordings)

    def save(self, model: GestureModel, motions: Mapping[str, Velocity], mirrored: bool) -> None:
        """Write the model, and beside it the new `motions` and whether the camera mirrors."""
        model = replace(model, camera_mirrored=mirrored)
        self._settle()
        text = revised_companion(self.companion, model.actions, motions, mirrored)
        if not self._copied:
            with writing(self.model):
                for path in filter(Path.exists, (self.model, self.companion)):
                    shutil.copy2(path, self._keeping() / path.name)
            self._copied = True
        if text is not None:
            with replacing(self.companion) as scratch:
                scratch.write_text(text, encoding="utf-8")
        with replacing(self.model) as scratch:  # save_model itself knows no --force
            save_model(model, scratch)

    def _own_bags(self) -> list[Path]:
        if self._afresh or not self.recordings.exists():
            return []
        return visible_entries(self.recordings)

    def _unlinked(self) -> list[Path]:
        own = {bag.resolve() for bag in self._own_bags()}
        return [bag for bag in self._borrowed if bag not in own]

    def _settle(self) -> None:
        """Set aside what is to go, and link the borrowed bags, so that later sittings use them."""
        with writing(self.recordings):
            if self._afresh:
                self.recordings.rename(self._keeping() / self.recordings.name)
                self._afresh = False
            self.recordings.mkdir(exist_ok=True)
            for bag in self._unlinked():
                Path(f"{_next_in(self.recordings)}-{bag.name}").symlink_to(bag)

    def _keeping(self) -> Path:
        if self.kept is None:
            folder = self.model.with_name(f"{self.model.stem}_earlier")
            folder.mkdir(exist_ok=True)
            self.kept = _next_in(folder)
            self.kept.mkdir()
        return self.kept


def _next_in(folder: Path) -> Path:
    numbers = [entry.name.partition("-")[0] for entry in visible_entries(folder)]
    return folder / f"{max((int(n) for n in numbers if n.isdecimal()), default=0) + 1:03}"
