"""The gesture model's file. docs/models.md describes the format."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.decision import packing
from behavior_pomdp.decision.factors import is_distribution
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.displays.coupled import CoupledHMM, Senses
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.displays.repertoire import Course, Repertoire, Variant
from behavior_pomdp.displays.ticks import Pace
from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.model import GestureModel, TakeNote
from behavior_pomdp.storage.archive import load_archive, save_archive
from behavior_pomdp.vision.features import VisionSettings

KIND = "gesture model"
VERSION = 1
_TABLES = ("first_pose", "first_motion", "next_pose", "next_motion")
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
    """Read and check a model."""
    _, header, arrays = load_archive(Path(path), KIND, VERSION)
    try:
        return _unpack(header, arrays)
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged ({cause}): copy it again or train again") from error


def _pack(model: GestureModel) -> tuple[dict[str, Any], dict[str, Any]]:
    repertoire, senses = model.repertoire, model.repertoire.senses
    models, courses = [variant.model for variant in repertoire.variants], repertoire.courses
    task, learned = packing.pack(model.behaviour)
    header = {
        "vision": asdict(model.vision),
        "mirrored": model.mirrored,
        "pace": asdict(repertoire.pace),
        "trust": [senses.flow_trust, senses.pose_trust],
        "behaviour": task,
        "takes": [asdict(note) for note in model.takes],
    }
    arrays: dict[str, Any] = {
        **learned,
        **{name: np.array([getattr(m.chains, name) for m in models]) for name in _TABLES},
        "displays": repertoire.owners,
        "shares": np.array([variant.share for variant in repertoire.variants]),
        "paths": np.array([course.paths for course in courses]),
        "courses": np.array([(c.length, c.pause, c.ticks, c.duration) for c in courses]),
        "log_sizes": np.array([course.log_size for course in courses]),
        "examples": model.examples,
    }
    for chain in ("flow", "pose"):
        arrays[f"{chain}_weights"] = np.array([getattr(m, f"{chain}_weights") for m in models])
        for part in ("means", "covariances"):
            arrays[f"{chain}_{part}"] = np.array([getattr(getattr(m, chain), part) for m in models])
            arrays[f"broad_{chain}_{part}"] = getattr(getattr(senses, chain), part)
    return header, arrays


def _unpack(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> GestureModel:
    vision = VisionSettings(**{**header["vision"], "box": tuple(header["vision"]["box"])})
    behaviour = packing.unpack(header["behaviour"], arrays)
    repertoire = _repertoire(header, arrays, vision)
    _require(set(repertoire.owners) == set(range(behaviour.display_count)), "displays")
    examples = arrays["examples"]
    _require(examples.dtype == np.uint8 and examples.ndim == 4, "examples")
    _require(len(examples) == len(repertoire.variants), "examples")
    takes = tuple(TakeNote(**note) for note in header["takes"])
    for note in takes:
        _require(note.display in range(behaviour.display_count), "takes")
        _require(all(isinstance(text, str) for text in (note.name, note.bag)), "takes")
        _require(note.said is None or note.said in behaviour.task.actions, "takes")
    _require(isinstance(header["mirrored"], bool), "mirrored")
    return GestureModel(vision, header["mirrored"], repertoire, behaviour, takes, examples)


def _repertoire(
    header: Mapping[str, Any], arrays: Mapping[str, Any], vision: VisionSettings
) -> Repertoire:
    count, poses, motions = arrays["first_motion"].shape

    def array(name: str, *shape: int, positive: bool = False) -> Floats:
        _require(arrays[name].shape == shape and abs(arrays[name]).max() < 1e9, name)
        _require(not positive or (arrays[name] > 0).all(), name)
        return np.asarray(arrays[name], np.float64)

    def states(name: str, d: int, *shape: int) -> tuple[Floats, Floats]:
        covariances = array(f"{name}_covariances", *shape, d, d)
        _require(np.linalg.eigvalsh(covariances).min() > 1e-12, f"{name}_covariances")
        return array(f"{name}_means", *shape, d), covariances

    shapes = [(poses,), (poses, motions), (poses, motions, poses), (poses, motions, motions)]
    tables = [array(n, count, *s, positive=True) for n, s in zip(_TABLES, shapes, strict=True)]
    _require(all(map(is_distribution, tables)), "the chains' tables")
    d, k = vision.flow_size, vision.pose_size
    flow, pose = states("flow", d, count, motions), states("pose", k, count, poses)
    weights = array("flow_weights", count, d), array("pose_weights", count, k)
    displays, shares = array("displays", count), array("shares", count, positive=True)
    variants = tuple(
        Variant(
            int(displays[v]),
            float(shares[v]),
            CoupledHMM(
                Chains(*(table[v] for table in tables)),
                Gaussians(flow[0][v], flow[1][v]),
                Gaussians(pose[0][v], pose[1][v]),
                weights[0][v],
                weights[1][v],
            ),
        )
        for v in range(count)
    )
    paths, figures = array("paths", count, motions), array("courses", count, 4)
    _require(paths.min() >= 0 and figures.min() >= 0, "courses")
    rows = np.column_stack([figures, array("log_sizes", count)]).tolist()
    courses = tuple(Course(own, *row) for own, row in zip(paths, rows, strict=True))
    pace = Pace(**header["pace"])
    _require(0.01 <= pace.tick <= 1 and 0.001 <= pace.speed <= 1000, "pace")
    _require(len(header["trust"]) == 2 and all(0 <= t <= 1 for t in header["trust"]), "trust")
    broad = Gaussians(*states("broad_flow", d, 1)), Gaussians(*states("broad_pose", k, 1))
    return Repertoire(pace, Senses(*broad, *header["trust"]), variants, courses)


def _require(condition: object, part: str) -> None:
    if not condition:
        raise ValueError(f"{part} does not fit the rest")
