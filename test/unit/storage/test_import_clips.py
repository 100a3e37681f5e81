import json
import resource
import shutil
import unicodedata

import cv2
import numpy as np
import pytest
from storage_samples import scene, snapshot, write_video

from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import OutputError
from behavior_pomdp.storage.bags.takes import Trial, read_takes
from behavior_pomdp.storage.importing import find_clips, import_clips


@pytest.fixture
def clips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("left/t10.AVI", "left/t2.mp4", "none/t1.avi"):
        write_video(tmp_path / "clips" / name, frames=3)
    for stray in (".DS_Store", "README.txt", "left/._t2.mp4", "left/Thumbs.db", "left/cover.jpg"):
        (tmp_path / "clips" / stray).write_text("stray")
    (tmp_path / "clips/unused").mkdir()
    return tmp_path / "clips"


def write_stills(folder):
    folder.mkdir(parents=True)
    for number in range(3):
        (folder / f"{number}.png").write_bytes(cv2.imencode(".png", scene())[1])


def test_each_clip_is_stored_once_and_every_action_is_tried(clips, capsys):
    assert main(["import-clips", "clips", "-o", "a.bag", "--json", "--mirrored"]) == 0
    summary = {"bag": "a.bag", "takes": 3, "pictures": 9, "actions": {"left": 2, "none": 1}}
    assert json.loads(capsys.readouterr().out) == summary
    left = (Trial("left", True), Trial("none", False))
    takes = read_takes("a.bag")
    assert [(take.name, take.trials) for take in takes] == [
        ("left/t2.mp4", left),
        ("left/t10.AVI", left),
        ("none/t1.avi", (Trial("left", False), Trial("none", True))),
    ]
    assert all(take.mirrored and take.picture_count == 3 for take in takes)


def test_spellings_of_one_action_are_joined_across_folders(tmp_path):
    for name in ("a/Arrêt/1", unicodedata.normalize("NFD", "b/arrêt/1"), "b/ВЛЕВО/1", "a/влево /1"):
        write_stills(tmp_path / name)
    folders = [tmp_path / "a", tmp_path / "b", tmp_path / "b/../a"]
    assert import_clips(folders, tmp_path / "bag", fps=4).takes == {"arrêt": 2, "влево": 2}
    takes = read_takes(tmp_path / "bag")
    assert len({take.name for take in takes}) == 4
    assert [time for time, _ in takes[0].pictures()] == [0, 0.25, 0.5]


def test_an_action_with_no_known_clip_is_named(clips, caplog):
    (clips / "unused/take.heic").touch()
    assert {clip.action for clip in find_clips([clips])} == {"left", "none"}
    assert "unused', which holds no video" in caplog.text


def test_first_counts_in_natural_order(clips):
    assert [clip.name for clip in find_clips([clips], first=1)] == ["left/t2.mp4", "none/t1.avi"]


def test_a_bag_is_replaced_and_the_same_clips_give_the_same_bytes(clips, tmp_path):
    import_clips([clips], tmp_path / "a.bag", first=1)
    for name in ("a.bag", "b.bag"):
        import_clips([clips], tmp_path / name)
    assert snapshot(tmp_path / "a.bag") == snapshot(tmp_path / "b.bag")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.bag", "b.bag", "clips"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("absent -o old.bag", "cannot read absent"),
        ("clips/left -o old.bag", "has no clips: lay it out as <action>/<clip>"),
        ("clips/left/t2.mp4 -o old.bag", "Not a directory"),
        ("clips broken -o old.bag", "broken/stop/t1.mp4 is not a video"),
        ("loose -o old.bag", "loose/left holds loose stills"),
        ("deep -o old.bag", "too deep"),
        ("clips --first 0 -o old.bag", "at least 1"),
        ("clips -o clips", "not just a bag"),
        ("clips -o clips/left", "not just a bag"),
        ("clips -o .", "not just a bag"),
        ("clips -o annotated.bag", "holds notes.txt"),
        ("clips -o clips/left/t2.mp4", "is an input"),
        ("clips -o absent/a.bag", "cannot write absent/a.bag"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(clips, tmp_path, capfd, words, cause):
    import_clips([clips], tmp_path / "old.bag")
    shutil.copytree("old.bag", "annotated.bag")
    (tmp_path / "annotated.bag/notes.txt").write_text("mine")
    (tmp_path / "broken/stop").mkdir(parents=True)
    (tmp_path / "broken/stop/t1.mp4").write_text("not a video")
    write_stills(tmp_path / "loose/left")
    write_stills(tmp_path / "deep/person/left/take1")
    before = snapshot(tmp_path)
    capfd.readouterr()
    assert main(["import-clips", *words.split()]) == 1
    output, errors = capfd.readouterr()
    assert cause in errors and errors.count("\n") == 1 and not output
    assert snapshot(tmp_path) == before


def test_an_interrupt_or_a_full_disk_leaves_the_old_bag(clips, tmp_path):
    def interrupted(found):
        yield found[0]
        raise KeyboardInterrupt

    import_clips([clips], tmp_path / "a.bag", first=1)
    write_stills(clips / "left/large")
    noise = np.random.default_rng(0).integers(0, 256, (1200, 1200), np.uint8)
    for still in (clips / "left/large").iterdir():
        cv2.imwrite(str(still), noise)
    before, usual = snapshot(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(KeyboardInterrupt):
        import_clips([clips], tmp_path / "a.bag", progress=interrupted)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, usual[1]))
    try:
        with pytest.raises(OutputError, match=r"cannot write \S*/a\.bag: "):
            import_clips([clips], tmp_path / "a.bag")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert snapshot(tmp_path) == before


def test_clips_are_filed_in_their_folders_context_or_else_in_every_one(clips):
    write_video(clips / "moving=yes" / "stop" / "t1.avi", frames=3)
    for _ in range(2):  # The second import knows the first for its own.
        assert main(["import-clips", "clips", "--task", "driving", "-o", "a.bag"]) == 0
    meant = {
        t.name: [(x.action, x.context) for x in t.trials if x.right] for t in read_takes("a.bag")
    }
    assert meant["moving=yes/stop/t1.avi"] == [("stop", "moving=yes")]
    assert meant["left/t2.mp4"] == [("left", "moving=no"), ("left", "moving=yes")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--context", "moving=yes"], "needs a task"),
        (["--task", "driving", "--context", "moving=fast"], "choose from no, yes"),
        (["--task", "imitation"], "no `feedback`"),
    ],
)
def test_a_context_or_task_that_cannot_be_taught_is_refused(clips, capsys, words, cause):
    assert main(["import-clips", "clips", "-o", "a.bag", *words]) == 1
    assert cause in capsys.readouterr().err
    assert not (clips.parent / "a.bag").exists()
