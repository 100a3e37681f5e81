"""The pictures of a bag: their topic, and what happens to a bad one."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags.reader import NANOSECONDS, Bag, Message
from behavior_pomdp.storage.bags.timing import PictureClock

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
_HOPELESS_AFTER = 30
"""Failures from the very start that show the stream itself to be unreadable."""


def find_picture_topic(bag: Bag, topic: str | None = None, namespace: str = "") -> str:
    """The `topic` asked for; else the only camera, or the one that nodes in `namespace` hear."""
    choices = [
        name
        for name, (kind, messages) in bag.topics.items()
        if kind in (IMAGE, COMPRESSED_IMAGE) and messages and not name.endswith("compressedDepth")
    ]
    if not choices:
        held = ", ".join(name for name, held in bag.topics.items() if held.messages) or "nothing"
        raise InputError(f"{bag.path} has no pictures: it holds {held}")
    # A recorder that drops raw frames may still have caught all of their compressed twins.
    cameras: dict[str, str] = {}
    for name in sorted(choices, key=lambda name: -bag.topics[name].messages):
        cameras.setdefault(name.removesuffix("/compressed").strip("/"), name)
    if topic is not None:
        exact = [name for name in choices if name.strip("/") == topic.strip("/")]
        found = exact[0] if exact else cameras.get(topic.strip("/"))
        cause = f"no pictures on {topic}"
    else:
        expected = f"{namespace.strip('/')}/image_raw".strip("/")
        found = cameras.get(expected) if len(cameras) > 1 else next(iter(cameras.values()))
        cause = "several picture topics"
    if found is None:
        raise InputError(f"{bag.path} has {cause}: give --topic one of {', '.join(choices)}")
    return found


def decode_pictures(
    messages: Iterable[Message], decode: Callable[[Any], Picture], source: Path | str
) -> Iterator[tuple[float, Picture]]:
    """Stream (seconds from the first message, picture), dropping and counting bad pictures."""
    clock = PictureClock()
    start = None
    good = bad = 0
    cause = ""
    for message in messages:
        if (time := clock.time(message)) is None:
            bad, cause = bad + 1, cause or "a stamp is older than the one before"
            continue
        start = time if start is None else start
        try:
            picture = decode(message.decode())
        except InputError as error:
            bad, cause = bad + 1, cause or str(error)
            if bad == _HOPELESS_AFTER and not good:
                break
            continue
        good += 1
        yield (time - start) / NANOSECONDS, picture
    if bad and not good:
        raise InputError(f"{source}: {cause}")
    if bad:
        logging.getLogger(__name__).warning(
            "%s: dropped %d of %d pictures: %s", source, bad, good + bad, cause
        )
