"""Generated scenes, messages and bags for the storage tests."""

import hashlib
from pathlib import Path

import cv2
import numpy as np
from hypothesis import HealthCheck, settings
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from behavior_pomdp.storage.bags.reader import standard_types
from behavior_pomdp.storage.bags.writer import make_header, make_message

RELEASED = Path(__file__).with_name("released")
EPOCH = 1_700_000_000
BAYER_SITES = {"r": 2, "g": 1, "b": 0}


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def scene(width=64, height=48):
    """A smooth BGR picture with a different pattern in each channel, from black to white."""
    y, x = np.mgrid[:height, :width]
    colour = np.dstack([np.sin(x / 19), np.cos(y / 13), np.sin((x + y) / 23)]) * 45
    light = np.interp(x / width, [0.1, 0.9], [-50, 305])[..., None]
    return np.clip(light + colour, 0, 255).astype(np.uint8)


def encode(picture, encoding):
    """Rows of samples as a camera would send them, from the definitions and without OpenCV."""
    blue, green, red = np.moveaxis(picture.astype(float), 2, 0)
    grey = 0.299 * red + 0.587 * green + 0.114 * blue
    luma = 16 + grey * 219 / 255
    u, v = 128 + (blue - grey) / 1.772 * 224 / 255, 128 + (red - grey) / 1.402 * 224 / 255
    name = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}.get(encoding.upper(), encoding)
    if name in ("yuyv", "yuv422_yuy2", "yuy2"):
        samples = np.dstack([luma[:, ::2], u[:, ::2], luma[:, 1::2], v[:, ::2]])
    elif name in ("uyvy", "yuv422"):
        samples = np.dstack([u[:, ::2], luma[:, ::2], v[:, ::2], luma[:, 1::2]])
    elif name in ("nv12", "nv21"):
        chroma = np.dstack([u, v] if name == "nv12" else [v, u])[::2, ::2]
        samples = np.vstack([luma, chroma.reshape(len(chroma), -1)])
    elif name.startswith("bayer"):
        samples = np.empty_like(grey)
        for site, colour in enumerate(name[6:10]):
            row, column = divmod(site, 2)
            samples[row::2, column::2] = picture[row::2, column::2, BAYER_SITES[colour]]
    else:
        planes = {"r": red, "g": green, "b": blue, "a": np.full_like(red, 255)}
        order = name.rstrip("168")
        samples = grey if order == "mono" else np.dstack([planes[letter] for letter in order])
    samples = samples.reshape(len(samples), -1)
    if name.endswith("16"):
        return np.round(samples * 257).astype(np.uint16)
    return np.round(samples).astype(np.uint8)


def image(picture, encoding="bgr8", padding=0, big_endian=False, stamp=0):
    samples = encode(picture, encoding)
    rows = samples.astype(samples.dtype.newbyteorder(">" if big_endian else "<")).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=99)
    return make_message(
        "sensor_msgs/msg/Image",
        header=make_header(stamp),
        height=picture.shape[0],
        width=picture.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.reshape(-1),
    )


def compressed(picture, suffix=".jpg", label="jpeg", stamp=0):
    data = cv2.imencode(suffix, picture)[1].reshape(-1)
    return make_message(
        "sensor_msgs/msg/CompressedImage", header=make_header(stamp), format=label, data=data
    )


def flat(level, stamp=0.0, size=8):
    """A picture that can be told from its neighbours by its one grey level."""
    return image(np.full((size, size, 3), level, np.uint8), "mono8", stamp=round(stamp * 1e9))


def value(data):
    kind = "Bool" if isinstance(data, bool) else "String"
    return make_message(f"std_msgs/msg/{kind}", data=data)


def record(path, messages, storage="sqlite3", compression="none"):
    """Write (topic, seconds of receipt, message) with another writer than ours."""
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression.upper()], CompressionFormat.ZSTD)
    types, connections = standard_types(), {}
    with writer:
        for topic, seconds, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            receipt = EPOCH * 10**9 + round(seconds * 1e9)
            writer.write(connections[topic], receipt, types.serialize_cdr(message, kind))
    return path


def storage_file(bag):
    return next(path for path in bag.iterdir() if path.name != "metadata.yaml")


def snapshot(folder):
    return {
        path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest()
        for path in folder.rglob("*")
        if path.is_file()
    }


def write_video(path, frames=12, fps=10):
    """A Motion JPEG AVI or an MPEG-4 video, by the suffix, whose frames get brighter."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"scratch{path.suffix.lower()}")
    codec = cv2.VideoWriter.fourcc(*("MJPG" if scratch.suffix == ".avi" else "mp4v"))
    writer = cv2.VideoWriter(str(scratch), cv2.CAP_FFMPEG, codec, fps, (64, 48))
    for number in range(frames):
        writer.write(scene() // 2 + 10 * (number % 12))
    writer.release()
    return scratch.rename(path)


def damage(content, random):
    """`content` with a cut or a few changed bytes."""
    content = bytearray(content)
    if random.random() < 0.25:
        return bytes(content[: random.integers(len(content))])
    used = np.flatnonzero(np.frombuffer(bytes(content), np.uint8))
    for place in random.choice(used, random.integers(1, 4)):
        content[place] = random.integers(256)
    return bytes(content)
