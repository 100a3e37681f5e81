"""The one decoder of pictures, live and recorded.

It takes sensor_msgs Image and CompressedImage, from rclpy or from a bag. Whatever the encoding,
grey is full-range BT.601 luma, 0.299 R + 0.587 G + 0.114 B. A result may be a read-only view of
the message's buffer, with padded rows: copy it before drawing on it.
"""

import io
import math
import struct
import warnings
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.errors import InputError
from behavior_pomdp.limits import PICTURE_SIDE, check_picture_size


class _Layout(NamedTuple):
    channels: int
    to_grey: int | None = None
    to_colour: int | None = None
    sample_bytes: int = 1
    luma: int | None = None
    """For YUV, the channel that holds Y."""
    planar: bool = False
    """Whether half as many rows of chroma follow the picture's own."""


_PLAIN = {
    "mono": _Layout(1, None, cv2.COLOR_GRAY2BGR),
    "bgr": _Layout(3, cv2.COLOR_BGR2GRAY, None),
    "rgb": _Layout(3, cv2.COLOR_RGB2GRAY, cv2.COLOR_RGB2BGR),
    "bgra": _Layout(4, cv2.COLOR_BGRA2GRAY, cv2.COLOR_BGRA2BGR),
    "rgba": _Layout(4, cv2.COLOR_RGBA2GRAY, cv2.COLOR_RGBA2BGR),
    # ROS names a mosaic by its first two rows; OpenCV by pixels 2 and 3 of its second row.
    "bayer_rggb": _Layout(1, cv2.COLOR_BayerBG2GRAY, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": _Layout(1, cv2.COLOR_BayerRG2GRAY, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": _Layout(1, cv2.COLOR_BayerGR2GRAY, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": _Layout(1, cv2.COLOR_BayerGB2GRAY, cv2.COLOR_BayerGB2BGR),
}
_YUYV = _Layout(2, to_colour=cv2.COLOR_YUV2BGR_YUY2, luma=0)
_UYVY = _Layout(2, to_colour=cv2.COLOR_YUV2BGR_UYVY, luma=1)
_LAYOUTS = {
    **{f"{name}8": layout for name, layout in _PLAIN.items()},
    **{f"{name}16": layout._replace(sample_bytes=2) for name, layout in _PLAIN.items()},
    **dict.fromkeys(("yuyv", "yuv422_yuy2", "yuy2"), _YUYV),
    **dict.fromkeys(("uyvy", "yuv422"), _UYVY),
    "nv12": _Layout(1, to_colour=cv2.COLOR_YUV2BGR_NV12, luma=0, planar=True),
    "nv21": _Layout(1, to_colour=cv2.COLOR_YUV2BGR_NV21, luma=0, planar=True),
    # cv_bridge gives these names to OpenCV pictures that are published without an encoding.
    "8uc1": _PLAIN["mono"],
    "8uc3": _PLAIN["bgr"],
    "8uc4": _PLAIN["bgra"],
}
ENCODINGS = tuple(_LAYOUTS)

# Cameras send Y from 16 (black) to 235 (white).
_LUMA_GAIN = 255 / 219
_LUMA_OFFSET = -16 * _LUMA_GAIN
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_SCAN_MARKER = 0xDA


def decode_grey(message: Any) -> Picture:
    """The message's picture as (height, width) grey. Raises InputError if it has none."""
    if not hasattr(message, "encoding"):
        return decode_file(message.data, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
    layout, pixels = _raw_pixels(message)
    if layout.luma is None:
        return _convert(pixels, layout.to_grey)
    luma = pixels[: message.height] if layout.planar else cv2.extractChannel(pixels, layout.luma)
    # This clips what lies below black, and with extractChannel it is still faster than transform.
    return np.asarray(cv2.addWeighted(luma, _LUMA_GAIN, luma, 0, _LUMA_OFFSET), np.uint8)


def decode_colour(message: Any) -> Picture:
    """The message's picture as (height, width, 3) BGR. Raises InputError if it has none."""
    if not hasattr(message, "encoding"):
        return decode_file(message.data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    layout, pixels = _raw_pixels(message)
    return _convert(pixels, layout.to_colour)


def reduced(picture: Picture, longest_side: int) -> Picture:
    """The picture, divided by the least whole factor that makes it fit."""
    height, width = picture.shape[:2]
    factor = math.ceil(max(height, width) / longest_side)
    if factor <= 1:
        return picture
    size = (max(width // factor, 1), max(height // factor, 1))
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def decode_file(content: Any, flags: int) -> Picture:
    """Decode the bytes of a picture file by their content; drivers often mislabel the format."""
    data = np.frombuffer(content, np.uint8)
    try:
        _check_header(data.tobytes())
        picture = cv2.imdecode(data, flags)
    except (cv2.error, struct.error):
        picture = None
    if picture is None:
        raise InputError(f"the picture's {data.size:,} bytes are not a whole JPEG or PNG")
    check_picture_size(picture.shape[1], picture.shape[0])
    return np.asarray(picture, np.uint8)


def check_declared_size(file: BinaryIO) -> None:
    """Refuse a picture file of any common format by its header, before it is unpacked."""
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            size = Image.open(
                file, formats=["BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP"]
            ).size
    except Image.DecompressionBombError as error:
        raise InputError(
            f"the picture is far past the limit of {PICTURE_SIDE} pixels a side: "
            "lower the resolution"
        ) from error
    except (OSError, ValueError):
        return  # Whether it is a video or is damaged is for the decoder to find.
    check_picture_size(*size)


def _check_header(data: bytes) -> None:
    """Refuse a huge picture before it is unpacked, and a cut JPEG, which OpenCV would pad."""
    if data.startswith(b"\x89PNG"):
        check_picture_size(*struct.unpack_from(">II", data, 16))
        if data.rfind(b"IEND") < 0:
            raise InputError(f"the PNG picture is cut short after {len(data):,} bytes")
    elif data.startswith(b"\xff\xd8"):
        at, marker = 2, 0
        while marker != _JPEG_SCAN_MARKER:
            at = data.find(b"\xff", at) % (len(data) + 1)  # past the end if there is no marker
            marker, length = struct.unpack_from(">xBH", data, at)
            if marker in _JPEG_FRAME_MARKERS:
                height, width = struct.unpack_from(">HH", data, at + 5)
                check_picture_size(width, height)
            at += 1 if marker in (0x00, 0xFF) else 2 + length
        if data.rfind(b"\xff\xd9", at) < 0:
            raise InputError(f"the JPEG picture is cut short after {len(data):,} bytes")
    else:
        check_declared_size(io.BytesIO(data))


def _raw_pixels(message: Any) -> tuple[_Layout, Any]:
    """The layout of an Image, and a view (rows, width[, channels]) that skips row padding."""
    layout = _LAYOUTS.get(message.encoding.lower())
    if layout is None:
        raise InputError(
            f"the picture encoding {message.encoding!r} is not supported: "
            f"use JPEG, PNG or one of {', '.join(ENCODINGS)}"
        )
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_picture_size(width, height)
    subject = f"a {width}x{height} {message.encoding} picture"
    if layout.luma is not None and (width % 2 or (layout.planar and height % 2)):
        raise InputError(f"{subject} cannot exist: its pixels come in pairs")
    data = np.frombuffer(message.data, np.uint8)
    rows = height * 3 // 2 if layout.planar else height
    pixel_bytes = layout.channels * layout.sample_bytes
    row_bytes = width * pixel_bytes
    # Drivers leave `step` at 0, count it in pixels or, for NV12, give size / height.
    if data.size == rows * row_bytes and (step < row_bytes or step * height == data.size):
        step = row_bytes
    if step < row_bytes:
        raise InputError(f"{subject} needs a step of {row_bytes:,} bytes, and it has {step:,}")
    if not (rows - 1) * step + row_bytes <= data.size < 2 * rows * step:
        raise InputError(
            f"{subject} with step {step} needs {rows * step:,} bytes, and it has {data.size:,}"
        )
    dtype = np.dtype(f"{'>' if message.is_bigendian else '<'}u{layout.sample_bytes}")
    shape, strides = (rows, width, layout.channels), (step, pixel_bytes, layout.sample_bytes)
    pixels = np.ndarray(shape, dtype, data, strides=strides)
    if layout.sample_bytes == 2:
        # OpenCV knows only native, aligned words.
        pixels = np.require(pixels, np.uint16, ["C", "A"])
    return layout, pixels[..., 0] if layout.channels == 1 else pixels


def _convert(pixels: Any, code: int | None) -> Picture:
    if code is not None:
        pixels = cv2.cvtColor(pixels, code)
    if pixels.itemsize == 2:
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / 65535)
    return np.asarray(pixels, np.uint8)
