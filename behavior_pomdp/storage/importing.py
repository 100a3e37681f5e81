"""Turning folders of <action>/<clip>, or of <context>/<action>/<clip>, into a training bag.

Each clip is stored once. Every action is then tried on it, and the feedback is what the operator
would have given (Hoey and Little, section 5.2), so the bag holds trials and no gesture labels.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from behavior_pomdp import limits
from behavior_pomdp.decision.task import Task
from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.storage.atomic import replacing
from behavior_pomdp.storage.bags.parts import METADATA, is_storage_name
from behavior_pomdp.storage.bags.reader import is_bag
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial, action_name, read_takes
from behavior_pomdp.storage.bags.writer import STORAGE
from behavior_pomdp.storage.contexts import check_teachable, every_context
from behavior_pomdp.storage.files import natural_key, reading, visible_entries, writing
from behavior_pomdp.storage.media.clips import is_clip, list_stills, read_clip
from behavior_pomdp.storage.overwrite import Kind, check_replaceable


@dataclass(frozen=True)
class Clip:
    """A clip, the action that it asks for, and its path as reports show it."""

    path: Path
    action: str
    name: str
    context: str | None = None


@dataclass(frozen=True)
class ImportSummary:
    """What an import wrote: the takes of each action, and the pictures in all."""

    takes: dict[str, int]
    pictures: int


def find_clips(folders: Sequence[Path], first: int | None = None) -> list[Clip]:
    """The clips under FOLDER/<action>/, by action, then by folder, then in natural order.

    `first` keeps only that many for each action, in each context.
    """
    if first is not None and first < 1:
        raise InputError(f"--first must be at least 1, not {first}")
    folders = list({Path(folder).resolve(): Path(folder) for folder in folders}.values())
    by_action: dict[str, list[Clip]] = {}
    for folder in folders:
        with reading(folder):
            clips = list(_clips_under(folder, named=len(folders) > 1))
        if not clips:
            raise InputError(
                f"{folder} has no clips: lay it out as <action>/<clip>, such as left/take1.mp4, "
                "or left/take1/0001.png for stills"
            )
        for clip in clips:
            by_action.setdefault(clip.action, []).append(clip)
    limits.check_limit(len(by_action), limits.ACTIONS, ", ".join(map(str, folders)), "actions")
    actions = sorted(by_action, key=natural_key)
    found, counts = [], Counter[tuple[str, str | None]]()
    for clip in (clip for action in actions for clip in by_action[action]):
        counts[clip.action, clip.context] += 1
        if first is None or counts[clip.action, clip.context] <= first:
            found.append(clip)
    return found


def _clips_under(folder: Path, named: bool) -> Iterator[Clip]:
    for action in filter(Path.is_dir, visible_entries(folder)):
        entries = visible_entries(action)
        clips = [entry for entry in entries if is_clip(entry)]
        if "=" in action.name and not clips:
            for inner in _clips_under(action, named=True):
                name = inner.path if named else inner.path.relative_to(folder)
                context = ", ".join(filter(None, (action.name, inner.context)))
                yield replace(inner, name=name.as_posix(), context=context)
            continue
        if not clips and len(list_stills(action)) > 1:
            raise InputError(
                f"{action} holds loose stills: put each take's in a folder of its own, "
                f"such as {action / 'take1'}"
            )
        for entry in entries:
            if entry.is_dir() and any(map(is_clip, visible_entries(entry))) and entry not in clips:
                raise InputError(
                    f"the clips in {entry} lie too deep: lay {folder} out as <action>/<clip>"
                )
        if entries and not clips and not is_bag(action):
            logging.getLogger(__name__).warning(
                "left out %r, which holds no video and no folder of stills", str(action)
            )
        for clip in clips:
            name = clip if named else clip.relative_to(folder)
            yield Clip(clip, action_name(action.name), name.as_posix())


def import_clips(
    folders: Sequence[Path],
    output: Path,
    *,
    mirrored: bool = False,
    first: int | None = None,
    fps: float | None = None,
    force: bool = False,
    task: Task | None = None,
    context: str | None = None,
    progress: Callable[[list[Clip]], Iterable[Clip]] = iter,
) -> ImportSummary:
    """Write the clips of `folders` to the bag `output`, which a failure leaves as it was.

    Only an earlier import is replaced or, with `force`, any other bag or file that is no input.
    A clip outside a context's folder is filed in `context`, or else in every context of `task`.
    """
    clips, output = find_clips(folders, first), Path(output)
    named = {*filter(None, (context, *(clip.context for clip in clips)))}
    if task:
        check_teachable(task, (clip.action for clip in clips), named)
    elif named:
        raise InputError(f"the context {min(named)!r} needs a task: add --task NAME_OR_FILE")
    usual = [context] if context or all(clip.context for clip in clips) else every_context(task)
    _check_expendable(output, clips)
    check_replaceable(output, Kind("a bag from `import-clips`", _is_import), force)
    takes = dict.fromkeys((clip.action for clip in clips), 0)
    pictures = 0
    with replacing(output, folder=True) as scratch, TakeWriter(scratch, mirrored) as writer:
        for clip in progress(clips):
            contexts = [clip.context] if clip.context else usual
            trials = [Trial(a, a == clip.action, where) for where in contexts for a in takes]
            pictures += writer.add_take(clip.name, read_clip(clip.path, fps), trials)
            takes[clip.action] += 1
    return ImportSummary(takes, pictures)


def _check_expendable(path: Path, clips: Sequence[Clip]) -> None:
    """Not even `force` removes an input, or a folder that holds more than one bag's files."""
    with writing(path):
        if any(path.resolve().is_relative_to(clip.path.resolve()) for clip in clips):
            raise OutputError(f"the output {path} is an input, or lies in one: choose another name")
        for entry in sorted(path.iterdir()) if path.is_dir() else []:
            name = re.sub("-(wal|shm|journal)$", "", entry.name)
            if not (entry.is_file() and (is_storage_name(name) or name in (METADATA, ".DS_Store"))):
                raise OutputError(
                    f"{path} holds {entry.name} and is not just a bag, so it stays: "
                    "choose another name"
                )


def _is_import(path: Path) -> bool:
    """Only an import names each take <action>/<clip>, and stores them action by action."""
    if not (path / STORAGE).is_file():
        return False
    takes = read_takes(path)
    actions = [action_name(Path(take.name).parent.name) for take in takes]
    return actions == sorted(actions, key=natural_key) and all(
        any(trial.right and trial.action == action for trial in take.trials)
        for action, take in zip(actions, takes, strict=True)
    )
