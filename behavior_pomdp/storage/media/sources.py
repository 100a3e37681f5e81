"""Pictures from a clip or a bag alike."""

from collections.abc import Iterator
from pathlib import Path

from behavior_pomdp.arrays import Picture
from behavior_pomdp.storage.bags.pictures import decode_pictures, find_picture_topic
from behavior_pomdp.storage.bags.reader import Bag, is_bag
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.media.pictures import decode_colour, decode_grey
from behavior_pomdp.vision.sampling import to_grey


def read_pictures(
    path: Path,
    topic: str | None = None,
    *,
    grey: bool = False,
    partial: bool = False,
) -> Iterator[tuple[float, Picture]]:
    """Stream (seconds from the start, picture) from a video, a folder of stills or a bag.

    Pictures are BGR, or with `grey` as the flow front end takes them. Time runs backwards only
    where a bag's stamps do. `topic` and `partial` apply to bags.
    """
    path = Path(path)
    if is_bag(path):
        bag = Bag(path, partial)
        messages = bag.messages([find_picture_topic(bag, topic)])
        yield from decode_pictures(messages, decode_grey if grey else decode_colour, path)
    else:
        for time, picture in read_clip(path):
            yield time, to_grey(picture) if grey else picture
