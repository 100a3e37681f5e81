"""Text and numbers as people type them, and words for the messages about them."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.files import reading

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read_text(path: Path, limit: int) -> str:
    """The UTF-8 text of a file of at most `limit` bytes, with every line ending as LF."""
    with reading(path):
        limits.check_limit(path.stat().st_size, limit, path, "bytes")
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(limit + 1)  # a pipe has no size to check beforehand
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    limits.check_limit(len(text), limit, path, "characters or more")
    if not text.strip():
        raise InputError(f"{path} is empty")
    return text


def parse_number(text: str) -> float | None:
    """The value of a number with a decimal point or a decimal comma; None for other text."""
    text = text.strip().replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def may_be_thousands(text: str) -> bool:
    """Whether the mark in a number could group digits, as in 1,250 or 1.250."""
    return bool(_THOUSANDS.fullmatch(text.strip().replace("−", "-")))


def ambiguity(text: str) -> str | None:
    """What to say about a number whose comma could be a decimal mark or could group digits."""
    if "," not in text or not may_be_thousands(text):
        return None
    return f"{text} is ambiguous: write {text.replace(',', '.')} or {text.replace(',', '')}"


def counted(count: int, noun: str) -> str:
    """Such as "1 take" or "2 takes"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: the nearest choice, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    if nearest:
        return f"did you mean {by_folded[nearest[0]]!r}?"
    return f"the choices are {', '.join(by_folded.values())}" if by_folded else "none is expected"
