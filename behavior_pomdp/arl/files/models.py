"""The files of a reaction model and of a calibrated skin colour."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from behavior_pomdp.arl.channels import Channels
from behavior_pomdp.arl.memory import LONGEST_WINDOW, Memory
from behavior_pomdp.arl.mixture import ConditionalMixture
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.predictor import Predictor
from behavior_pomdp.arl.target import LAGS, Cues, Encoder, Target
from behavior_pomdp.errors import InputError
from behavior_pomdp.gaussians import GaussianMixture
from behavior_pomdp.storage.archive import archive_kind, load_archive, save_archive

if TYPE_CHECKING:
    from behavior_pomdp.arl.perception.skin import SkinColour

REACTION_VERSION = 1
_REACTIONS, _SKIN = "reaction model", "skin colour"
_ENCODER = ("mirror", "retention", "rest", "bounds")
_TARGET = ("centres", "width", "weights", "radius", "pull")

REACTION_KIND, SKIN_KIND = archive_kind(_REACTIONS), archive_kind(_SKIN)
# Release 0.1 did not mark the demo's models, but only they lack forecasters.
DEMO_KIND = archive_kind(
    _REACTIONS, lambda header: header.get("demo", not header.get("forecasters"))
)._replace(name="a model from `arl demo`")


def save_reactions(model: ReactionModel, path: Path, demo: bool = False) -> None:
    """Write a model; with `demo`, as `arl demo`'s own. On any failure `path` is unchanged."""
    predictors = {f"forecast{each.lead}": each for each in model.forecasters}
    predictors |= {f"play_{person}": each for person, each in model.players.items()}
    arrays = {"rest": model.rest, "bounds": model.bounds}
    arrays |= {"centre": model.channels.centre, "scale": model.channels.scale}
    for person, density in model.movements.items():
        arrays |= _flat(f"movement_{person}", density)
    for name, predictor in predictors.items():
        arrays |= _flat(name, predictor.memory)
        for part in ("outputs", "carry", "reach"):
            arrays[f"{name}.{part}"] = getattr(predictor, part)
        for field in fields(ConditionalMixture):
            members = [getattr(member, field.name) for member in predictor.committee]
            arrays[f"{name}.{field.name}"] = np.array(members)
        # The experts are most of the file, and need no more digits.
        arrays[f"{name}.experts"] = arrays[f"{name}.experts"].astype(np.float32)
    for person, target in model.targets.items():
        arrays |= {f"target_{person}.{part}": getattr(target, part) for part in _TARGET}
        arrays |= {f"target_{person}.{part}": getattr(target.encoder, part) for part in _ENCODER}
    header = {
        "channels": model.channels.names,
        "demo": demo,
        "interval": model.interval,
        "forecasters": [[each.lead, each.symmetries] for each in model.forecasters],
        "players": list(model.players),
        "movements": list(model.movements),
        "targets": list(model.targets),
    }
    save_archive(path, _REACTIONS, REACTION_VERSION, header, arrays)


def load_reactions(path: Path) -> ReactionModel:
    """Read a model, or raise an InputError that names the fault."""
    _, header, arrays = load_archive(path, _REACTIONS, REACTION_VERSION)
    with _checking(path):
        channels = Channels(tuple(header["channels"]), arrays["centre"], arrays["scale"])
        model = ReactionModel(
            channels,
            float(header["interval"]),
            tuple(
                _predictor(f"forecast{lead}", arrays, int(lead), tuple(symmetries))
                for lead, symmetries in header["forecasters"]
            ),
            {person: _predictor(f"play_{person}", arrays, 1, ()) for person in header["players"]},
            {
                each: _built(GaussianMixture, f"movement_{each}", arrays)
                for each in header["movements"]
            },
            arrays["rest"],
            arrays["bounds"],
            {each: _target(channels, each, arrays) for each in header.get("targets", ())},
        )
        if model.interval <= 0 or model.channels.scale.min() <= 0:
            raise ValueError("a step or a scale is not above zero")
        # One prediction shows whether the arrays' shapes agree.
        window = np.tile(np.clip(model.rest, *model.bounds), (1, LONGEST_WINDOW, 1))
        model.channels.restore(window)
        for each in (*model.forecasters, *model.players.values()):
            each.expected_change(window, np.zeros(1), model.channels.views(each.symmetries)[-1:])
        for person, target in model.targets.items():
            if not (target.width > 0 < target.radius and 0 <= target.pull <= 1):
                raise ValueError("a target's width, radius or pull is out of range")
            cues = Cues(window[:, 0], window[:, LAGS], np.ones(1))
            pose = window[:, 0, channels.of(person)]
            target.steer(pose, pose, cues)
    return model


def save_skin(colour: "SkinColour", path: Path) -> None:
    """Write a calibration. On any failure `path` is unchanged."""
    arrays = _flat("skin", colour.skin) | _flat("backdrop", colour.backdrop)
    save_archive(path, _SKIN, 1, {"odds": colour.odds}, arrays)


def load_skin(path: Path) -> "SkinColour":
    """Read a calibration, or raise an InputError that names the fault."""
    # It brings numba, for which the commands on tracks need not wait.
    from behavior_pomdp.arl.perception.skin import SkinColour

    _, header, arrays = load_archive(path, _SKIN, 1)
    with _checking(path):
        parts = (_built(GaussianMixture, name, arrays) for name in ("skin", "backdrop"))
        colour = SkinColour(*parts, odds=float(header["odds"]))  # type: ignore[misc]
        colour.mask(np.zeros((1, 1, 3), np.uint8))
    return colour


def _flat(prefix: str, value: Any) -> dict[str, Any]:
    return {f"{prefix}.{field.name}": getattr(value, field.name) for field in fields(value)}


def _built(kind: Any, prefix: str, arrays: Mapping[str, Any]) -> Any:
    return kind(*(arrays[f"{prefix}.{field.name}"][()] for field in fields(kind)))


def _predictor(
    name: str, arrays: Mapping[str, Any], lead: int, symmetries: tuple[str, ...]
) -> Predictor:
    stacks = [arrays[f"{name}.{field.name}"] for field in fields(ConditionalMixture)]
    committee = tuple(
        ConditionalMixture(inputs, gates, experts.astype(float), noise)
        for inputs, gates, experts, noise in zip(*stacks, strict=True)
    )
    outputs, carry, reach = (arrays[f"{name}.{part}"] for part in ("outputs", "carry", "reach"))
    memory = _built(Memory, name, arrays)
    return Predictor(memory, lead, outputs, symmetries, carry, reach, committee)


def _target(channels: Channels, person: str, arrays: Mapping[str, Any]) -> Target:
    encoder, target = (
        {part: arrays[f"target_{person}.{part}"][()] for part in parts}
        for parts in (_ENCODER, _TARGET)
    )
    return Target(Encoder(channels, person, **encoder), **target)


@contextmanager
def _checking(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error!r:.80}): make it again") from error
