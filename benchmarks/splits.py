"""How the real recordings divide into takes to learn from and takes to test on."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from behavior_pomdp.storage.importing import Clip, find_clips, import_clips
from support.recordings import RECORDINGS


@dataclass(frozen=True)
class Split:
    """No clip is on both sides."""

    taught: tuple[Clip, ...]
    tested: tuple[Clip, ...]


def first_takes(count: int, *sets: str) -> Split:
    """The first takes of each gesture, and all the later ones."""
    folders = [RECORDINGS / name for name in sets]
    taught = find_clips(folders, count)
    return Split(tuple(taught), tuple(clip for clip in find_clips(folders) if clip not in taught))


def people_left_out() -> list[Split]:
    """arm-gestures, whose clips are named <person>_<take>."""
    clips = find_clips([RECORDINGS / "arm-gestures"])
    return _left_out(clips, [*map(person_of, clips)])


def conditions_left_out() -> list[Split]:
    """far-hand, whose clips are named for their distance and background."""
    clips = find_clips([RECORDINGS / "far-hand"])
    return _left_out(clips, [clip.path.stem for clip in clips])


def named_people(name: str, tested: Collection[str], actions: Collection[str] = ()) -> Split:
    """A set of clips named <person>_…, with these people left out. No `actions` means all."""
    clips = [c for c in find_clips([RECORDINGS / name]) if c.action in actions or not actions]
    return Split(*(tuple(c for c in clips if (person_of(c) in tested) == own) for own in (0, 1)))


def distances_left_out(clips: Sequence[Clip]) -> list[Split]:
    """Each person of body-commands, taught at two distances and tested at the third."""
    people = [[c for c in clips if person_of(c) == p] for p in sorted(set(map(person_of, clips)))]
    return [s for own in people for s in _left_out(own, [c.path.stem.split("_")[1] for c in own])]


def person_of(clip: Clip) -> str:
    """Whose clip it is."""
    return clip.path.stem.split("_")[0]


def misfiled(alike: bool) -> Split:
    """12 takes of each swipe, every sixth under another action: the same one twice if `alike`."""
    split = first_takes(12, "swipes")
    actions, seen, taught = sorted({clip.action for clip in split.taught}), Counter[str](), []
    for clip in split.taught:
        seen[clip.action] += 1
        slips, rest = divmod(seen[clip.action], 6)
        shift = 0 if rest else 1 if alike else slips
        filed = actions[(actions.index(clip.action) + shift) % len(actions)]
        taught.append(replace(clip, action=filed))
    return replace(split, taught=tuple(taught))


def unlike_gestures() -> Split:
    """The swipes, where thumbs_up also means forward and close_fist also means stop."""
    split = first_takes(11, "swipes", "hand-shapes")
    meanings = {name: name for name in ("left", "right", "forward", "stop")}
    meanings |= {"thumbs_up": "forward", "close_fist": "stop"}
    taught, tested = (
        tuple(replace(c, action=meanings[c.action]) for c in clips if c.action in meanings)
        for clips in (split.taught, split.tested)
    )
    return Split(taught, tested)


def imported(clips: tuple[Clip, ...], folder: Path) -> Path:
    """File the clips under their actions in `folder`, and import them into a bag there."""
    for number, clip in enumerate(clips):
        link = folder / "clips" / clip.action / f"{number}{clip.path.suffix}"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(clip.path.resolve())
    import_clips([folder / "clips"], folder / "takes.bag")
    return folder / "takes.bag"


def _left_out(clips: list[Clip], groups: list[str]) -> list[Split]:
    pairs = list(zip(clips, groups, strict=True))
    return [
        Split(tuple(c for c, g in pairs if g != out), tuple(c for c, g in pairs if g == out))
        for out in sorted(set(groups))
    ]
