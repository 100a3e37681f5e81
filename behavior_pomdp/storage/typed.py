"""YAML as people type it, for tasks and parameters. Every message names the line.

Keys are always text, so `no`, `on` and `1` can name things. `1e-3` and `0,5` are numbers, and
`010` is ten. Only true and false are Booleans, unless `Section.flag` asks for one.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import yaml

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.text import ambiguity, parse_number, read_text, suggestion

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_FLAG_WORDS = {"yes": True, "on": True, "no": False, "off": False}


class Section(dict[str, Any]):
    """A mapping that remembers where each key was typed. Mappings inside it are Sections too.

    The typed getters return `default` for an absent key; with no default, the key is required.
    """

    def __init__(self, path: Path, line: int) -> None:
        super().__init__()
        self.path = path
        self.line = line
        self.lines: dict[str, int] = {}

    def where(self, key: str | None = None) -> str:
        """The file and line of a key, or of the start of the section."""
        return f"{self.path}, line {self.lines.get(key or '', self.line)}"

    def error(self, key: str | None, cause: str) -> InputError:
        """An error to raise about a key, or about the whole section."""
        return InputError(f"{self.where(key)}: {cause}")

    def number(self, key: str, default: float | None = None) -> float:
        """A finite number."""
        value = self._value(key, default)
        number = parse_number(str(value)) if isinstance(value, str | int | float) else None
        if number is None or not math.isfinite(number) or ambiguity(str(value)):
            raise self._wrong(key, "a number, such as 0.5")
        return number

    def flag(self, key: str, default: bool | None = None) -> bool:
        """True or false, also typed as yes, no, on or off."""
        value = self._value(key, default)
        value = _FLAG_WORDS.get(value.lower()) if isinstance(value, str) else value
        if not isinstance(value, bool):
            raise self._wrong(key, "true or false")
        return value

    def text(self, key: str, default: str | None = None) -> str:
        """A name or other text."""
        value = self._value(key, default)
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise self._wrong(key, "text")
        return str(value)

    def section(self, key: str) -> "Section":
        """The mapping under a key; an empty one if there is nothing under it."""
        value = self.get(key)
        if value is None:
            return Section(self.path, self.lines.get(key, self.line))
        if not isinstance(value, Section):
            raise self._wrong(key, "indented `key: value` lines")
        return value

    def _value(self, key: str, default: object) -> Any:
        if key not in self and default is None:
            raise self.error(None, f"{key!r} is missing")
        return self.get(key, default)

    def _wrong(self, key: str, wanted: str) -> InputError:
        found = "is empty" if self[key] is None else f"is {self[key]!r:.60}"
        return self.error(key, f"{key!r} {found}, and it must be {wanted}")


def check_keys(section: Section, allowed: Iterable[str], required: Iterable[str] = ()) -> Section:
    """Refuse unknown and missing keys, and return `section`.

    A key that differs from a known one only in letter case, or in a space or hyphen for an
    underscore, is respelled in place.
    """
    required = list(required)
    known = [*allowed, *required]
    by_spelling = {_loosely(key): key for key in known}
    entries: dict[str, Any] = {}
    for key, value in section.items():
        proper = key if key in known else by_spelling.get(_loosely(key))
        if proper is None:
            raise section.error(key, f"unknown key {key!r}: {suggestion(key, known)}")
        if proper in entries:
            raise section.error(key, f"{proper!r} is given twice")
        entries[proper] = value
        section.lines[proper] = section.lines.get(key, section.line)
    section.clear()
    section.update(entries)
    for key in required:
        if key not in section:
            raise section.error(None, f"{key!r} is missing")
    return section


def read_yaml(path: Path) -> Section:
    """Read a file of `key: value` lines into Sections, lists, text, numbers, Booleans and None."""
    path = Path(path)
    # Text pasted from a web page is indented with no-break spaces, which YAML takes for letters.
    text = read_text(path, limits.YAML_BYTES).replace("\xa0", " ")
    text = "\n".join(line.rstrip() for line in text.split("\n"))  # it refuses trailing tabs too
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: a control character: save it as UTF-8") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested more than {limits.YAML_DEPTH} deep") from error
    if root is None:
        raise InputError(f"{path} holds only comments")
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path}, line {root.start_mark.line + 1}: expected `key: value` lines")
    section: Section = _build(root, path, count(1))
    return section


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> InputError:
    mark = error.problem_mark or error.context_mark
    line = mark.line + 1 if mark else 1
    cause = ", ".join(filter(None, (error.context, error.problem)))
    if mark and text[mark.index : mark.index + 1] == "\t":
        cause = "YAML allows no tabs here: use spaces"
    elif "mapping values are not allowed" in cause:
        cause = "unexpected colon: check the indentation, and that any title above starts with #"
    elif error.context_mark and error.context_mark.line + 1 != line:
        cause += f" (it starts on line {error.context_mark.line + 1})"
    return InputError(f"{path}, line {line}: {cause}")


def _build(node: yaml.Node, path: Path, counter: Iterator[int], depth: int = 0) -> Any:
    """The value of a node. Tags are never acted on, so no file can run code."""
    limits.check_limit(next(counter), limits.YAML_VALUES, path, "values or more")
    where = f"{path}, line {node.start_mark.line + 1}"
    if depth > limits.YAML_DEPTH:
        raise InputError(f"{where}: nested more than {limits.YAML_DEPTH} deep")
    if isinstance(node, yaml.ScalarNode):
        text = unicodedata.normalize("NFC", node.value)
        return text if node.style else _unquoted(text, where)
    _check_commas(node, where)
    if isinstance(node, yaml.SequenceNode):
        return [_build(item, path, counter, depth + 1) for item in node.value]
    section, parents = Section(path, node.start_mark.line + 1), []
    for key_node, value_node in node.value:
        line, value = key_node.start_mark.line + 1, _build(value_node, path, counter, depth + 1)
        if not isinstance(key_node, yaml.ScalarNode):
            raise InputError(f"{path}, line {line}: a key must be a name")
        if (key := unicodedata.normalize("NFC", key_node.value)) == "<<":
            parents += value if isinstance(value, list) else [value]
        elif key in section:
            raise InputError(f"{path}, line {line}: {key!r} is also on line {section.lines[key]}")
        else:
            section[key], section.lines[key] = value, line
    for parent in parents:
        if not isinstance(parent, Section):
            raise InputError(f"{where}: `<<` must be followed by a mapping")
        section.update({key: value for key, value in parent.items() if key not in section})
        section.lines = parent.lines | section.lines
    return section


def _unquoted(text: str, where: str) -> Any:
    if len(text) > 1 and text[0] in "“„‘" and text[-1] in "”“’":
        raise InputError(f"{where}: {text} has curly quotes: use straight ones")
    if (number := parse_number(text)) is None:
        return _CONSTANTS.get(text.lower(), text)
    if doubt := ambiguity(text):
        raise InputError(f"{where}: {doubt}")
    if not math.isfinite(number):
        raise InputError(f"{where}: {text:.30} is too large a number")
    return int(number) if text.lstrip("+-−").isdecimal() and abs(number) < 2**53 else number


def _check_commas(node: yaml.Node, where: str) -> None:
    """Refuse a decimal comma inside brackets, where YAML would split the number in two."""
    if isinstance(node, yaml.MappingNode):
        pairs = [(a, b) for (_, a), (b, after) in pairwise(node.value) if after.value == ""]
    else:
        pairs = list(pairwise(node.value))
        # [0,1,0] is a list of whole numbers, but in [0,5, 1,5] the spaces say otherwise.
        if all(b.start_mark.index - a.end_mark.index <= 1 for a, b in pairs):
            return
    for a, b in pairs:
        scalars = isinstance(a, yaml.ScalarNode) and isinstance(b, yaml.ScalarNode)
        touching = scalars and b.start_mark.index - a.end_mark.index == 1
        if touching and parse_number(f"{a.value},{b.value}") is not None:
            raise InputError(
                f"{where}: inside brackets a comma separates values: write {a.value}.{b.value} "
                "for one number, or put a space after the comma for two"
            )


def _loosely(key: str) -> str:
    return re.sub("[ -]", "_", key.strip().casefold())
