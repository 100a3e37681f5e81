"""Writing a training bag, one take after another."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from behavior_pomdp import limits
from behavior_pomdp.arrays import Picture
from behavior_pomdp.storage.bags import take_protocol as protocol
from behavior_pomdp.storage.bags.pictures import COMPRESSED_IMAGE
from behavior_pomdp.storage.bags.reader import NANOSECONDS
from behavior_pomdp.storage.bags.writer import BagWriter, make_header, make_message
from behavior_pomdp.storage.media.pictures import reduced
from behavior_pomdp.vision.sampling import to_grey

_LONGEST_SIDE = 1280
_JPEG_QUALITY = 95
_PNG_ALLOWANCE = 1.25
"""How much larger than the JPEG a lossless picture may be."""
_PAUSE = 2 * NANOSECONDS
"""Between takes, so that nothing takes the cut from one to the next for movement."""
_TICK = NANOSECONDS // 1000


class TakeWriter:
    """Writes a new training bag. Every call but `add_picture` leaves it whole on disk.

    Pictures keep their colour, if they have any.
    """

    def __init__(self, path: Path, mirrored: bool = False) -> None:
        self._bag = BagWriter(path)
        self._now = NANOSECONDS  # never zero, which would mean "no stamp"
        self._origin: tuple[float, int] | None = None
        self._context: str | None = None
        self._try_png = True
        self._say(protocol.MIRRORED, bool(mirrored))
        self._bag.flush()

    def add_take(
        self, name: str, pictures: Iterable[tuple[float, Picture]], trials: Iterable[protocol.Trial]
    ) -> int:
        """Write a take, and return its number of pictures. Its name appears in reports only."""
        if self._origin:
            self._now += _PAUSE
        self._origin, self._try_png = None, True
        self._say(protocol.TAKE, f"begin {name}".strip())
        count = 0
        for time, picture in pictures:
            self.add_picture(time, picture)
            count += 1
        self._say(protocol.TAKE, "end")
        for trial in trials:
            self._trial(trial)
        self._bag.flush()
        return count

    def add_picture(self, time: float, picture: Picture) -> None:
        """Add a grey or BGR frame. `time` is in seconds on any clock; only its steps are kept."""
        self._origin = self._origin or (time, self._now + _TICK)
        stamp = self._origin[1] + round((time - self._origin[0]) * NANOSECONDS)
        self._now = max(stamp, self._now + 1)
        limits.check_picture_size(picture.shape[1], picture.shape[0])
        picture = reduced(picture, _LONGEST_SIDE)
        if picture.ndim == 3 and np.array_equal(picture[..., :2], picture[..., 1:3]):
            picture = to_grey(picture)
        codec, data = self._encode(picture)
        encoding = "mono8" if picture.ndim == 2 else "bgr8"
        message = make_message(
            COMPRESSED_IMAGE,
            header=make_header(self._now, "camera"),
            format=f"{encoding}; {codec} compressed {encoding}",
            data=data,
        )
        self._bag.write("/image_raw/compressed", message, self._now)

    def add_trial(self, action: str, right: bool, context: str | None = None) -> None:
        """Record an action tried in answer to the latest take, and its feedback."""
        self._trial(protocol.Trial(action, right, context))
        self._bag.flush()

    def discard(self) -> None:
        """Withdraw the latest take that still stands."""
        self._say(protocol.TAKE, "discard")
        self._bag.flush()

    def close(self) -> None:
        """Finish the bag."""
        self._bag.close()

    def __enter__(self) -> "TakeWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _trial(self, trial: protocol.Trial) -> None:
        if trial.context != self._context:
            self._context = trial.context
            self._say(protocol.CONTEXT, trial.context or "")
        self._say(protocol.ACTION, protocol.action_name(trial.action))
        self._say(protocol.FEEDBACK, bool(trial.right))

    def _say(self, topic: str, value: str | bool) -> None:
        if isinstance(value, str):  # a file name need not be valid Unicode
            value = value.encode(errors="replace").decode()
        self._now += _TICK
        message = make_message(protocol.TOPIC_TYPES[topic], data=value)
        self._bag.write(f"/{topic}", message, self._now)

    def _encode(self, picture: Picture) -> tuple[str, Picture]:
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
        if self._try_png:
            png = cv2.imencode(".png", picture)[1]
            if png.size <= _PNG_ALLOWANCE * jpeg.size:
                return "png", png.reshape(-1)
            self._try_png = False  # a camera's noise will not leave during the take
        return "jpeg", jpeg.reshape(-1)
