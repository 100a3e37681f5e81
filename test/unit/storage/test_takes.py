import pickle
import re
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader
from storage_samples import (
    EPOCH,
    encode,
    flat,
    record,
    scene,
    seeded,
    snapshot,
    storage_file,
    value,
)

from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial, read_takes

CAMERA_CLOCK = 500
LEFT, NOT_LEFT, RIGHT = Trial("left", True), Trial("left", False), Trial("right", True)


def live(path, seconds, script, namespace="", stamped=True, **options):
    """A recording at 10 Hz whose grey level counts tenths of a second, on a clock of its own.

    `script` maps a time of receipt to a feedback, an action, or "topic:text".
    """
    messages = [
        (f"{namespace}/image_raw", n / 10, flat(n % 256, stamped * (CAMERA_CLOCK + n / 10)))
        for n in range(round(seconds * 10))
    ]
    for time, said in script.items():
        if isinstance(said, bool):
            topic = "feedback"
        else:
            topic, said = said.split(":") if ":" in said else ("action", said)
            said = said == "true" if topic == "mirrored" else said
        messages.append((f"{namespace}/training/{topic}", time, value(said)))
    order = options.pop("order", lambda message: message[1])
    return record(path, sorted(messages, key=order), **options)


def outline(path, **options):
    """(first grey level, last grey level, trials) of each take."""
    takes = read_takes(path, **options)
    levels = [[picture[0, 0] for _, picture in take.pictures()] for take in takes]
    return [(own[0], own[-1], *take.trials) for own, take in zip(levels, takes, strict=True)]


def blank(level, count=3):
    return [(100 + n / 10, np.full((8, 8), level, np.uint8)) for n in range(count)]


names = st.text("abя左_", min_size=1, max_size=3)
trials = st.lists(st.builds(Trial, names, st.booleans(), st.none() | names), max_size=3)


@seeded(12)
@given(
    st.lists(st.tuples(names, st.integers(0, 3), trials, st.booleans()), max_size=5), st.booleans()
)
def test_what_is_written_is_read(tmp_path_factory, plan, mirrored):
    path = tmp_path_factory.mktemp("takes") / "bag"
    plan = [*plan, ("last", 1, [LEFT], False)]
    with TakeWriter(path, mirrored) as writer:
        for level, (name, count, tried, discarded) in enumerate(plan):
            writer.add_take(name, blank(level, count), tried)
            if discarded:
                writer.discard()
    expected = [
        (name, tuple(tried), mirrored, [(n / 10, level) for n in range(count)])
        for level, (name, count, tried, discarded) in enumerate(plan)
        if count and tried and not discarded
    ]
    assert expected == [
        (take.name, take.trials, take.mirrored, [(t, p[0, 0]) for t, p in take.pictures()])
        for take in read_takes(path)
    ]


def test_the_kept_sample_of_the_format_still_reads():
    takes = read_takes(Path(__file__).parent / "training_bag_v1")
    assert [(take.name, take.mirrored, take.trials) for take in takes] == [
        ("left/1.mp4", True, (LEFT, Trial("none", False))),
        ("none/1.mp4", True, (Trial("left", False, "moving"), Trial("none", True, "moving"))),
    ]
    assert [(time, grey.argmax()) for time, grey in takes[0].pictures()] == [(0, 0), (0.5, 1)]


def test_other_readers_find_what_they_need(tmp_path):
    with TakeWriter(path := tmp_path / "a?b#c") as writer:
        writer.add_take("a", blank(1), [LEFT])
    assert sorted(file.name for file in path.iterdir()) == ["metadata.yaml", "recording_0.db3"]
    text = (path / "metadata.yaml").read_text()
    metadata = yaml.safe_load(text)["rosbag2_bagfile_information"]
    # Humble reads QoS as a string, and later releases do so only below version 9.
    assert (metadata["version"], metadata["storage_identifier"]) == (5, "sqlite3")
    assert text.count("offered_qos_profiles: ''") == 5 and "*id" not in text
    with AnyReader([path.rename(tmp_path / "bag")]) as reader:
        messages = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
        assert len(messages) == reader.message_count == 8
    assert [message.data for message in messages[-3:]] == ["end", "left", True]


def test_pictures_are_stored_small_and_close(tmp_path):
    grey = encode(scene(320, 240), "mono8")
    noisy = np.clip(np.random.default_rng(0).normal(grey, 2), 0, 255).astype(np.uint8)
    silhouette = np.kron(np.eye(9, dtype=np.uint8) * 255, np.ones((13, 13), np.uint8))
    with TakeWriter(tmp_path / "bag") as writer:
        for picture in (noisy, silhouette, np.zeros((2160, 3840, 3), np.uint8)):
            writer.add_take("", [(0, picture)], [LEFT])
    first, second, third = (next(take.pictures())[1] for take in read_takes(tmp_path / "bag"))
    assert 0 < np.std(first.astype(int) - noisy) < 2
    assert np.array_equal(second, silhouette)
    assert third.shape == (720, 1280)


def test_the_writer_never_overwrites(tmp_path):
    with pytest.raises(OutputError, match="exists"):
        TakeWriter(tmp_path)


def test_a_killed_writer_leaves_every_answered_take(tmp_path, pytestconfig):
    script = """
import os, sys, numpy as np
from behavior_pomdp.storage.bags.takes import TakeWriter
writer = TakeWriter(sys.argv[1])
noise = np.random.default_rng(0).integers(0, 256, (300, 300), np.uint8)
def killed():
    yield from enumerate([noise] * 60)
    os.kill(os.getpid(), 9)
for name, pictures in (("redone", [(0, noise)]), ("kept", enumerate([noise] * 3)), ("", killed())):
    writer.add_take(name, pictures, [])
    writer.add_trial("Left", True)
    if name == "redone":
        writer.discard()
"""
    child = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "b"], cwd=pytestconfig.rootpath
    )
    assert child.returncode == -signal.SIGKILL
    before = snapshot(tmp_path)
    (take,) = read_takes(tmp_path / "b")
    assert (take.name, take.trials, len(list(take.pictures()))) == ("kept", (LEFT,), 3)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"namespace": "/robot1", "storage": "mcap"},
        {"stamped": False},
        {"order": lambda message: message[0]},
    ],
    ids=["plain", "namespace", "no stamps", "stored by topic"],
)
def test_a_recording_without_markers(tmp_path, options):
    script = {
        **{0.05: True},  # answers nothing
        **{2.05: "left", 3.05: False, 3.25: "Right", 4.05: True},  # two trials of one take
        **{5.05: "stop", 7.05: "left", 7.55: True, 7.75: False},  # unanswered, then answered twice
        **{20.05: "none", 20.55: True},  # after a long wait
        **{22.05: "left"},
    }
    assert outline(live(tmp_path / "bag", 23, script, **options)) == [
        (0, 20, NOT_LEFT, RIGHT),
        (41, 70, LEFT),
        (150, 200, Trial("none", True)),
    ]


def delayed(path, delay, clock=EPOCH, pace=1.0, windows=False):
    """Three gestures of 2 s. Picture n, taken at n / 10 s, takes `delay(n)` s to arrive."""
    messages = [
        ("/image_raw", n / 10 + delay(n), flat(n, clock + pace * n / 10)) for n in range(90)
    ]
    for number, action in enumerate(["left", "right", "left"]):
        end = 2 * number + 1.85
        said = {"take": f"window {clock + end - 1.87} {clock + end}"} if windows else {}
        said |= {"action": action, "feedback": True}
        for step, (topic, data) in enumerate(said.items()):
            messages.append((f"/training/{topic}", end + 0.06 * step, value(data)))
    return record(path, sorted(messages, key=lambda message: message[1]))


ON_TIME = [(0, 18, LEFT), (20, 38, RIGHT), (40, 58, LEFT)]


def stall(n):
    return max(4.2 - n / 10, 0) * 0.95 if n > 10 else 0


@pytest.mark.parametrize(
    "options",
    [
        {"delay": lambda n: 0.4},
        {"delay": lambda n: n / 20},
        {"delay": stall},
        {"delay": stall, "clock": CAMERA_CLOCK},
        {"delay": stall, "clock": EPOCH + 3},
        {"delay": lambda n: 0, "clock": CAMERA_CLOCK, "pace": 0.3},
        {"delay": lambda n: 0, "clock": CAMERA_CLOCK, "pace": 2},
        {"delay": lambda n: 2, "windows": True},
    ],
    ids=["usual", "queue", "stall", "own clock", "clock ahead", "slow", "fast", "windows"],
)
def test_late_pictures_stay_with_their_own_action(tmp_path, options):
    assert outline(delayed(tmp_path / "bag", **options)) == ON_TIME


@pytest.mark.parametrize(("delay", "behind"), [(2, 0), (0, 2)])
def test_a_steady_lag_is_a_delay_or_a_clock_and_the_user_says_which(tmp_path, delay, behind):
    bag = delayed(tmp_path / "bag", lambda n: delay, EPOCH - behind)
    for path in (storage_file(bag), bag):
        with pytest.raises(InputError, match=r"2\.0 s or more after their stamps") as caught:
            read_takes(path)
        note = Path(re.search(rf"echo {delay}\S* > (.*?)`", str(caught.value))[1])
        note.write_text("two")
        with pytest.raises(InputError, match="a number of seconds"):
            read_takes(path)
        note.write_text(f"{delay}\n")
        assert outline(path) == ON_TIME


def test_a_picture_out_of_order_is_dropped_and_the_take_goes_on(tmp_path):
    stamps = [CAMERA_CLOCK + n / 10 - 0.133 * (n % 10 == 5) for n in range(30)]
    messages = [("/image_raw", n / 10, flat(n, stamp)) for n, stamp in enumerate(stamps)]
    messages += [("/training/action", 3, value("left")), ("/training/feedback", 4, value(True))]
    (take,) = read_takes(record(tmp_path / "bag", messages))
    kept = [n for n in range(30) if n % 10 != 5]
    assert [(round(10 * t), p[0, 0]) for t, p in take.pictures()] == [(n, n) for n in kept]
    assert take.picture_count == len(kept)


def test_messages_sent_back_to_back_may_be_received_out_of_order(tmp_path):
    script = {1.051: "left", 1.052: "right", 1.053: False, 1.054: True, 3.051: True, 3.052: "left"}
    assert outline(live(tmp_path / "a", 4, script)) == [(0, 10, NOT_LEFT, RIGHT), (11, 30, LEFT)]
    script = {1.05: "left", 2.051: False, 2.052: "right", 3.05: True}
    assert outline(live(tmp_path / "b", 4, script)) == [(0, 10, NOT_LEFT, RIGHT)]


def test_markers_context_and_mirroring(tmp_path):
    script = {
        **{0.15: "left", 0.25: True},  # before any take
        **{0.55: "take:begin one", 0.65: "mirrored:true", 1.55: "take:end", 2.05: "left"},
        **{2.15: "context:moving", 2.55: "take:begin", 2.65: True, 3.05: "right", 3.15: True},
        **{4.05: "take:begin wrong", 4.55: "left", 4.65: True, 4.75: "take:discard"},
        **{5.05: "take:begin unanswered", 5.55: "take:end"},
    }
    path = live(tmp_path / "bag", 6, script)
    assert outline(path) == [(6, 15, LEFT), (26, 30, Trial("right", True, "moving"))]
    assert [(take.name, take.start, take.end, take.mirrored) for take in read_takes(path)] == [
        ("one", 0.6, 1.5, True),
        ("take 2 at 2.6 s", 2.6, 3.0, True),
    ]


def test_windows_speak_in_picture_stamps(tmp_path):
    script = {
        **{3.05: "take:window 501.0 502.2", 3.06: "left", 4.05: True},
        **{5.05: "right", 5.06: "take:window 502 504.5", 6.05: True},
        **{7.05: "take:window 9 10", 7.06: "left", 7.5: False},  # no such pictures
    }
    assert outline(live(tmp_path / "bag", 8, script)) == [(10, 22, LEFT), (20, 45, RIGHT)]


@pytest.mark.parametrize(("storage", "size"), [("sqlite3", 8), ("mcap", 8), ("mcap", 600)])
def test_a_clock_that_is_set_back_mixes_no_takes(tmp_path, storage, size):
    messages = []
    for lap, action in enumerate(["left", "right"]):
        messages += [("/image_raw", n, flat(10 * lap + n, 1 + n, size)) for n in range(5)]
        said = {"take": "window 2 4", "action": action, "feedback": True}
        messages += [(f"/training/{topic}", 5, value(data)) for topic, data in said.items()]
    assert outline(record(tmp_path / "bag", messages, storage)) == [(1, 3, LEFT), (11, 13, RIGHT)]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({}, "not a training bag"),
        ({1: "left"}, "no take with an answered trial"),
        ({1: "left", 1.5: "feedback:yes"}, "must be a std_msgs/msg/Bool"),
        ({0.5: "take:start", 1: "left", 1.5: True}, "says 'start': it must be 'begin NAME'"),
        ({0.5: "take:window 1 nan", 1: "left", 1.5: True}, "window START END"),
        ({1 + n: n % 2 == 1 or f"a{n}" for n in range(130)}, "65 actions, and the limit is 64"),
    ],
)
def test_a_bag_that_cannot_train_says_why(tmp_path, script, cause):
    with pytest.raises(InputError, match=cause):
        read_takes(live(tmp_path / "bag", 2, script))


def test_no_trial_reaches_across_a_lost_part(tmp_path):
    said = [("take", "begin"), ("action", "left"), ("feedback", True)]
    messages = []
    for level in range(4):
        take = [(f"/training/{topic}", level, value(data)) for topic, data in said]
        messages += [take[0], ("/image_raw", level, flat(level)), *take[1:]]
    (tmp_path / "bag").mkdir()
    # The lost part holds the trial of take 1 and the picture of take 2.
    for part, kept in {0: messages[:6], 2: messages[10:]}.items():
        storage_file(record(tmp_path / f"r_{part}", kept)).rename(tmp_path / f"bag/r_{part}.db3")
    assert outline(tmp_path / "bag", partial=True) == [(0, 0, LEFT), (3, 3, LEFT)]


def test_two_robots_in_one_bag_are_not_mixed(tmp_path):
    messages = []
    for level, (robot, action) in enumerate({"/a": "left", "/b": "right"}.items()):
        messages += [(f"{robot}/image_raw", level, flat(level))]
        messages += [(f"{robot}/training/action", 2, value(action))]
        messages += [(f"{robot}/training/feedback", 3, value(True))]
    path = record(tmp_path / "bag", messages)
    with pytest.raises(InputError, match="training in /a/ and /b/"):
        read_takes(path)
    assert outline(path, topic="/b/image_raw") == [(1, 1, RIGHT)]


def many(path, count, **options):
    script = {
        n + offset: said for n in range(count) for offset, said in ((0.85, "a"), (0.95, True))
    }
    return live(path, count, script, **options)


@pytest.mark.parametrize(("storage", "reader"), [("sqlite3", Sqlite3Reader), ("mcap", McapReader)])
def test_each_take_of_a_long_compressed_bag_reads_only_itself(
    tmp_path, monkeypatch, storage, reader
):
    takes = read_takes(many(tmp_path / "bag", 100, storage=storage, compression="file"))
    (tmp_path / "bag").rename(tmp_path / "moved")  # so it cannot be unpacked a second time
    starts, messages = [], reader.messages
    monkeypatch.setattr(reader, "messages", lambda *a: starts.append(a[2]) or messages(*a))
    monkeypatch.delattr(reader, "open")
    copies = [pickle.loads(pickle.dumps(take)) for take in takes]
    assert [next(take.pictures())[1][0, 0] for take in copies] == [10 * n % 256 for n in range(100)]
    assert starts == [(EPOCH + n) * 10**9 for n in range(100)]
    assert len(pickle.dumps(takes[-1])) < 2000


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_memory_does_not_hold_the_pictures(tmp_path, storage):
    picture = flat(0, size=500)  # Twenty of them outweigh the chunk of 1 MiB that MCAP loads.
    messages = [("/image_raw", n / 50, picture) for n in range(200)]
    messages += [("/training/action", 4, value("a")), ("/training/feedback", 5, value(True))]
    path = record(tmp_path / "bag", messages, storage)
    next(read_takes(path)[0].pictures())
    tracemalloc.start()
    count = sum(1 for take in read_takes(path) for _ in take.pictures())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 200 and peak < 20 * picture.data.size
