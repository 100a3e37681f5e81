"""A scripted operator, who reads `teach` on a pseudo-terminal and gestures on an image topic."""

import fcntl
import os
import re
import struct
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from behavior_pomdp.msg import Features, Gesture, Status
from std_msgs.msg import String

from behavior_pomdp.arrays import Picture
from behavior_pomdp.sim.operator import GeneratedOperator
from support.fake_camera import FakeCamera, Frames
from support.rig import PATIENCE, Recording, Rig

_REACTION = 0.2
"""s from a prompt to the take, which itself begins with a quarter of a second of rest."""
_GLANCE, _ANSWER_PATIENCE = 0.1, 10.0
_HOME, _ESCAPES = "\x1b[H", re.compile(r"\x1b\[[?0-9;]*[A-Za-z]")


class Terminal(subprocess.Popen[bytes]):
    """`behavior-pomdp teach WORDS` on an 80 by 24 terminal of its own."""

    def __init__(
        self,
        environment: Mapping[str, str],
        *words: object,
        keyboard: bool = True,
        **variables: str,
    ) -> None:
        self._master, self.device = os.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        environment = {**environment, "TERM": "xterm-256color", "DISPLAY": "", **variables}
        command = [sys.executable, "-m", "behavior_pomdp", "teach", *map(str, words)]
        streams: Any = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        if keyboard:
            command = ["setsid", "--ctty", *command]
        else:
            streams.update(stdin=subprocess.DEVNULL, start_new_session=True)
        super().__init__(command, env=environment, **streams)
        self.raw = bytearray()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def screen(self) -> str:
        """The text of the last whole screen, or all that was printed once it has been left."""
        text = bytes(self.raw[-30_000:]).decode(errors="replace")
        _, left, after = text.rpartition("\x1b[?1049l")
        if _HOME in text and not left:
            after = text.rpartition("\x1b[J")[0].rpartition(_HOME)[2]
        return _ESCAPES.sub("", after).replace("▀", "").replace("\r", "").strip()

    def press(self, keys: str) -> None:
        """Type."""
        os.write(self._master, keys.encode())

    def finish(self) -> int:
        """Wait for the end, and for the last output."""
        status = self.wait(PATIENCE)
        if self._reader.is_alive():
            self.modes = termios.tcgetattr(self._master)
            os.close(self.device)
            self._reader.join(PATIENCE)
            os.close(self._master)
        return status

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.finish()

    def _read(self) -> None:
        with suppress(OSError):
            while chunk := os.read(self._master, 65536):
                self.raw += chunk


class ScriptedOperator:
    """Performs `gestures[action]`, or the generated gesture of the action's own name.

    In real time pictures go out at the camera's pace. Otherwise each waits only until `teach` has
    answered the one before on teach/prompt, so a busy machine changes nothing that it sees.
    """

    def __init__(
        self,
        rig: Rig,
        terminal: Terminal,
        person: GeneratedOperator | None = None,
        gestures: Mapping[str, str] | None = None,
        real_time: bool = False,
    ) -> None:
        self.terminal, self.person = terminal, person or GeneratedOperator()
        self.gestures = dict(gestures or {})
        self.asked: list[str] = []
        """The action of every "Go" so far."""
        self.camera = rig.camera()
        self._rig, self._echoes = rig, [rig.record(String, "teach/prompt")]
        self._real_time, self._due = real_time, 0.0
        self._in_step: Terminal | None = None
        """The terminal, if it answered the last picture."""

    @property
    def headline(self) -> str:
        """As published, which unlike the screen keeps step with the pictures."""
        return self._echoes[0][-1].data if self._echoes[0] else ""

    def keep_step_with_run(self) -> None:
        """From now on, each picture also waits for the driving nodes."""
        self._echoes.append(self._rig.record(Features, "features"))
        self._in_step = None
        self.stand_until(lambda: self._in_step)

    def sees(self, text: str) -> bool:
        """Whether the terminal shows this."""
        return text in self.terminal.screen

    def perform(self, frames: Frames) -> None:
        """Publish pictures."""
        for moment, picture in frames:
            counts = [len(echo) for echo in self._echoes]
            if self._real_time:
                self._due = max(self._due + 1 / self.person.fps, time.monotonic())
                time.sleep(max(self._due - time.monotonic(), 0.0))
            self.camera.send(moment, picture)
            if not self._real_time:
                answered = all(map(self._await_answer, self._echoes, counts))
                self._in_step = self.terminal if answered else None

    def stand_until(self, condition: Callable[[], object] | str) -> None:
        """Stand still until the condition holds, or the terminal shows a text."""
        deadline = time.monotonic() + 3 * PATIENCE
        while not (self.sees(condition) if isinstance(condition, str) else condition()):
            if time.monotonic() > deadline or self.terminal.poll() is not None:
                time.sleep(0.2)
                if self.sees(condition) if isinstance(condition, str) else condition():
                    return
                raise TimeoutError(f"waited for {condition}, and saw:\n{self.terminal.screen}")
            if any(map(self.sees, ("Training", "Retraining", "Testing"))):
                time.sleep(1 / self.person.fps)  # Leave the processor to the learner.
            self.perform(self.person.idle(1 / self.person.fps))

    def follow(self, takes: int | None = None) -> None:
        """Do as the prompts say, for this many gestures or until `teach` ends or asks."""
        last = len(self.asked) + takes if takes else None
        while len(self.asked) != last:
            self.stand_until(lambda: self._cue() or self._over())
            if (cue := self._cue()) == "none":
                self.perform(self._fidgeting())
            elif cue:
                self.asked.append(cue)
                self._rig.wait(partial(self.sees, f"Go: {cue}"), "the cue on the screen")
                self.perform(self.person.idle(_REACTION))
                self.perform(self.person.take(self.gestures.get(cue, cue)))
                self.stand_until(lambda: not self.headline.startswith(("Go: ", "Recording: ")))
            else:
                return

    def _await_answer(self, echo: Recording, count: int) -> bool:
        # Before the two have found each other, and while `teach` ends, no answer comes.
        for _ in range(round(_ANSWER_PATIENCE / _GLANCE) if self._in_step is self.terminal else 1):
            if echo.wait(lambda: len(echo) > count, _GLANCE):
                return True
            if self.terminal.poll() is not None:
                break
        return False

    def _over(self) -> bool:
        return self.terminal.poll() is not None or self.sees("What should the robot do")

    def _cue(self) -> str:
        headline = self.headline
        if headline.startswith("Move about as usual"):
            return "none"
        return headline.removeprefix("Go: ") if headline.startswith("Go: ") else ""

    def _fidgeting(self) -> Iterator[tuple[float, Picture]]:
        yield from self.person.take("none")
        yield from self.person.idle(0.5)


def drive(
    rig: Rig,
    camera: FakeCamera,
    model: Path,
    person: GeneratedOperator,
    gestures: Sequence[str],
    options: Sequence[str] = (),
    tries: int = 1,
) -> list[tuple[float, float] | None]:
    """Start `run`, and return for each gesture the fastest command that a mock base then got.

    A gesture that gets none is made again, up to `tries` times in all, and then gives None.
    """
    base, decisions = rig.base(), rig.record(Gesture, "gesture")
    features, statuses = rig.record(Features, "features"), rig.record(Status, "status")
    rig.run("--model", model, *options)

    def stands() -> bool:
        camera.show(person.idle(0.2))
        status = statuses[-1] if features and statuses else Status()
        return status.state == Status.STANDING and not status.commanding

    def fastest_for(gesture: str) -> tuple[float, float] | None:
        since, decided = len(base), len(decisions)
        camera.show(chain(person.take(gesture), person.idle(1.0)), echo=features)
        camera.show(person.idle(0.4))
        if not all(each.refusal for each in decisions[decided:]):
            rig.wait(lambda: stands() and len(base) > since, "the end of the motion")
        peak = max(base.velocities(since), key=lambda v: abs(v[0]) + abs(v[1]), default=None)
        return peak and (round(peak[0], 6), round(peak[1], 6))

    rig.wait(stands, "the nodes")
    return [next(filter(None, map(fastest_for, [gesture] * tries)), None) for gesture in gestures]
