"""Between the stages' dataclasses and the messages that mirror them, field for field."""

import array
import math
from dataclasses import fields
from typing import Any

import numpy as np
from sensor_msgs.msg import Image

from behavior_pomdp.arrays import Picture

_SQUARE = ("precision",)


def to_message(value: Any, message_type: Any, **extra: Any) -> Any:
    """The dataclass `value` as a message, with its arrays flattened."""
    message = message_type(**extra)
    for field in fields(value):
        content = getattr(value, field.name)
        if isinstance(content, np.ndarray):
            content = array.array("d", content.astype(np.float64).tobytes())
        else:
            content = type(getattr(message, field.name))(content)
        setattr(message, field.name, content)
    return message


def from_message(message: Any, value_type: Any) -> Any:
    """The inverse of `to_message`."""
    contents = {}
    for field in fields(value_type):
        content = getattr(message, field.name)
        if isinstance(content, array.array):
            content = np.array(content)
            if field.name in _SQUARE:
                content = content.reshape(2 * (math.isqrt(content.size),))
        contents[field.name] = content
    return value_type(**contents)


def seconds(stamp: Any) -> float:
    """A header's stamp."""
    return float(stamp.sec + stamp.nanosec * 1e-9)


def heading_of(pose: Any) -> float:
    """The turn of a level Pose to the left, from −π to π."""
    return math.remainder(2 * math.atan2(pose.orientation.z, pose.orientation.w), math.tau)


def image_message(picture: Picture, time: float) -> Image:
    """A grey or BGR picture as an Image stamped `time`, s."""
    height, width = picture.shape[:2]
    encoding = "mono8" if picture.ndim == 2 else "bgr8"
    message = Image(height=height, width=width, encoding=encoding, step=picture.size // height)
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(time * 1e9), 10**9)
    # Given any other sequence, rclpy checks the bytes one by one.
    message.data = array.array("B", picture.tobytes())
    return message
