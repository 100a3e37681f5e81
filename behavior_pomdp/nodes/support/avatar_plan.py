"""Which of the avatar's nodes to start, for the launch file and for `arl run` alike.

`ros2 launch` runs on the system's Python, so nothing here may need more than NumPy and PyYAML.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from behavior_pomdp.arl.channels import BLOB_PARTS, KEYPOINT_PARTS, PEOPLE, partner_of
from behavior_pomdp.arl.files.models import load_reactions
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.typed import read_yaml

_CHOICES = {
    "mode": ("training", "interaction", "feedback"),
    "plays": PEOPLE,
    "tracker": ("auto", "keypoints", "blobs"),
}
_FIGURES = {"a": (-0.9, "blue"), "b": (0.9, "green")}


class Planned(NamedTuple):
    """One node."""

    kind: str
    below: str
    """Its namespace, relative to that of the whole."""
    values: dict[str, str | float | bool]
    """Parameters. Empty text leaves the default."""
    remappings: dict[str, str]
    """A name that starts with ../ is relative to the namespace of the whole."""

    def topics(self, namespace: str) -> list[tuple[str, str]]:
        """The remappings, when the whole is in this absolute namespace."""
        above = namespace.rstrip("/") + "/"
        return [(old, new.replace("../", above)) for old, new in self.remappings.items()]


class Plan(NamedTuple):
    """The reactor or the recorder, and then the nodes of each person."""

    nodes: list[Planned]
    pictures: dict[str, str]
    """For each person who is tracked, the topic of their annotated pictures."""

    @property
    def rviz_remappings(self) -> list[tuple[str, str]]:
        """What points the displays of rviz/avatar.rviz at these pictures."""
        return [(f"{person}/keypoint_image", topic) for person, topic in self.pictures.items()]


def plan_avatar(given: Mapping[str, str]) -> Plan:
    """`given` are the arguments of launch/avatar.launch.py. The image topics may be left out."""
    for name, choices in _CHOICES.items():
        if given[name] not in choices:
            raise InputError(f"{name} is {given[name]!r}: use {' or '.join(choices)}")
    training, plays, tracker = given["mode"] == "training", given["plays"], _tracker(given)
    feedback = given["mode"] == "feedback" or ""
    nodes = [
        Planned("track_recorder", "", {"bag": given["bag"]}, {})
        if training
        else Planned(
            "reactor", "", {"model": given["model"], "plays": plays, "feedback": feedback}, {}
        )
    ]
    pictures = {}
    for person, (offset, colour) in _FIGURES.items():
        played = person == plays and not training
        source, image = given[f"{person}_source"], given.get(f"{person}_image", "image_raw")
        camera = {} if image == "image_raw" else {"image_raw": image}
        # With a camera of their own, a second person can take the avatar's part.
        if not played or source or camera:
            nodes.append(Planned(f"{tracker}_tracker", person, {"source": source}, camera))
            pictures[person] = f"{person}/{tracker}_image"
        looks: dict[str, str | float] = {"offset": offset, "colour": "amber" if played else colour}
        nodes.append(
            Planned("stick_figure", person, looks, {"tracks": "../avatar"} if played else {})
        )
    return Plan(nodes, pictures)


def _tracker(given: Mapping[str, str]) -> str:
    """`keypoint` or `blob`: the one asked for, or the one that gives the model's channels."""
    config = read_yaml(Path(given["config"])) if given["config"] else {}
    trackers = {"keypoint": KEYPOINT_PARTS, "blob": BLOB_PARTS}
    if given["tracker"] != "auto":
        names = [given["tracker"].removesuffix("s")]
    else:
        # Whoever has set up the blob tracker, as with gloves, expects it to run.
        names = sorted(trackers, reverse=not any(key.endswith("blob_tracker") for key in config))
    if given["mode"] == "training" or not given["model"]:
        return names[0]
    partner = partner_of(given["plays"])
    needed = load_reactions(Path(given["model"]).expanduser()).channels.parts(partner)
    lacking = {name: [part for part in needed if part not in trackers[name]] for name in names}
    best = min(names, key=lambda name: len(lacking[name]))
    # Without a camera, some other node may be publishing the tracks.
    if lacking[best] and given[f"{partner}_source"]:
        raise InputError(
            f"{given['model']} needs the channel {partner}_{lacking[best][0]}, which the {best} "
            "tracker does not give: choose the tracker that it was trained on, or give no source "
            f"and publish {partner}/tracks yourself"
        )
    return best
