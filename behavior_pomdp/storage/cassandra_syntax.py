"""The statements of a file in Cassandra's POMDP format: `keyword : index : index  data…`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.text import ambiguity, parse_number, read_text, suggestion

TABLES = ("T", "O", "R")
_HEADINGS = ("discount", "values", "states", "actions", "observations")
_STARTS = ("start", "start include", "start exclude")
_KEYWORDS = {keyword.casefold(): keyword for keyword in (*_HEADINGS, *_STARTS, *TABLES)}
# A comma or semicolon at the end of a word separates, and one inside it may be a decimal mark.
_TOKEN = re.compile(r"[:*]|[^\s:*,;]+(?:,[^\s:*,;]+)*")


class Token(NamedTuple):
    """A word, a number, `:` or `*`."""

    text: str
    line: int


@dataclass(frozen=True)
class Statement:
    """One keyword with all that follows it, on any number of lines."""

    path: Path
    line: int
    keyword: str
    indices: list[Token]
    data: list[Token]

    def error(self, cause: str, token: Token | None = None) -> InputError:
        """An error to raise about the statement, or about one token of it."""
        return InputError(f"{self.path}, line {token.line if token else self.line}: {cause}")

    @property
    def word(self) -> str:
        """The data in lower case if it is one token, such as `uniform`; otherwise empty."""
        return self.data[0].text.casefold() if len(self.data) == 1 else ""

    def numbers(self, count: int) -> list[float]:
        """The data, which must be just so many numbers."""
        numbers = []
        for token in self.data:
            number = parse_number(token.text)
            if number is None or abs(number) > 1e15:
                raise self.error(f"expected a number up to 1e15, not {token.text!r:.40}", token)
            if doubt := ambiguity(token.text):
                raise self.error(doubt, token)
            numbers.append(number)
        if len(numbers) != count:
            wanted = "1 number" if count == 1 else f"{count} numbers"
            raise self.error(f"this {self.keyword}: needs {wanted}, and it has {len(numbers)}")
        return numbers


def read_statements(path: Path) -> Iterator[Statement]:
    """Every statement in order. Line breaks mean nothing, except that they end a comment."""
    tokens = list(_tokens(read_text(path, limits.POMDP_BYTES)))
    texts = [token.text for token in tokens] + ["", "", ""]

    def keyword_length(at: int) -> int:
        if texts[at].casefold() == "start" and texts[at + 1].casefold() in ("include", "exclude"):
            return 2
        return int(texts[at + 1] == ":")

    at = 0
    while at < len(tokens):
        line, length = tokens[at].line, keyword_length(at) or 1
        typed = " ".join(texts[at : at + length])
        keyword = _KEYWORDS.get(typed.casefold())
        if keyword is None or texts[at + length] != ":":
            advice = "put a colon after it" if keyword else suggestion(typed, _KEYWORDS.values())
            raise InputError(f"{path}, line {line}: unexpected {typed!r:.40}: {advice}")
        at += length
        indices = []
        while keyword in TABLES and texts[at] == ":" and at + 1 < len(tokens):
            indices.append(tokens[at + 1])
            at += 2
        first = at = at + (not indices)
        while at < len(tokens) and not keyword_length(at):
            at += 1
        yield Statement(path, line, keyword, indices, tokens[first:at])


def _tokens(text: str) -> Iterator[Token]:
    for number, line in enumerate(text.split("\n"), start=1):
        # The grammar lets a space stand between a sign and its number.
        code = re.sub(r"(?<![^\s*])([-+−])\s+(?=[\d.])", r"\1", line.partition("#")[0])
        yield from (Token(word, number) for word in _TOKEN.findall(code))
