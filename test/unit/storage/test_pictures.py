import array
import pickle
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from storage_samples import compressed, damage, encode, image, scene, seeded

from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.media.pictures import ENCODINGS, decode_colour, decode_grey

SCENE = scene()
GREY = encode(SCENE, "mono8")


def difference(first, second):
    """The largest one, away from the border, where a mosaic has no neighbours."""
    assert first.shape == second.shape and first.dtype == np.uint8
    return np.abs(first.astype(int) - second)[2:-2, 2:-2].max()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_scene(encoding):
    message = image(SCENE, encoding)
    assert difference(decode_grey(message), GREY) <= (3 if "bayer" in encoding else 1)
    colour = np.dstack([GREY] * 3) if encoding in ("mono8", "mono16", "8uc1") else SCENE
    assert difference(decode_colour(message), colour) <= 12


def test_the_five_yuv_names_give_one_grey_from_black_to_white():
    names = ("yuyv", "yuv422_yuy2", "uyvy", "yuv422", "nv12")
    first, *others = (decode_grey(image(SCENE, name)) for name in names)
    assert all(np.array_equal(first, other) for other in others)
    assert (first.min(), first.max()) == (0, 255)


def test_luma_below_black_stays_black():
    message = image(SCENE, "yuyv")
    assert not decode_grey(replace(message, data=np.zeros_like(message.data))).any()


@pytest.mark.parametrize("encoding", ["yuv999", "16UC1", "32FC1", ""])
def test_an_unknown_encoding_lists_the_known_ones(encoding):
    with pytest.raises(InputError, match=f"'{encoding}' is not supported.*mono8.*yuyv.*nv12"):
        decode_grey(replace(image(SCENE), encoding=encoding))


@seeded(150)
@given(
    st.sampled_from(ENCODINGS),
    st.integers(2, 9),
    st.integers(2, 9),
    st.integers(0, 7),
    st.booleans(),
)
def test_padding_and_byte_order_change_nothing(encoding, columns, rows, padding, big_endian):
    picture = np.random.default_rng(0).integers(0, 256, (2 * rows, 2 * columns, 3), np.uint8)
    for decode in (decode_grey, decode_colour):
        unusual = decode(image(picture, encoding, padding, big_endian))
        assert np.array_equal(unusual, decode(image(picture, encoding)))


def test_sixteen_bits_keep_their_high_byte():
    message = replace(image(SCENE[:1, :1], "mono16"), data=np.uint8([200, 100]))
    assert decode_grey(message).item() == 100
    assert decode_grey(replace(message, is_bigendian=1)).item() == 200


def test_padded_rows_are_cropped_and_a_short_buffer_is_refused():
    message = image(scene(322, 10), "bgr8", padding=2)
    assert message.step == 968
    assert np.array_equal(decode_colour(message), scene(322, 10))
    with pytest.raises(InputError, match="needs 9,680 bytes, and it has 8,712"):
        decode_grey(replace(message, data=message.data[:-968]))


@pytest.mark.parametrize(("encoding", "step"), [("bgr8", 0), ("bgr8", 64), ("nv12", 96)])
def test_a_drivers_wrong_step_is_overruled_by_an_exact_size(encoding, step):
    message = image(SCENE, encoding)
    assert np.array_equal(decode_grey(replace(message, step=step)), decode_grey(message))


def test_colour_labelled_as_grey_is_refused():
    with pytest.raises(InputError, match="needs 3,072 bytes, and it has 9,216"):
        decode_grey(replace(image(SCENE, "bgr8"), encoding="mono8", step=64))


def test_grey_from_rclpys_buffer_is_not_copied():
    data = array.array("B", GREY.tobytes())
    grey = decode_grey(replace(image(SCENE, "mono8"), data=data))
    assert np.array_equal(grey, GREY)
    assert np.shares_memory(grey, np.frombuffer(data, np.uint8))


@pytest.mark.parametrize("label", ["jpeg", "png", "", "yuv422_yuy2; jpeg compressed mono8"])
@pytest.mark.parametrize("picture", [SCENE, GREY], ids=["colour", "grey"])
@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_compressed_pictures_are_decoded_by_content(suffix, picture, label):
    message = compressed(picture, suffix, label)
    assert difference(decode_grey(message), GREY) <= 3
    assert difference(decode_colour(message), np.broadcast_to(picture.T, (3, 64, 48)).T) <= 12


def test_deep_png_and_padded_jpeg():
    assert difference(decode_grey(compressed(encode(SCENE, "mono16"), ".png")), GREY) <= 1
    message = compressed(GREY)
    assert difference(decode_grey(replace(message, data=np.pad(message.data, (0, 99)))), GREY) <= 3


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_cut_picture_is_refused_wherever_it_is_cut(suffix):
    message = compressed(SCENE, suffix)
    for size in range(0, message.data.size - 8, 7):
        with pytest.raises(InputError):
            decode_grey(replace(message, data=message.data[:size]))


def test_huge_pictures_are_refused_from_their_headers():
    for suffix, layout in ((".jpg", ">HH"), (".png", ">II")):
        message = compressed(GREY[:40, :40], suffix)
        sizes = struct.pack(layout, 40, 40), struct.pack(layout, 30_000, 30_000)
        with pytest.raises(InputError, match=r"30000x30000.*limit is 8192"):
            decode_grey(replace(message, data=message.data.tobytes().replace(*sizes)))
    with pytest.raises(InputError, match="limit is 8192"):
        decode_grey(replace(image(SCENE), width=2**31))


def test_nonsense_gives_a_picture_or_an_input_error():
    random = np.random.default_rng(1)
    messages = [
        replace(message, data=damage(message.data.tobytes(), random))
        for message in [compressed(scene(16, 16)), compressed(scene(16, 16), ".png")] * 100
    ]
    for encoding in ENCODINGS * 60:
        width, height, step = random.integers(0, [5, 5, 20])
        data = bytes(int(step * height * random.choice([0.9, 1, 1.5])))
        sizes = {"width": width, "height": height, "step": step}
        messages.append(replace(image(SCENE[:2, :2]), encoding=encoding, data=data, **sizes))
    decoded = 0
    for message in messages:
        try:
            grey, colour = decode_grey(message), decode_colour(message)
        except InputError:
            continue
        assert colour.shape == (*grey.shape, 3)
        decoded += 1
    assert 100 < decoded < len(messages) - 100


CV_BRIDGE = """
import pickle, sys
from cv_bridge import CvBridge
from sensor_msgs.msg import Image
messages = [Image(**fields) for fields in pickle.load(sys.stdin.buffer)]
pictures = [[CvBridge().imgmsg_to_cv2(m, e).tobytes() for e in ("mono8", "bgr8")] for m in messages]
pickle.dump(pictures, sys.stdout.buffer)
"""


def test_agrees_with_cv_bridge():
    python = [Path("/usr/bin/python3"), "-I", "-c"]
    probe = [*python, "import cv_bridge.boost.cv_bridge_boost, sensor_msgs.msg"]
    if not python[0].exists() or subprocess.run(probe, env={}, capture_output=True).returncode:
        pytest.skip("the system's Python has no cv_bridge")
    names = ["mono8", "mono16", "rgb8", "bgr8", "rgba8", "bgra8", "bgr16", "yuv422"]
    names += [f"bayer_{order}8" for order in ("rggb", "bggr", "gbrg", "grbg")]
    messages = [image(SCENE, name) for name in names] + [image(SCENE, "mono16", big_endian=True)]
    keys = ("width", "height", "step", "encoding", "is_bigendian")
    fields = [
        {"data": m.data.tobytes(), **{key: getattr(m, key) for key in keys}} for m in messages
    ]
    output = subprocess.check_output([*python, CV_BRIDGE], input=pickle.dumps(fields), env={})
    for message, pictures in zip(messages, pickle.loads(output), strict=True):
        grey, colour = (np.frombuffer(picture, np.uint8) for picture in pictures)
        grey, colour = grey.reshape(GREY.shape), colour.reshape(SCENE.shape)
        if message.encoding == "yuv422":  # its grey keeps Y's narrow range, unlike its colour
            grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
        allowed = 3 if message.encoding == "yuv422" else 1
        assert difference(decode_grey(message), grey) <= allowed, message.encoding
        assert difference(decode_colour(message), colour) <= 1, message.encoding
