"""The camera, the screen and the keys of a sitting, as one thing to step through."""

import os
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from behavior_pomdp.arrays import Floats, Picture
from behavior_pomdp.cli.teach.examples import with_example
from behavior_pomdp.cli.teach.interrupts import Interrupts
from behavior_pomdp.cli.teach.keyboard import ENTER, Keyboard
from behavior_pomdp.cli.teach.terminal import Terminal
from behavior_pomdp.errors import InputError, SetupError
from behavior_pomdp.nodes.support.capture import Capture, is_device
from behavior_pomdp.teaching.inbox import Inbox, Shot
from behavior_pomdp.teaching.learner import result_of
from behavior_pomdp.teaching.prompt import Prompt
from behavior_pomdp.teaching.watcher import Sight, Watcher
from behavior_pomdp.vision.features import Scene
from behavior_pomdp.vision.overlay import annotate, mirror_image
from behavior_pomdp.vision.sampling import to_grey

if TYPE_CHECKING:
    from behavior_pomdp.cli.teach.window import Window
    from behavior_pomdp.nodes.teacher import Teacher

Result = TypeVar("Result")
_BEAT = 0.05
_SILENCE = 2.0
"""s without a picture after which the screen says so."""
_UNATTENDED = 60.0
"""s without a picture after which a sitting without a keyboard gives up."""


class Quit(Exception):
    """The operator pressed q."""


class Studio(ExitStack):
    """Call `look`, `show` and `key` in turn."""

    def __init__(
        self, camera: str | None, preview: str, mirrored: bool, interrupts: Interrupts
    ) -> None:
        super().__init__()
        self.inbox, self.mirrored = Inbox(), mirrored
        self.teacher: Teacher | None = None
        self._preview, self._interrupts = preview, interrupts
        self._capture = None if camera is None else _open_camera(camera)
        self._window: Window | None = None
        self._example = ""
        self._keys: deque[str] = deque()
        self._seen: tuple[Shot, Picture, Scene] | None = None
        self._seen_at, self._fresh, self._refusal = time.monotonic(), False, ""

    def __enter__(self) -> "Studio":
        self._window = _open_window(self._preview)
        if self._window:
            self.push(self._window)
        self._keyboard = self.enter_context(Keyboard())
        self._terminal = self.enter_context(Terminal())
        try:
            self.show(Prompt("Starting", "The first start on a machine has to compile."), "", False)
            self.watcher = Watcher()
        except BaseException:
            self.close()
            raise
        return self

    @property
    def attended(self) -> bool:
        """Whether a question could be answered."""
        return self._keyboard.present or self._window is not None

    def roll(self) -> None:
        """Start the camera, if it is ours."""
        self._seen_at = time.monotonic()
        if capture := self._capture:

            def deliver() -> None:
                if newest := capture.take():
                    stamp, picture = newest
                    self.inbox.put(Shot(stamp, lambda: picture))

            capture.start(deliver)
            self.callback(capture.close)

    def look(self) -> Sight | None:
        """What the next picture shows, or None if none comes for a moment."""
        self._interrupts.check()
        if self.teacher and self.teacher.failure:
            raise self.teacher.failure
        if (shot := self.inbox.take(_BEAT)) is None:
            return None
        try:
            if self._seen and shot.stamp == self._seen[0].stamp:
                raise InputError("the camera repeats one stamp")
            picture = shot.decode()
        except InputError as error:
            self._refusal = str(error)
            return None
        sight = self.watcher.step(picture, shot.stamp)
        self._seen, self._seen_at = (shot, picture, sight.scene), time.monotonic()
        self._fresh, self._refusal = True, ""
        return sight

    def show(self, prompt: Prompt, keys: str = "", needs_pictures: bool = True) -> None:
        """Show a prompt with the latest picture, or else why there is none."""
        silence = time.monotonic() - self._seen_at
        if needs_pictures and silence > _SILENCE:
            ended = self._capture and self._capture.trouble and not is_device(self._capture.source)
            if ended or (silence > _UNATTENDED and not self.attended):
                raise InputError(f"no pictures {self._trouble()}")
            prompt = Prompt("No pictures", f"None {self._trouble()}")
        keys, self._example = keys if self.attended else "", prompt.example
        pictured = self._seen is not None and self._preview != "none"
        if self._window:
            self._window.show(prompt, keys, self._annotated if pictured else None)
        self._terminal.show(prompt, keys, self._plain if pictured and not self._window else None)
        if self.teacher and self._seen and self._fresh:
            self.teacher.show(prompt.headline, self._seen[0].stamp, self._annotated)
        self._fresh = False

    def key(self) -> str:
        """The next key in lower case, or an empty string. Raises Quit for q."""
        self._keys.extend(self._keyboard.read() + (self._window.read() if self._window else ""))
        key = self._keys.popleft().lower() if self._keys else ""
        if key == "q":
            raise Quit
        return key

    def choose(self, prompt: Prompt, choices: Mapping[str, Result], keys: str) -> Result:
        """Wait for one of the keys of `choices`."""
        while (key := self.key()) not in choices:
            self.look()
            self.show(prompt, keys, needs_pictures=False)
        return choices[key]

    def type_in(self, prompt: Prompt) -> str:
        """Wait for a line of text."""
        text = ""
        while (key := self.key()) != ENTER:
            text = text[:-1] if key in ("\x7f", "\b") else (text + key)[:60]
            self.look()
            self.show(replace(prompt, detail=f"{prompt.detail}\n> {text}_"), "Enter ends", False)
        return text

    def wait(self, job: "Future[Result]", prompt: Prompt) -> Result:
        """Keep the screen alive until the learner has done a job."""
        self.until(job.done, prompt)
        return result_of(job)

    def until(self, condition: Callable[[], bool], prompt: Prompt) -> None:
        """Keep the screen alive until `condition` holds. Keys wait."""
        while not condition():
            self.look()
            self.show(prompt, needs_pictures=False)

    def _trouble(self) -> str:
        if self._capture:
            return f"from {self._capture.source}: {self._capture.trouble or 'it is slow to start'}"
        assert self.teacher and self.teacher.feed
        advice = "start the camera's driver, or name another topic with --topic"
        feed = self.teacher.feed
        return f"on {feed.describe()}: {feed.trouble or self._refusal or advice}"

    def _plain(self) -> tuple[Picture, Floats]:
        """The grey picture and the region's box, as in a mirror."""
        assert self._seen
        _, picture, scene = self._seen
        grey, flip = to_grey(picture), not self.mirrored
        box = scene.subjects[0].box if scene.subjects else np.array([0.0, 0.0, 1.0, 1.0])
        if flip != self.watcher.flip:
            box = box * (-1, 1, -1, 1) + (1, 0, 1, 0)
        return np.ascontiguousarray(grey[:, ::-1]) if flip else grey, box

    def _annotated(self) -> Picture:
        """The picture with the operator and any belief, as in a mirror."""
        assert self._seen
        _, picture, scene = self._seen
        watcher, bars, caption = self.watcher, [], ""
        if watcher.model and watcher.decider:
            bars = watcher.model.named(watcher.decider.belief.probabilities)
            caption = str(watcher.decider.policy.hesitation or "")
        if watcher.flip == self.mirrored:
            scene = mirror_image(scene)
        drawn = annotate(picture, scene, bars, caption, flip=not self.mirrored)
        return with_example(drawn, self._example) if self._example else drawn


def _open_camera(camera: str) -> Capture:
    try:
        return Capture(camera)
    except InputError as error:
        raise InputError(f"{error}; choose with --camera, or use a ROS --topic") from error


def _open_window(preview: str) -> "Window | None":
    local = os.environ.get("DISPLAY") and not os.environ.get("SSH_CONNECTION")
    if preview != "window" and not (preview == "auto" and local):
        return None
    try:
        from behavior_pomdp.cli.teach.window import Window

        return Window()
    except (ImportError, SetupError) as error:
        if preview == "auto":
            return None
        if isinstance(error, ImportError):
            raise SetupError("a window needs Tk: install python3-tk") from error
        raise
