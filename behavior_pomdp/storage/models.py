"""The gesture model's file. docs/models.md describes the format."""

from collections.abc import Mapping
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision import packing
from behavior_pomdp.decision.factors import is_distribution
from behavior_pomdp.displays.chains import TABLES, Chains
from behavior_pomdp.displays.channels import Channel
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.phases import PHASE_TABLES, PHASES, Phases
from behavior_pomdp.displays.repertoire import Calibration, Repertoire, Variant
from behavior_pomdp.displays.ticks import Pace
from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.model import GestureModel, TakeNote
from behavior_pomdp.storage.archive import load_archive, save_archive
from behavior_pomdp.storage.model_header import KIND, VERSION, model_file
from behavior_pomdp.storage.model_migration import from_format_1
from behavior_pomdp.vision.constants import compiled_constants
from behavior_pomdp.vision.settings import AUTO, BodySettings, VisionSettings

_CHANNEL = ("trust", "outliers", "near_width", "near_outliers")
_DAMAGE = (InputError, KeyError, IndexError, TypeError, ValueError, AttributeError)


def save_model(model: GestureModel, path: Path) -> None:
    """Write the model, if it would load again. On any failure `path` is unchanged."""
    header, arrays = _pack(model)
    try:
        _unpack(header, arrays)
    except _DAMAGE as error:
        raise OutputError(f"{path} was not written, as the model is not valid: {error}") from error
    save_archive(Path(path), KIND, VERSION, header, arrays)


def load_model(path: Path) -> GestureModel:
    """Read and check a model. The name `starter` means the shipped one."""
    version, header, arrays = load_archive(model_file(path), KIND, VERSION)
    try:
        return _unpack(*(from_format_1(header, arrays) if version == 1 else (header, arrays)))
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged ({cause}): copy it again or train again") from error


def _pack(model: GestureModel) -> tuple[dict[str, Any], dict[str, Any]]:
    repertoire = model.repertoire
    models = [variant.model for variant in repertoire.variants]
    task, learned = packing.pack(model.behaviour)
    header = {
        "vision": asdict(model.vision),
        "constants": compiled_constants(model.vision.front_end),
        "mirrored": model.mirrored,
        "camera_mirrored": model.camera_mirrored,
        "pace": asdict(repertoire.pace),
        "channels": [{name: getattr(c, name) for name in _CHANNEL} for c in repertoire.channels],
        "calibration": asdict(repertoire.calibration),
        "behaviour": task,
        "takes": [asdict(note) for note in model.takes],
    }
    arrays: dict[str, Any] = {
        **learned,
        **{name: np.array([getattr(m.chains, name) for m in models]) for name in TABLES},
        **{name: np.array([getattr(p, name) for p in repertoire.phases]) for name in PHASE_TABLES},
        "displays": repertoire.owners,
        "shares": np.array([variant.share for variant in repertoire.variants]),
        "examples": model.examples,
    }
    for index, channel in enumerate(repertoire.channels):
        arrays[f"weights_{index}"] = np.array([m.weights[index] for m in models])
        for part in ("means", "covariances"):
            arrays[f"{part}_{index}"] = np.array([getattr(m.states[index], part) for m in models])
            arrays[f"broad_{part}_{index}"] = getattr(channel.broad, part)
    for index, own in enumerate(repertoire.postures if repertoire.posture_count else (), 1):
        arrays |= {
            f"posture_means_{index}": own.means,
            f"posture_covariances_{index}": own.covariances,
        }
    return header, arrays


def _unpack(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> GestureModel:
    stored = header["vision"]
    vision = VisionSettings(
        **{**stored, "box": tuple(stored["box"]), "body": BodySettings(**stored["body"])}
    )
    _require(vision.front_end != AUTO, "the front end")
    for name, value in compiled_constants(vision.front_end).items():
        _require(header["constants"].get(name, value) == value, f"the constant {name}")
    behaviour = packing.unpack(header["behaviour"], arrays)
    repertoire = _repertoire(header, arrays, vision)
    _require(set(repertoire.owners) == set(range(behaviour.display_count)), "displays")
    examples = arrays["examples"]
    _require(examples.dtype == np.uint8 and examples.ndim == 4, "examples")
    _require(len(examples) in range(1, len(repertoire.variants) + 1), "examples")
    takes = tuple(TakeNote(**note) for note in header["takes"])
    for note in takes:
        _require(note.display in range(behaviour.display_count), "takes")
        _require(all(isinstance(text, str) for text in (note.name, note.bag)), "takes")
        _require(note.said is None or note.said in behaviour.task.actions, "takes")
    mirrored, camera = header["mirrored"], header["camera_mirrored"]
    _require(isinstance(mirrored, bool) and isinstance(camera, bool), "mirrored")
    return GestureModel(vision, mirrored, repertoire, behaviour, takes, examples, camera)


def _repertoire(
    header: Mapping[str, Any], arrays: Mapping[str, Any], vision: VisionSettings
) -> Repertoire:
    count, poses, motions = arrays["first_motion"].shape

    def array(name: str, *shape: int, positive: bool = False) -> Floats:
        _require(arrays[name].shape == shape and abs(arrays[name]).max() < 1e9, name)
        _require(not positive or (arrays[name] > 0).all(), name)
        return np.asarray(arrays[name], np.float64)

    def gaussians(name: str, *shape: int) -> tuple[Floats, Floats]:
        covariances = array(name.format("covariances"), *shape, shape[-1])
        _require(np.linalg.eigvalsh(covariances).min() > 1e-12, name.format("covariances"))
        return array(name.format("means"), *shape), covariances

    shapes = [(poses,), (poses, motions), (poses, motions, poses), (poses, motions, motions)]
    tables = [array(n, count, *s, positive=True) for n, s in zip(TABLES, shapes, strict=True)]
    _require(all(map(is_distribution, tables)), "the chains' tables")
    kinds = [(vision.flow_size, True), *((block.size, block.dynamic) for block in vision.blocks)]
    _require(len(header["channels"]) == len(kinds), "channels")
    channels, states, weights = [], [], []
    for index, ((size, dynamic), own) in enumerate(zip(kinds, header["channels"], strict=True)):
        _require(0 <= own["trust"] <= 10 and 1 <= own["near_width"] <= 100, "channels")
        _require(0 < own["outliers"] < 1 and 0 < own["near_outliers"] < 1, "channels")
        broad = Gaussians(*gaussians(f"broad_{{}}_{index}", 1, size))
        channels.append(Channel(broad, dynamic=dynamic, **own))
        states.append(gaussians(f"{{}}_{index}", count, motions if dynamic else poses, size))
        weights.append(array(f"weights_{index}", count, size))
    displays, shares = array("displays", count), array("shares", count, positive=True)
    variants = tuple(
        Variant(
            int(displays[v]),
            float(shares[v]),
            CoupledHMM(
                Chains(*(table[v] for table in tables)),
                tuple(Gaussians(means[v], covariances[v]) for means, covariances in states),
                tuple(own[v] for own in weights),
            ),
        )
        for v in range(count)
    )
    occupancy, steps, activity = (
        array(name, count, PHASES, *shape, positive=True)
        for name, shape in zip(PHASE_TABLES, [(poses, motions), (3,), ()], strict=True)
    )
    whole = is_distribution(occupancy.reshape(count, PHASES, -1)) and is_distribution(steps)
    _require(whole and activity.max() < 1, "the phases")
    phases = tuple(Phases(*own) for own in zip(occupancy, steps, activity, strict=True))
    pace, calibration = Pace(**header["pace"]), Calibration(**header["calibration"])
    _require(0.01 <= pace.tick <= 0.2 and all(0.001 <= n <= 1000 for n in astuple(pace)), "pace")
    _require(0 < calibration.temper < 1000 and abs(calibration.reluctance) < 100, "calibration")
    known = len(arrays.get("posture_means_1", ()))
    postures = tuple(
        Gaussians(*gaussians(f"posture_{{}}_{index}", known, block.size))
        for index, block in enumerate(vision.blocks if known else (), 1)
    )
    return Repertoire(pace, tuple(channels), variants, phases, calibration, postures)


def _require(condition: object, part: str) -> None:
    if not condition:
        raise ValueError(f"{part} does not fit the rest")
