import os
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from storage_samples import scene, write_video

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.media.sources import read_pictures

STREAMS = Path(__file__).with_name("bare_streams")
"""Twelve flat frames each, from x264 and x265. OpenCV's wheels cannot encode them."""


def times(path, **options):
    return [time for time, _ in read_clip(path, **options)]


@pytest.mark.parametrize(
    "name",
    ["a.avi", "IMG_01.MOV", "a.mkv", "влево 左.Mp4", "50%03d?#.mp4", os.fsdecode(b"caf\xe9.mp4")],
    ids=ascii,
)
def test_videos_of_any_name_give_times_and_pictures(tmp_path, name):
    frames = list(read_clip(write_video(tmp_path / name)))
    assert [time for time, _ in frames] == pytest.approx(np.arange(12) / 10)
    assert np.abs(frames[0][1].astype(int) - scene() // 2).mean() < 5
    assert next(read_pictures(tmp_path / name, grey=True))[1].shape == (48, 64)


@pytest.mark.parametrize(("cosine", "sine", "turns"), [(0, 1, -1), (-1, 0, 2), (0, -1, 1)])
def test_phone_video_is_turned_upright(tmp_path, cosine, sine, turns):
    path = write_video(tmp_path / "phone.mp4")
    stored = next(read_clip(path))[1]
    content = bytearray(path.read_bytes())
    # A phone held upright writes the matrix (0, 1, -1, 0): a quarter turn clockwise.
    matrix = [65536 * entry for entry in (cosine, sine, 0, -sine, cosine)]
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, *matrix)
    path.write_bytes(content)
    assert np.array_equal(next(read_clip(path))[1], np.rot90(stored, turns))


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    path = write_video(tmp_path / "phone.mp4")
    content = bytearray(path.read_bytes())
    table = content.rindex(b"stts") + 8
    _, _, period = struct.unpack_from(">III", content, table)
    content[table : table + 12] = struct.pack(">5I", 2, 8, period // 2, 4, period * 2)
    for box in (b"stts", b"stbl", b"minf", b"mdia", b"trak", b"moov"):
        at = content.rindex(box) - 4
        struct.pack_into(">I", content, at, struct.unpack_from(">I", content, at)[0] + 8)
    path.write_bytes(content)
    assert np.diff(times(path)) == pytest.approx([0.05] * 8 + [0.2] * 3)


def test_a_phones_trailer_is_no_damage(tmp_path):
    path = write_video(tmp_path / "phone.mp4")
    path.write_bytes(path.read_bytes() + b"\0\0\x01\x0aImage_UTC_Data1700000000000SEFH")
    assert len(times(path)) == 12


@pytest.mark.parametrize("suffix", [".avi", ".mp4", ".mkv"])
def test_a_cut_video_is_refused(tmp_path, suffix):
    path = write_video(tmp_path / f"take{suffix}", frames=40)
    os.truncate(path, path.stat().st_size * 2 // 3)
    with pytest.raises(InputError, match=f"take{suffix} is cut short"):
        times(path)


def test_wrong_files_get_one_line(tmp_path, capfd):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("not a video\n" * 500)
    (tmp_path / "folder").mkdir()
    causes = {"absent.mp4": "No such", "empty.mp4": "is empty", "notes.txt": "not a video"}
    for name, cause in {**causes, "folder": "no pictures"}.items():
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            list(read_pictures(tmp_path / name))
    assert capfd.readouterr().err == ""


def test_a_huge_video_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_SIDE", 32)
    with pytest.raises(InputError, match=r"a\.avi: the picture is 64x48"):
        times(write_video(tmp_path / "a.avi"))


@pytest.mark.parametrize("side", [9_000, 12_000, 30_000])
@pytest.mark.parametrize("suffix", [".gif", ".tif", ".bmp"])
def test_a_huge_picture_is_refused_before_a_decoder_sees_it(tmp_path, monkeypatch, suffix, side):
    Image.new("L", (77, 77)).save(path := tmp_path / f"1{suffix}")
    path.write_bytes(path.read_bytes().replace(struct.pack("<H", 77), struct.pack("<H", side), 2))
    monkeypatch.delattr(cv2, "imdecode")
    monkeypatch.delattr(cv2, "VideoCapture")
    for clip in [path] if suffix == ".gif" else [path, tmp_path]:
        with pytest.raises(InputError, match=f"1{suffix}: the picture is .*8192 pixels a side"):
            times(clip)


def test_a_gif_is_a_video(tmp_path):
    first, *others = (Image.new("L", (64, 48), 50 * number) for number in range(4))
    first.save(tmp_path / "a.gif", save_all=True, append_images=others, duration=200)
    assert times(tmp_path / "a.gif") == pytest.approx([0, 0.2, 0.4, 0.6])


@pytest.mark.parametrize(("name", "fps"), [("15_fps.h264", 15), ("ntsc.h264", 30000 / 1001)])
def test_a_bare_h264_stream_keeps_the_rate_that_it_declares(name, fps):
    assert times(STREAMS / name) == pytest.approx(np.arange(12) / fps)
    assert times(STREAMS / name, fps=4) == times(STREAMS / name)


def test_a_bare_stream_of_unknown_rate_needs_it_given(tmp_path):
    (tmp_path / "a.mjpeg").write_bytes(cv2.imencode(".jpg", scene())[1].tobytes() * 12)
    for path in (tmp_path / "a.mjpeg", STREAMS / "no_rate.h264", STREAMS / "no_rate.h265"):
        with pytest.raises(InputError, match=r"frame rate is unknown: .*--fps"):
            times(path)
        assert times(path, fps=15) == pytest.approx(np.arange(12) / 15)


def test_stills_are_read_in_natural_order_without_strays(tmp_path):
    for number in range(12):
        name = f"Frame{number}.PNG" if number % 2 else f"frame{number}.png"
        cv2.imwrite(str(tmp_path / name), np.full((4, 6), number, np.uint8))
    for stray in (".DS_Store", "._frame1.png", "Thumbs.db", "Folder.jpg", "notes.txt"):
        (tmp_path / stray).write_text("stray")
    frames = [(time, picture[0, 0, 2]) for time, picture in read_clip(tmp_path, fps=4)]
    assert frames == [(number / 4, number) for number in range(12)]
    (tmp_path / "frame4.png").write_text("broken")
    with pytest.raises(InputError, match=r"frame4\.png"):
        times(tmp_path)
    with pytest.raises(InputError, match="rate of stills"):
        times(tmp_path, fps=0)


def test_real_clips_of_each_container(recordings):
    for name, count, fps in [
        ("swipes/left/t01.mp4", 30, 6),
        ("far-hand/none/2m_clear.avi", 100, 20),
        ("bystanders/sign_no.mkv", 66, 30),
    ]:
        assert times(recordings / name) == pytest.approx(np.arange(count) / fps, abs=0.002)
