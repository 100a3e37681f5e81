"""The nodes' parameters: the shipped file, the model's, then the user's files and `-p` rules.

They are read here and not by rcl, which passes over a misspelt name in silence. A limit on speed
that is silently ignored is a hazard.
"""

import difflib
import json
import logging
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from behavior_pomdp.driving.settings import NEAREST, PURSUITS, Call, DrivingSettings
from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError
from behavior_pomdp.resources import share_path
from behavior_pomdp.storage.companion import companion_of
from behavior_pomdp.storage.text import suggestion
from behavior_pomdp.storage.typed import Section, check_keys, read_yaml

NODES = ("camera_tracker", "display_recognizer", "belief_updater", "policy_executor", "watchdog")
"""In the order in which data flows."""

_HEADING = "ros__parameters"
_EVERY_NODE = "/**"
_CHOICES = {
    "image_transport": ("auto", "raw", "compressed"),
    "command_type": ("auto", "twist", "twist_stamped"),
}
_FASTEST_COMMANDS = 200.0
BINDINGS = ("velocities", "calls")
"""The parameters that say what each action does."""
_CALL_KINDS = ("service", "action", "topic")
_PARTS = {"velocities": ("linear", "angular", "time"), "calls": (*_CALL_KINDS, "type", "message")}
# Other packages' nodes have parameters of these names too.
_COMMON_NAMES = {"frame_id", "image_transport", "model", "scan_topic", "source", "use_sim_time"}


@dataclass(frozen=True)
class _Layer:
    """Values for the nodes that `pattern` names.

    Velocities are `velocities.ACTION`. Times and the parts of calls have their full dotted names.
    """

    pattern: str
    values: dict[str, Any]
    place: str
    """The file and line, or the rule."""

    @property
    def names_namespace(self) -> bool:
        return "/" in self.pattern and not self.pattern.lstrip("/").startswith("*")

    def applies(self, kind: str, full_name: str) -> bool:
        if self.pattern == f"{_EVERY_NODE}/{kind}":
            return True
        if "/" not in self.pattern:
            # To rcl a bare name means the root namespace, which is seldom what its author meant.
            return self.pattern in (kind, full_name.rpartition("/")[2])
        wanted = "/" + self.pattern.lstrip("/")
        return any(fnmatchcase(full_name, p) for p in (wanted, wanted.replace("/**/", "/")))


class Unfiled(Section):
    """Values that come from no file, so that messages name `place` and not a line."""

    def __init__(self, place: str) -> None:
        super().__init__(Path(), 0)
        self._place = place

    def where(self, key: str | None = None) -> str:
        return self._place


class Parameters:
    """Everything that the command line says of parameters, checked."""

    def __init__(self, words: Sequence[str] = ()) -> None:
        self._words = words
        self.other_arguments: list[str] = []
        """The words that are for rcl: remappings, log levels and so on."""
        shipped = dict(_sections(read_yaml(share_path("config/behavior_pomdp.yaml"))))
        self._defaults = {
            kind: {**shipped[_EVERY_NODE], **shipped.get(f"{_EVERY_NODE}/{kind}", {})}
            for kind in NODES
        }
        self._layers = [self._layer(*entry) for entry in shipped.items()]
        remaining = iter(words)
        for word in remaining:
            if word == "--params-file":
                self._add_file(Path(_value_after(word, remaining)))
            elif word in ("-p", "--param"):
                self._add_rule(_value_after(word, remaining))
            else:
                self.other_arguments.append(word)
        self._add_companion(after=len(shipped))
        for kind in NODES:
            self.of(kind)

    def of(self, kind: str, full_name: str = "") -> dict[str, Any]:
        """The values for the node of this kind that runs under `full_name`.

        Raises if some are for another namespace alone, unless this node has a section for its
        own namespace too, as in a file that several robots share.
        """
        values: dict[str, Any] = {}
        own, full_name = self._defaults[kind], full_name or self._default_name(kind)
        layers = [layer for layer in self._layers if layer.applies(kind, full_name)]
        shared_file = any(layer.names_namespace for layer in layers)
        for layer in self._layers:
            given = {k: v for k, v in layer.values.items() if k.partition(".")[0] in own}
            for_another_kind = layer.pattern.rpartition("/")[2] in {*NODES} - {kind}
            if layer in layers:
                for name, value in given.items():
                    if isinstance(value, _Component):
                        value = Velocity(**{**vars(values.get(name, Velocity())), **value})
                    values[name] = value
            elif given and not (shared_file or for_another_kind):
                raise InputError(
                    f"{layer.place}: the settings for {layer.pattern} would not reach {full_name}: "
                    f"give --ros-args -r __ns:=/NAME, or head them `{kind}:` for any namespace"
                )
        return values

    def _default_name(self, kind: str) -> str:
        rules = (re.fullmatch(rf"(?:{kind}:)?__ns:=(.*)", word) for word in self.other_arguments)
        return next((rule[1].rstrip("/") for rule in rules if rule), "") + f"/{kind}"

    def read_again(self, model: str) -> "Parameters":
        """What the same command line gives now, for another model and the file beside it."""
        return Parameters([*self._words, "-p", f"model:='{model}'"])

    def _add_companion(self, after: int) -> None:
        """What `teach` left in and beside the model counts for less than what the user gives."""
        model = next(filter(None, (self.of(kind)["model"] for kind in reversed(NODES))), "")
        if not model:
            return
        # Launch files import this module under the system's Python, which may lack NumPy.
        from behavior_pomdp.storage.model_header import camera_mirrored, read_model_header

        self._layers, given = self._layers[:after], self._layers[after:]
        with suppress(InputError):  # The node that opens the model says what is wrong with it.
            if camera_mirrored(read_model_header(Path(model).expanduser())):
                self._layers.append(
                    _Layer(f"{_EVERY_NODE}/camera_tracker", {"mirrored": True}, model)
                )
        if (path := companion_of(Path(model).expanduser())).is_file():
            self._add_file(path)
        self._layers += given

    def _add_file(self, path: Path) -> None:
        root = read_yaml(path)
        ours = 0
        for pattern, section in _sections(root):
            name = pattern.rpartition("/")[2]
            if name in NODES or "*" in name:
                ours += 1
                self._layers.append(self._layer(pattern, section))
            elif near := difflib.get_close_matches(name.casefold(), NODES, n=1, cutoff=0.85):
                raise section.error(None, f"no node is called {name!r}: did you mean {near[0]!r}?")
            elif kind := self._meant_for(name, section):
                raise section.error(
                    None, f"these settings are for {kind}, and no node is called {name!r}"
                )
        if not ours:
            raise root.error(None, f"no section is for /** or for any of {', '.join(NODES)}")

    def _meant_for(self, name: str, section: Section) -> str:
        """The node whose settings a section of another name holds; empty for another package's."""
        keys = {key.partition(".")[0] for key in section} - {"use_sim_time"}
        for kind in NODES:
            ours = keys & self._defaults[kind].keys()
            alike = name.casefold() in kind or difflib.get_close_matches(name, [kind])
            # Any one of these signs could be chance.
            signs = alike, ours - _COMMON_NAMES, 2 * len(ours) >= len(keys)
            if ours and sum(map(bool, signs)) >= 2:
                return kind
        return ""

    def _add_rule(self, rule: str) -> None:
        target, separator, text = rule.partition(":=")
        # The value may name a file, whose accents must stay as they are.
        target = unicodedata.normalize("NFC", target)
        section = Unfiled(f"-p {rule!r}")
        if not separator:
            raise section.error(None, "write NAME:=VALUE")
        node, _, name = target.partition(":")
        if not name or node.startswith(("velocities.", "calls.")):
            node, name = _EVERY_NODE, target
        elif node.rpartition("/")[2] not in NODES:
            raise section.error(None, f"no node is called {node!r}: use {', '.join(NODES)}")
        if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
            text = text[1:-1]
        section[name] = {"true": True, "false": False}.get(text.lower(), text)
        self._layers.append(self._layer(node, section))

    def _layer(self, pattern: str, section: Section) -> _Layer:
        kind = pattern.rpartition("/")[2]
        everybody = {k: v for defaults in self._defaults.values() for k, v in defaults.items()}
        defaults = self._defaults.get(kind, everybody)
        # rclpy declares this on every node, so `ros2 param dump` writes it.
        section.pop("start_type_description_service", None)
        if section.pop("plan_waiting", None):
            logging.getLogger(__name__).warning(
                "plan_waiting does nothing: waiting is always planned"
            )
        values = _take_dotted(section) if "velocities" in defaults else {}
        for name in section.keys() & everybody.keys() - defaults.keys():
            owner = next(node for node in NODES if name in self._defaults[node])
            raise section.error(name, f"{name!r} belongs to {owner}, not to {kind}")
        for name in check_keys(section, defaults):
            if name == "velocities":
                values.update(_velocities(section.section(name)))
            elif name == "calls":
                values.update(_calls(section.section(name)))
            else:
                values[name] = _typed(section, name, defaults[name])
        return _Layer(pattern, values, section.where())


def chosen_nodes(text: str, known: Sequence[str] = NODES) -> list[str]:
    """Those of `known` that `text` names, with commas or spaces between; or "all"."""
    named = known if text == "all" else text.replace(",", " ").split()
    for name in named or [""]:
        if name not in known:
            raise InputError(f"no node is called {name!r}: {suggestion(name, known)}")
    return [name for name in known if name in named]


def velocities_of(values: Mapping[str, Any]) -> dict[str, Velocity]:
    """The velocities among the executor's values, by action."""
    return {name.partition(".")[2]: v for name, v in values.items() if isinstance(v, Velocity)}


def bindings_of(values: Mapping[str, Any]) -> dict[str, Any]:
    """The `velocities`, `times` and `calls` of DrivingSettings, from the executor's values."""
    velocities, times, parts = velocities_of(values), {}, dict[str, dict[str, str]]()
    for name, value in values.items():
        group, _, rest = name.partition(".")
        action, _, part = rest.rpartition(".")
        if group == "calls" and value:
            parts.setdefault(action, {})[part] = value
        elif group == "velocities" and not isinstance(value, Velocity):
            times[action] = value
    for action in times.keys() - {*velocities, *PURSUITS}:
        raise InputError(f"give {action!r} a `linear` or an `angular` speed beside its `time`")
    calls = {}
    for action, given in parts.items():
        kinds = [kind for kind in _CALL_KINDS if kind in given]
        if len(kinds) != 1 or "type" not in given:
            raise InputError(
                f"calls.{action} needs a `type`, and exactly one of `service`, `action` and `topic`"
            )
        calls[action] = Call(kinds[0], given[kinds[0]], given["type"], given.get("message", ""))
    return {"velocities": velocities, "times": times, "calls": calls}


def driving_settings(values: Mapping[str, Any]) -> DrivingSettings:
    """The executor's values as the driver takes them."""
    merged = {**values, **bindings_of(values)}
    settings = DrivingSettings(
        **{field.name: merged[field.name] for field in fields(DrivingSettings)}
    )
    slowest = 2 / min(settings.watchdog_timeout, settings.zero_time)
    if not slowest <= settings.command_rate <= _FASTEST_COMMANDS:
        raise InputError(
            f"command_rate is {settings.command_rate:g}, and it must be from {math.ceil(slowest)} "
            f"to {_FASTEST_COMMANDS:g}: two commands must fit in watchdog_timeout and in zero_time"
        )
    return settings


class _Component(dict[str, float]):
    """Part of a velocity, given by a dotted name, which leaves the other part as it was."""


def _sections(parent: Section, prefix: str = "") -> Iterator[tuple[str, Section]]:
    """Each node's pattern and parameters. Namespaces may be nested above a node's name."""
    for key, below in parent.items():
        if key == _HEADING and prefix:
            yield prefix, parent.section(key)
        elif key == _HEADING or not isinstance(below, Section):
            raise parent.error(
                key, f"{key!r} must stand under a node's name, or /**, and then `{_HEADING}:`"
            )
        elif prefix and difflib.get_close_matches(key, [_HEADING], cutoff=0.8):
            raise parent.error(key, f"write {_HEADING!r}, with two underscores, for {key!r}")
        else:
            yield from _sections(below, f"/{prefix.strip('/')}/{key.strip('/')}" if prefix else key)


def _value_after(option: str, words: Iterator[str]) -> str:
    value = next(words, None)
    if value is None:
        raise InputError(f"{option} needs a value after it")
    return value


def _typed(section: Section, name: str, default: object) -> Any:
    if isinstance(default, bool):
        return section.flag(name)
    if name == "scan_yaw":
        return default if section[name] == default else section.number(name)
    if isinstance(default, str):
        text = section.text(name)
        if name in _CHOICES:
            spelt = {choice.replace("_", ""): choice for choice in _CHOICES[name]}
            text = spelt.get(text.casefold().replace("_", ""), text)
            if text not in _CHOICES[name]:
                raise section.error(name, f"{name} is {text!r}: use {' or '.join(_CHOICES[name])}")
        return text
    number = section.number(name)
    if name in ("follow_distance", "come_distance") and number < NEAREST:
        raise section.error(name, f"{name} is {number:g}, and it must be at least {NEAREST:g} m")
    if name == "field_of_view" and number >= math.pi:
        raise section.error(name, f"{name} is {number:g}: give it in radians, below 3.14")
    if number <= 0:
        raise section.error(name, f"{name} is {number:g}, and it must be above zero")
    return number


def _velocities(section: Section) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for action in section:
        parts = check_keys(section.section(action), _PARTS["velocities"])
        name = f"velocities.{action.strip().lower()}"
        if not parts:
            raise section.error(action, f"give {action!r} a `linear` or an `angular` speed")
        if "time" in parts:
            values[f"{name}.time"] = _typed(parts, "time", 0.0)
        if parts.keys() - {"time"}:
            values[name] = Velocity(parts.number("linear", 0.0), parts.number("angular", 0.0))
    return values


def _calls(section: Section) -> dict[str, str]:
    """Every part of each call, so that it replaces the whole of an earlier one."""
    values = {}
    for action in section:
        parts = check_keys(section.section(action), _PARTS["calls"], required=("type",))
        if isinstance(parts.get("message"), Section):
            parts["message"] = _as_yaml(parts["message"])
        name = f"calls.{action.strip().lower()}"
        values.update({f"{name}.{part}": parts.text(part, "") for part in _PARTS["calls"]})
    return values


def _as_yaml(content: Mapping[str, Any]) -> str:
    # Through JSON, the Sections become plain dicts, which YAML can write.
    return yaml.safe_dump(json.loads(json.dumps(content)), default_flow_style=True).strip()


def _take_dotted(section: Section) -> dict[str, Any]:
    """Remove and read keys such as `velocities.forward.linear`, which `-p` and launch produce."""
    values: dict[str, Any] = {}
    for key in [key for key in section if "." in key and key.partition(".")[0] in BINDINGS]:
        group = key.partition(".")[0]
        name, _, part = key.rpartition(".")
        if group == "calls" and ".message." in key:
            raise section.error(key, "give the whole `message` as one quoted text: '{data: 1}'")
        if part not in _PARTS[group] or "." not in name:
            forms = " or ".join(f"{group}.ACTION.{each}" for each in _PARTS[group])
            raise section.error(key, f"write {forms}")
        if part in ("linear", "angular"):
            values.setdefault(name.lower(), _Component())[part] = section.number(key)
        else:
            values[key.lower()] = _typed(section, key, "" if group == "calls" else 0.0)
        del section[key]
    return values
