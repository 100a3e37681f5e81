"""Prompts and a coarse preview in the terminal, for SSH; plain lines where there is no screen."""

import os
import sys
import textwrap
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.cli.console import plain
from behavior_pomdp.teaching.prompt import Prompt

View = Callable[[], tuple[Picture, Floats]]
"""Gives the grey picture as the operator should see it, and the tracked region's box in it."""

_PERIOD = 0.2
"""s between pictures, each of some 5 kB."""
_MOST_ROWS = 24
_TEXT_ROWS = 7
# In the 256-colour palette.
_BANNERS = {"wait": 221, "go": 114, "ask": 117}
_BLACK, _GREYS, _GREEN = 232, 24, 46


class Terminal:
    """Draws on the alternate screen of standard error, and gives the old one back."""

    def __init__(self) -> None:
        self._drawing = sys.stderr.isatty() and os.environ.get("TERM", "dumb") != "dumb"
        self._shown: object = None
        self._shown_at = 0.0
        self._said = {"note": "", "headline": "", "keys": ""}

    def show(self, prompt: Prompt, keys: str, view: View | None) -> None:
        """Show a new prompt at once, and a new picture when it is due."""
        if not self._drawing:
            self._tell(prompt, keys)
        elif (prompt, keys) != self._shown or time.monotonic() > self._shown_at + _PERIOD:
            self._shown, self._shown_at = (prompt, keys), time.monotonic()
            self._draw(prompt, keys, view)

    def __enter__(self) -> "Terminal":
        if self._drawing:
            _write("\x1b[?1049h\x1b[?25l")
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawing:
            _write("\x1b[0m\x1b[?25h\x1b[?1049l")

    def _tell(self, prompt: Prompt, keys: str) -> None:
        headline = f"{prompt.headline}  {prompt.detail}".strip()
        lines = {"note": prompt.note, "headline": headline, "keys": keys}
        for kind, line in lines.items():
            if line and line != self._said[kind]:
                _write(f"{plain(line)}\n")
        self._said = lines

    def _draw(self, prompt: Prompt, keys: str, view: View | None) -> None:
        columns, rows = 0, 0
        with suppress(OSError):
            columns, rows = os.get_terminal_size(sys.stderr.fileno())
        width, rows = max((columns or 80) - 1, 10), rows or 24

        def wrapped(text: str) -> list[str]:
            return [row for line in plain(text).split("\n") for row in textwrap.wrap(line, width)]

        banner = f"\x1b[1;38;5;{_BLACK};48;5;{_BANNERS[prompt.tone]}m"
        lines = [f"{banner}{row.center(width)}" for row in wrapped(prompt.title)]
        lines += [row for text in (prompt.detail, prompt.note) for row in wrapped(text) or [""]]
        lines += [f"\x1b[2m{row}" for row in wrapped(keys)]
        lines += [""] * (_TEXT_ROWS - 1 - len(lines))
        if view and (room := min(rows - len(lines) - 1, _MOST_ROWS)) > 3:
            lines += coarse_picture(*view(), width, room)
        _write("\x1b[H" + "\n".join(f"{line}\x1b[0m\x1b[K" for line in lines[:rows]) + "\x1b[J")


def coarse_picture(grey: Picture, box: Floats, columns: int, rows: int) -> list[str]:
    """Lines of half blocks, two pixels to a character, with the region as a green ring."""
    scale = min(columns / grey.shape[1], 2 * rows / grey.shape[0])
    size = (max(round(scale * grey.shape[1]), 1), 2 * max(round(scale * grey.shape[0] / 2), 1))
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    colours = (_BLACK + small.astype(int) * _GREYS // 256).astype(np.uint8)
    corners = np.reshape(box, (2, 2)) * size
    centre, extent = corners.mean(axis=0) - 0.5, abs(corners[1] - corners[0])
    cv2.ellipse(colours, (centre.tolist(), extent.tolist(), 0.0), (_GREEN,))
    return [
        "".join(
            f"\x1b[38;5;{upper};48;5;{lower}m{'▀' * len(list(run))}"
            for (upper, lower), run in groupby(zip(top, bottom, strict=True))
        )
        for top, bottom in zip(colours[::2].tolist(), colours[1::2].tolist(), strict=True)
    ]


def _write(text: str) -> None:
    with suppress(OSError):  # After a hang-up, the bag must still be closed.
        sys.stderr.write(text)
        sys.stderr.flush()
