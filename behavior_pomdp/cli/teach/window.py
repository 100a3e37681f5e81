"""The preview as a window. It is Tk's, since the headless OpenCV has none."""

import time
import tkinter
from collections.abc import Callable
from contextlib import suppress

import cv2

from behavior_pomdp.arrays import Picture
from behavior_pomdp.cli.console import plain
from behavior_pomdp.cli.teach.keyboard import ENTER
from behavior_pomdp.errors import SetupError
from behavior_pomdp.teaching.prompt import Prompt
from behavior_pomdp.vision.overlay import WIDTH

_PERIOD = 1 / 16
_BANNERS = {"wait": "#f2c14e", "go": "#6fd08c", "ask": "#7cc6fe"}


class Window:
    """A banner that can be read from across the room, above the picture. Closing it is `q`."""

    def __init__(self) -> None:
        try:
            self._root = tkinter.Tk(className="behavior-pomdp")
        except tkinter.TclError as error:
            raise SetupError(f"cannot open a window ({error}): use --preview terminal") from error
        self._root.title("behavior-pomdp teach")
        self._root.resizable(False, False)
        self._root.minsize(WIDTH, 0)
        self._banner = self._label(-44, lines=2, anchor="center")
        self._image = tkinter.PhotoImage(master=self._root)
        tkinter.Label(self._root, image=self._image, borderwidth=0).pack()
        self._text = self._label(-16, lines=0, anchor="nw")
        self._typed: list[str] = []
        self._shown_at = 0.0
        self._root.bind("<Key>", lambda event: self._typed.append(event.char))
        self._root.protocol("WM_DELETE_WINDOW", lambda: self._typed.append("q"))

    def show(self, prompt: Prompt, keys: str, preview: Callable[[], Picture] | None) -> None:
        """Show a prompt at once, and a BGR picture when one is due."""
        self._banner.configure(text=plain(prompt.title), background=_BANNERS[prompt.tone])
        self._text.configure(text=plain(f"{prompt.detail}\n{prompt.note}\n{keys}"))
        if preview and time.monotonic() > self._shown_at + _PERIOD:
            self._shown_at = time.monotonic()
            self._image.configure(data=cv2.imencode(".ppm", preview())[1].tobytes(), format="ppm")
        self._root.update()

    def read(self) -> str:
        """What has been typed into the window."""
        typed, self._typed = "".join(self._typed), []
        return typed.replace("\r", ENTER)

    def __enter__(self) -> "Window":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(tkinter.TclError):
            self._root.destroy()

    def _label(self, size: int, lines: int, anchor: str) -> tkinter.Label:
        label = tkinter.Label(self._root, font=("Helvetica", size), height=lines, padx=8, pady=4)
        label.configure({"anchor": anchor, "wraplength": WIDTH - 16, "justify": "left"})
        label.pack(fill="x")
        return label
