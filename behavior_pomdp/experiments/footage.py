"""Video for the experiments, taken through a training bag and the tracker as any user's is."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.errors import InputError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import Frames
from behavior_pomdp.sim.faces import FACE_BOX, GeneratedFace
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial
from behavior_pomdp.storage.files import visible_entries
from behavior_pomdp.storage.media.clips import is_clip, read_clip
from behavior_pomdp.training import read_footage
from behavior_pomdp.training.extraction import Footage, Recording
from behavior_pomdp.vision.settings import VisionSettings


def measured(takes: Iterable[Frames], vision: VisionSettings | None = None) -> Footage:
    """The features of some takes. Each experiment then gives them trials of its own."""
    with TemporaryDirectory() as folder:
        bag = Path(folder) / "takes"
        with TakeWriter(bag) as writer:
            for frames in takes:
                writer.add_take("", frames, [Trial("watch", False)])
        return read_footage([bag], vision)


def face_footage(face: GeneratedFace, names: Sequence[str]) -> Footage:
    """One take of each name, with the region fixed on the head."""
    return measured(map(face.take, names), VisionSettings("fixed", FACE_BOX))


def real_clips(folder: Path, takes: int) -> list[Path]:
    """The first clips of the four gestures in `folder`/<gesture>/, one of each in turn."""
    gestures = [entry for entry in visible_entries(folder) if entry.is_dir()]
    clips = [[path for path in visible_entries(g) if is_clip(path)][:takes] for g in gestures]
    if len(clips) != 4 or min(map(len, clips)) < takes:
        raise InputError(f"{folder} must hold 4 folders, one a gesture, of {takes} clips or more")
    return [path for turn in zip(*clips, strict=True) for path in turn]


def real_footage(clips: Sequence[Path]) -> Footage:
    """The features of some clips."""
    return measured(map(read_clip, clips))


def log_likelihoods(model: GestureModel, recordings: Sequence[Recording]) -> Floats:
    """(recordings, displays), each recording taken as one display."""
    takes = [ticks_of(recording.features, model.repertoire.pace) for recording in recordings]
    if any(ticks is None for ticks in takes):
        raise InputError("a clip is too short to show movement: use clips of 1 s or more")
    return model.repertoire.log_likelihoods([ticks.trimmed() for ticks in takes if ticks])
