"""Types and messages that are given as text, in the forms that the `ros2` command takes."""

import array
import importlib
import re
from typing import Any

import numpy as np
import yaml

from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.text import suggestion

_FOLDERS = {"service": "srv", "action": "action", "topic": "msg"}


def interface(kind: str, name: str) -> Any:
    """The class of a service, action or topic whose type is written as std_srvs/srv/Trigger."""
    folder = _FOLDERS[kind]
    if not (parts := re.fullmatch(rf"([a-z]\w*)/(?:{folder}/)?([A-Z]\w*)", name)):
        raise InputError(f"{name!r} is no type of {kind}: write PACKAGE/{folder}/Name")
    try:
        module = importlib.import_module(f"{parts[1]}.{folder}")
    except ImportError as error:
        raise InputError(
            f"{name} cannot be imported: install {parts[1]}, and source its workspace"
        ) from error
    if not hasattr(module, parts[2]):
        known = [each for each in dir(module) if each[0].isupper()]
        raise InputError(f"{parts[1]} has no {parts[2]!r}: {suggestion(parts[2], known)}")
    return getattr(module, parts[2])


def message_from(message_type: Any, text: str, now: Any) -> Any:
    """A message with the fields in YAML `text`. `now` serves `stamp: now` and `header: auto`."""
    try:
        fields = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"the message is not YAML: {' '.join(str(error).split())}") from error
    return _filled(message_type(), {} if fields is None else fields, "message", now)


def _filled(message: Any, fields: Any, path: str, now: Any) -> Any:
    if (type(message).__name__, fields) == ("Time", "now"):
        return now
    if (type(message).__name__, fields) == ("Header", "auto"):
        fields = {"stamp": "now"}
    if not isinstance(fields, dict):
        raise InputError(f"{path} is {fields!r:.60}, and it must be {{field: value, …}}")
    types = dict(zip(message.get_fields_and_field_types(), message.SLOT_TYPES, strict=True))
    for name, given in fields.items():
        if name not in types:
            advice = suggestion(str(name), list(types)) if types else "it has no fields"
            raise InputError(f"{path} has no field {name!r}: {advice}")
        where, usual = f"{path}.{name}", getattr(message, name)
        try:
            if isinstance(usual, list | array.array | np.ndarray):
                setattr(message, name, _sequence(usual, types[name], given, where, now))
            else:
                setattr(message, name, _value(types[name], given, where, now))
        except (AssertionError, ValueError, TypeError, OverflowError) as error:
            wanted = message.get_fields_and_field_types()[name]
            raise InputError(f"{where} is {given!r:.60}, which is no {wanted}") from error
    return message


def _sequence(usual: Any, slot: Any, given: Any, path: str, now: Any) -> Any:
    size = getattr(slot, "size", None)
    if not isinstance(given, list) or size not in (None, len(given)):
        raise ValueError(given)
    if len(given) > getattr(slot, "maximum_size", len(given)):
        raise ValueError(given)
    return [_value(slot.value_type, each, path, now) for each in given]


def _value(slot: Any, given: Any, path: str, now: Any) -> Any:
    """From Jazzy on a message checks none of its fields, and a wrong one aborts the process."""
    if hasattr(slot, "namespaces"):
        nested = getattr(importlib.import_module(".".join(slot.namespaces)), slot.name)
        return _filled(nested(), given, path, now)
    kind = getattr(slot, "typename", "string")
    if isinstance(given, dict | list | None) or (kind == "boolean") != isinstance(given, bool):
        raise ValueError(given)
    if kind == "string":
        if len(str(given)) > getattr(slot, "maximum_size", len(str(given))):
            raise ValueError(given)
        return str(given)
    if kind in ("float", "double", "boolean"):
        return given if kind == "boolean" else float(given)
    limits = np.iinfo(kind if "int" in kind else "uint8")
    if not (isinstance(given, int) and limits.min <= given <= limits.max):
        raise ValueError(given)
    return bytes([given]) if kind == "octet" else given
