"""A window on the avatar's pictures, where there is no RViz. The headless OpenCV has none."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np
from sensor_msgs.msg import Image

from behavior_pomdp.arl.playback import side_by_side
from behavior_pomdp.errors import SetupError
from behavior_pomdp.nodes.support.spinning import PolledNode, steady_timer
from behavior_pomdp.storage.media.pictures import decode_colour

_HEIGHT = 300
_PERIOD, _STALE = 1 / 15, 1.0
"""s between redraws, and after which a picture is cleared."""


class AvatarWindow(PolledNode):
    """Shows image topics side by side. Closing it, or `q`, calls `stop`."""

    def __init__(self, stop: Callable[[], None], topics: Sequence[str]) -> None:
        advice = "use --view none"
        try:
            import tkinter
        except ImportError as error:
            raise SetupError(f"a window needs Tk: install python3-tk, or {advice}") from error
        try:
            self._root = tkinter.Tk(className="behavior-pomdp")
        except tkinter.TclError as error:
            raise SetupError(f"cannot open a window ({error}): {advice}") from error
        super().__init__("avatar_window")
        self._root.title("behavior-pomdp arl run")
        self._root.resizable(False, False)
        self._root.protocol("WM_DELETE_WINDOW", stop)
        self._root.bind("q", lambda _: stop())
        self._image = tkinter.PhotoImage(master=self._root)
        tkinter.Label(self._root, image=self._image, borderwidth=0).pack()
        self._panels = {topic: np.zeros((_HEIGHT, _HEIGHT, 3), np.uint8) for topic in topics}
        self._heard_at = dict.fromkeys(topics, 0.0)
        for topic in topics:
            self.create_subscription(Image, topic, partial(self._on_picture, topic), 1)
        steady_timer(self, _PERIOD, self._draw)

    def poll(self) -> None:
        """Clear the panel of somebody who has left, or of a camera that has stopped."""
        for topic, heard_at in self._heard_at.items():
            if time.monotonic() - heard_at > _STALE:
                self._panels[topic][:] = 36

    def close(self) -> None:
        """Called once at the end."""
        self._root.destroy()

    def _on_picture(self, topic: str, message: Image) -> None:
        size = max(message.width * _HEIGHT // message.height, 1), _HEIGHT
        self._panels[topic] = np.asarray(cv2.resize(decode_colour(message), size), np.uint8)
        self._heard_at[topic] = time.monotonic()

    def _draw(self) -> None:
        picture = side_by_side(list(self._panels.values()), list(self._panels))
        self._image.configure(data=cv2.imencode(".ppm", picture)[1].tobytes(), format="ppm")
        self._root.update()
