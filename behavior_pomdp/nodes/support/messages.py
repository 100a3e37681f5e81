"""Between the stages' dataclasses and the messages that mirror them, field for field."""

import array
import math
from dataclasses import fields
from typing import Any

import numpy as np
from sensor_msgs.msg import Image

from behavior_pomdp import msg
from behavior_pomdp.arrays import Picture
from behavior_pomdp.decision.belief import Belief, SubjectBelief
from behavior_pomdp.displays.recognizer import Evidence, SubjectEvidence
from behavior_pomdp.driving.people import People, Person
from behavior_pomdp.vision.features import Features, Scene

_NESTED = {Scene: Features, Evidence: SubjectEvidence, Belief: SubjectBelief, People: Person}
_SUBJECT_MESSAGES = {
    Features: msg.Subject,
    Person: msg.Person,
    SubjectEvidence: msg.SubjectEvidence,
    SubjectBelief: msg.SubjectBelief,
}


def to_message(value: Any, message_type: Any, **extra: Any) -> Any:
    """The dataclass `value` as a message, with its arrays flattened."""
    message = message_type(**extra)
    for name in message.get_fields_and_field_types().keys() - extra.keys():
        if name == "header":
            stamped(message, value.time)
            continue
        content = getattr(value, name)
        if name == "subjects":
            content = [to_message(own, _SUBJECT_MESSAGES[type(own)]) for own in content]
        elif isinstance(content, np.ndarray):
            content = array.array("d", content.astype(np.float64).tobytes())
        else:
            content = type(getattr(message, name))(content)
        setattr(message, name, content)
    return message


def from_message(message: Any, value_type: Any) -> Any:
    """The inverse of `to_message`."""
    contents: dict[str, Any] = {}
    for field in fields(value_type):
        content = getattr(message, field.name)
        if field.name == "subjects":
            content = tuple(from_message(own, _NESTED[value_type]) for own in content)
        elif isinstance(content, array.array):
            content = np.array(content)
            if field.name == "precision":
                content = content.reshape(len(message.information), -1)
            elif field.name == "keypoints":
                content = content.reshape(-1, 3)
            elif field.name == "log_likelihoods" and len(content):
                content = content.reshape(len(message.times), -1)
        contents[field.name] = content
    return value_type(**contents)


def stamped(message: Any, time: float, frame: str = "") -> Any:
    """The message, with `time` in seconds and `frame` in its header."""
    header = message.header
    header.stamp.sec, header.stamp.nanosec = divmod(round(time * 1e9), 10**9)
    header.frame_id = frame
    return message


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
    stamped(message, time)
    # Given any other sequence, rclpy checks the bytes one by one.
    message.data = array.array("B", picture.tobytes())
    return message
