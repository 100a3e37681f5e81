import gc
import os
import pickle
import re
import shutil
import sqlite3
import struct
import tempfile
import zlib
from contextlib import closing
from dataclasses import replace

import lz4.frame
import numpy as np
import pytest
from storage_samples import (
    compressed,
    damage,
    flat,
    image,
    record,
    scene,
    snapshot,
    storage_file,
    value,
)

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.bags.pictures import find_picture_topic
from behavior_pomdp.storage.bags.reader import Bag
from behavior_pomdp.storage.bags.salvage import zstd
from behavior_pomdp.storage.bags.salvage_mcap import MAGIC
from behavior_pomdp.storage.bags.writer import BagWriter
from behavior_pomdp.storage.media.sources import read_pictures

KINDS = [
    *((storage, mode) for storage in ("sqlite3", "mcap") for mode in ("none", "file", "message")),
    ("mcap", "storage"),
]


def camera(levels):
    return [("/camera/image", level / 10, flat(level, 5 + level / 10)) for level in levels]


def levels(path, **options):
    return [picture[0, 0] for _, picture in read_pictures(path, grey=True, **options)]


def test_rosbag2s_own_bags_give_their_true_counts(recordings):
    root = recordings / "rosbag2"
    before = snapshot(root)
    table = re.findall(
        r"`(\S+)` \| (\w+) \| \d \| (.*) \| (\d+) \|", (root / "SOURCE.md").read_text()
    )
    assert len(table) == 21
    for name, storage, topics, total in table:
        bag = Bag(root / storage / name)
        counts = {topic: int(count) for topic, count in re.findall(r"`(\S+)` (\d+)", topics)}
        assert all(bag.topics[topic].messages == n for topic, n in counts.items() if n)
        assert sum(1 for _ in bag.messages()) == bag.message_count == int(total)
    assert snapshot(root) == before


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_a_bag_reads_however_it_is_given_and_stays_unchanged(tmp_path, storage, compression):
    bag = record(tmp_path / "bag", camera(range(9)), storage, compression)
    bag = bag.rename(tmp_path / "50%20 мой?#.bag")
    file, before = storage_file(bag), snapshot(bag)
    assert levels(bag) == levels(file) == levels(bag / "metadata.yaml") == list(range(9))
    assert snapshot(bag) == before
    (bag / "metadata.yaml").write_text("rosbag2_bagfile_information: [")
    assert levels(bag) == list(range(9))
    (bag / "metadata.yaml").unlink()
    file.chmod(0o444)
    bag.chmod(0o555)
    assert levels(bag) == list(range(9))
    assert list(bag.iterdir()) == [file]


@pytest.fixture(scope="module", params=["sqlite3", "mcap"])
def twelve_parts(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("parts")
    bags = (
        record(folder / f"run_{n}", camera([2 * n, 2 * n + 1]), request.param) for n in range(12)
    )
    return [storage_file(bag) for bag in bags]


@pytest.fixture
def split(tmp_path, twelve_parts):
    for part in twelve_parts:
        shutil.copy(part, tmp_path)
    return tmp_path


def test_twelve_parts_without_metadata_read_in_order(split):
    assert levels(split) == list(range(24))
    bag = Bag(split)
    messages = list(bag.messages())
    assert list(bag.messages(start=messages[19].position)) == messages[19:]


def test_a_missing_or_empty_part_is_reported(split):
    next(split.glob("run_3.*")).unlink()
    with pytest.raises(InputError, match=r"run_3\.\w+ is missing; 22 messages"):
        Bag(split)
    next(split.glob("run_11.*")).write_bytes(b"")
    assert levels(split, partial=True) == [*range(6), *range(8, 22)]


def test_a_last_part_that_the_metadata_lists_must_be_there(split):
    names = sorted(path.name for path in split.iterdir())
    listing = f"rosbag2_bagfile_information: {{relative_file_paths: {names}}}"
    (split / "metadata.yaml").write_text(listing)
    next(split.glob("run_11.*")).unlink()
    with pytest.raises(InputError, match=r"run_11\.\w+ is missing"):
        Bag(split)


def test_an_unpacked_twin_is_not_read_twice(tmp_path):
    bag = record(tmp_path / "bag", camera(range(3)), compression="file")
    packed = storage_file(bag)
    packed.with_suffix("").write_bytes(zstd.decompress(packed.read_bytes()))
    assert levels(bag) == [0, 1, 2]
    (bag / "metadata.yaml").unlink()
    assert levels(bag) == [0, 1, 2]


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_a_cut_bag_says_how_much_is_readable(tmp_path, storage, compression, caplog):
    noise = np.random.default_rng(0).integers(0, 256, (60, 200, 200, 3), np.uint8)
    messages = [("/image_raw", n / 10, image(picture, "bgr8")) for n, picture in enumerate(noise)]
    file = storage_file(record(tmp_path / "bag", messages, storage, compression))
    os.truncate(file, file.stat().st_size * 2 // 3)
    with pytest.raises(InputError, match=rf"{file.name} is cut short; \d+ messages") as caught:
        Bag(file.parent)
    count = int(re.search(r"(\d+) messages \([\d.]+ s\)", str(caught.value))[1])
    assert 30 <= count <= 40
    pictures = [picture for _, picture in read_pictures(file.parent, partial=True)]
    assert np.array_equal(pictures, noise[:count])
    assert "only those are used" in caplog.text


@pytest.mark.parametrize(("count", "size"), [(3000, 50), (700, 110)])
def test_a_long_sqlite_bag_keeps_all_that_lies_before_a_cut(tmp_path, count, size):
    # So many rows need inner pages, which SQLite places far behind the rows that they lead to.
    with BagWriter(tmp_path / "bag") as writer:
        for n in range(count):
            writer.write("/image_raw", flat(n % 256, size=size), 10**18 + n * 10**8)
    file = storage_file(tmp_path / "bag")
    whole, length = list(Bag(file).messages()), file.stat().st_size
    for share in (0.999, 0.9, 0.6, 0.3, 0.05):
        os.truncate(file, int(share * length))
        with pytest.raises(InputError, match=r"cut short.*add --partial"):
            Bag(file)
        kept = list(Bag(file, partial=True).messages())
        assert kept == whole[: len(kept)] and len(kept) > (share - 0.01) * count
    os.truncate(file, length)  # A power cut may also leave the whole length, filled with zeros.
    assert list(Bag(file, partial=True).messages())[: len(kept)] == kept


def test_damage_inside_a_compressed_message_is_reported_when_reached(tmp_path):
    bag = record(tmp_path / "bag", camera(range(5)), compression="message")
    with closing(sqlite3.connect(storage_file(bag))) as database, database:
        database.execute("UPDATE messages SET data = substr(data, 1, 20) WHERE id = 4")
    with pytest.raises(InputError, match=r"bag\.db3 is damaged.*3 messages before that"):
        levels(bag)
    assert levels(bag, partial=True) == [0, 1, 2]


def mcap(chunk):
    """Three messages of a type whose definition is nonsense, packed by `chunk`."""

    def text(data):
        return struct.pack("<I", len(data)) + data

    def entry(opcode, content):
        return struct.pack("<BQ", opcode, len(content)) + content

    records = entry(3, b"\1\0" + text(b"odd/msg/Type") + text(b"unknown") + text(b"\xff{{"))
    records += entry(4, b"\7\0\1\0" + text(b"/odd") + text(b"protobuf") + text(b""))
    for number in range(3):
        records += entry(5, struct.pack("<HIQQ", 7, 0, number, 0) + b"payload%d" % number)
    if chunk is not None:
        stored = {b"": bytes, b"lz4": lz4.frame.compress, b"zstd": zstd.compress}[chunk](records)
        head = struct.pack("<QQQI", 0, 2, len(records), zlib.crc32(records)) + text(chunk)
        records = entry(6, head + struct.pack("<Q", len(stored)) + stored)
    return MAGIC + entry(1, text(b"ros2") + text(b"")) + records + entry(2, bytes(20)) + MAGIC


@pytest.mark.parametrize("chunk", [None, b"", b"lz4", b"zstd"])
def test_every_mcap_layout_with_a_foreign_type(tmp_path, chunk):
    (path := tmp_path / "a.mcap").write_bytes(content := mcap(chunk))
    messages = list(Bag(path).messages())
    assert [message.data for message in messages] == [b"payload0", b"payload1", b"payload2"]
    assert list(Bag(path).messages(start=messages[1].position)) == messages[1:]
    with pytest.raises(InputError, match="odd/msg/Type, which is not a standard one"):
        messages[0].decode()
    for size in range(len(content)):
        path.write_bytes(content[:size])
        with pytest.raises(InputError):
            Bag(path)


def test_a_failed_checksum_and_a_tail_of_zeros_are_damage(tmp_path):
    (path := tmp_path / "a.mcap").write_bytes(mcap(b"").replace(b"payload1", b"payload9"))
    with pytest.raises(InputError, match="checksum"):
        Bag(path)
    path.write_bytes(mcap(None)[:-37] + bytes(4096))
    with pytest.raises(InputError, match="cut short; 3 messages"):
        Bag(path)


def test_a_foreign_type_beside_the_pictures_does_no_harm(tmp_path):
    bag = record(tmp_path / "bag", [*camera([1, 2]), ("/odd", 1, value("x"))])
    with closing(sqlite3.connect(storage_file(bag))) as database, database:
        database.execute(
            "UPDATE topics SET type = 'a/b/C', offered_qos_profiles = '{' WHERE id = 2"
        )
        database.execute("UPDATE message_definitions SET encoding = 'unknown'")
    assert levels(bag) == [1, 2]


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_random_damage_gives_pictures_or_an_input_error(tmp_path, storage, compression):
    file = storage_file(record(tmp_path / "bag", camera(range(4)), storage, compression))
    content, random = file.read_bytes(), np.random.default_rng(2)
    refused = 0
    for trial in range(60):
        file.write_bytes(damage(content, random))
        try:
            levels(file, partial=trial % 2)
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused > 5


def test_a_message_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    bag = record(tmp_path / "bag", [("/image", 0, flat(0, size=200))], compression="message")
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 10_000)
    with pytest.raises(InputError, match="limit of 10,000 bytes"):
        levels(bag)


def test_an_unpacked_copy_is_shared_then_removed(tmp_path, monkeypatch):
    path = record(tmp_path / "bag", camera(range(3)), compression="file")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    bag = Bag(path)
    frozen = pickle.dumps(bag)
    assert len(list(pickle.loads(frozen).messages())) == 3
    assert len(list(scratch.iterdir())) == 1
    del bag
    assert len(list(pickle.loads(frozen).messages())) == 3
    gc.collect()
    assert not list(scratch.iterdir())


def test_wrong_paths_are_named_for_what_they_are(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "empty.mcap").touch()
    (tmp_path / "text.db3").write_text("hello")
    (tmp_path / "old.bag").write_text("#ROSBAG V2.0\n")
    with closing(sqlite3.connect(tmp_path / "other.db3")) as database:
        database.execute("CREATE TABLE other(x)")
    for name, cause in {
        "absent": "No such file",
        "folder": "not a bag",
        "empty.mcap": "is empty",
        "text.db3": "not an MCAP or SQLite bag",
        "old.bag": "ROS 1 bag: convert",
        "other.db3": "rosbag2 did not write",
        ".": "several recordings",
    }.items():
        with pytest.raises(InputError, match=cause):
            Bag(tmp_path / name)


def test_the_picture_topic_is_found_or_the_choices_are_listed(tmp_path):
    def bag(name, *topics):
        return Bag(record(tmp_path / name, [(topic, 0, flat(0)) for topic in topics]))

    assert find_picture_topic(bag("a", "/c", "/c/compressed", "/d/compressedDepth")) == "/c"
    assert find_picture_topic(bag("b", "/debug_image", "/image_raw")) == "/image_raw"
    two = bag("c", "/left/image_raw", "/right/image_raw/compressed")
    assert find_picture_topic(two, "right/image_raw") == "/right/image_raw/compressed"
    assert find_picture_topic(two, namespace="/left/") == "/left/image_raw"
    for topic in (None, "/rear"):
        with pytest.raises(InputError, match="one of /left/image_raw, /right/image_raw/compressed"):
            find_picture_topic(two, topic)
    with pytest.raises(InputError, match="no pictures: it holds /chatter"):
        levels(record(tmp_path / "d", [("/chatter", 0, value("hello"))]))


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([5, 5.1, 5.3], [0, 0.1, 0.3]),
        ([0, 0, 0], [0, 1, 2]),
        ([5, 5, 5], [0, 1, 2]),
        ([5, 0, 7.5], [0, 1, 2.5]),
        ([5, 5.1, 5.067, 5.3], [0, 0.1, 0.3]),
        ([5, 6, 2], [0, 1, -3]),
    ],
)
def test_time_is_the_stamp_or_else_the_receipt(tmp_path, stamps, expected):
    bag = record(tmp_path / "bag", [("/c", n, flat(0, stamp)) for n, stamp in enumerate(stamps)])
    assert [time for time, _ in read_pictures(bag)] == pytest.approx(expected)


def test_a_corrupt_picture_is_dropped_and_counted_and_the_size_may_change(tmp_path, caplog):
    good = compressed(scene(), label="yuv422_yuy2; jpeg compressed mono8")
    stream = [good, replace(good, data=good.data[:700]), compressed(scene(32, 24), ".png")]
    bag = record(tmp_path / "bag", [("/c", n, message) for n, message in enumerate(stream)])
    assert [(t, p.shape) for t, p in read_pictures(bag)] == [(0, (48, 64, 3)), (2, (24, 32, 3))]
    assert "dropped 1 of 3 pictures" in caplog.text


def test_a_stream_with_no_good_picture_is_an_error(tmp_path):
    bag = record(tmp_path / "bag", [("/c", 0, replace(flat(0), encoding="32FC1"))])
    with pytest.raises(InputError, match="'32FC1' is not supported"):
        levels(bag)
