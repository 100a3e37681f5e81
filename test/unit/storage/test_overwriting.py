"""Every command replaces what it wrote itself, and nothing else without --force."""

import shutil
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from matplotlib.figure import Figure
from storage_samples import RELEASED, flat, record, scene, snapshot, value, write_video

from behavior_pomdp.arl.files.models import DEMO_KIND, load_reactions, save_reactions
from behavior_pomdp.arl.files.tracks import Tracks, read_tracks, write_tracks
from behavior_pomdp.arl.playback import side_by_side
from behavior_pomdp.cli.main import main
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial
from behavior_pomdp.storage.media.signatures import looks_like_avatar, sign_video

TIGER = Path(__file__).parents[3] / "config/problems/tiger.pomdp"
CALIBRATE = "arl calibrate in/me.mp4 --patch 0.46 0.25 0.54 0.34"
# Each command, up to its output, and what it may replace among the files of `folder`.
COMMANDS = {
    "import-clips clips -o": ["imported.bag"],
    "train in/taught/gestures_recordings/001 -o": ["taught/gestures.npz"],
    "inspect in/taught/gestures.npz -o": [],
    "replay in/taught/gestures.npz in/me.mp4 -o": ["replay.mp4"],
    "solve tiger.pomdp --horizon 2 -o": ["tiger.alpha"],
    "arl train in/tracks.csv -o": ["reactions.npz"],
    "arl predict in/reactions.npz in/tracks.csv -o": ["predicted.csv"],
    f"{CALIBRATE} -o": ["skin.npz"],
    f"{CALIBRATE} -o new.npz --preview": ["preview.mp4"],
    "arl demo -o": [],
    "arl demo --model": [],
    "demo -o": [],
}
QUICK = [command for command in COMMANDS if "demo" not in command]
SUFFIXES = {"inspect": ".html", "replay": ".mp4", "--preview": ".mp4", "arl demo -o": ".mp4"}
SUFFIXES |= {"--model": ".npz", "demo -o": ".png"}


def output_of(command):
    return Path("out" + next((end for word, end in SUFFIXES.items() if word in command), ""))


def put(source, path):
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    (shutil.copytree if source.is_dir() else shutil.copy)(source, path)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The inputs, and in `in` one of everything that a user might have."""
    monkeypatch.chdir(tmp_path)
    folder = Path(shutil.copytree(RELEASED, "in"))
    shutil.copy(TIGER, ".")
    write_video(tmp_path / "clips/left/1.mp4")
    write_video(folder / "take.mp4", fps=30)
    sign_video(write_video(folder / "signed.mp4"), "another command")
    with zipfile.ZipFile(folder / "clips.zip", "w") as archive:
        archive.write("clips/left/1.mp4")
    said = [("/training/action", 1, value("left")), ("/training/feedback", 2, value(True))]
    record(folder / "recorded.bag", [("/image_raw", 0, flat(0)), *said])
    with TakeWriter(folder / "scripted.bag") as writer:
        for action in ["left", "right"] * 2:
            writer.add_take(f"{action}/1", [(0, scene())], [Trial(action, True)])
    values = np.random.default_rng(0).normal(size=(9, 2))
    write_tracks(Tracks(np.arange(9) / 15, ("a_mouth", "b_voice"), values), folder / "game.csv")
    cv2.imwrite("in/photo.png", scene())
    Figure().savefig(folder / "plot.png")
    (folder / "page.html").write_text("<!DOCTYPE html>\n<p>Notes on my gesture model</p>")
    return folder


@pytest.mark.parametrize("command", COMMANDS)
def test_nothing_of_another_kind_is_replaced(folder, command, capsys):
    others = [*folder.iterdir(), folder / "taught/gestures.npz"]
    others.append(folder / "taught/gestures_recordings/002")
    output = output_of(command)
    for other in set(others) - {folder / own for own in COMMANDS[command]}:
        put(other, output)
        before = snapshot(Path())
        assert main([*command.split(), str(output)]) == 1, other
        printed, errors = capsys.readouterr()
        assert not printed and errors.count("\n") == 1 and str(output) in errors
        assert "--force" in errors or other.is_dir()
        assert snapshot(Path()) == before


@pytest.mark.parametrize("command", QUICK)
def test_force_insists_and_a_commands_own_output_needs_none(folder, command):
    output = output_of(command)
    put(folder / "clips.zip", output)
    assert main([*command.split(), str(output), "--force"]) == 0
    assert output.is_dir() or output.read_bytes() != (folder / "clips.zip").read_bytes()
    assert main([*command.split(), str(output)]) == 0
    for own in COMMANDS[command]:
        put(folder / own, output)
        assert main([*command.split(), str(output)]) == 0
    assert not list(Path().glob(".partial-*"))


@pytest.mark.parametrize(
    "line",
    [
        "import-clips clips -o clips",
        "import-clips clips -o clips/left/1.mp4",
        "import-clips clips -o in/taught",
        "train in/imported.bag -o in/imported.bag/recording_0.db3",
        "arl predict in/reactions.npz in/tracks.csv -o in/tracks.csv",
        "solve tiger.pomdp -o in",
    ],
)
def test_force_replaces_no_input_and_no_folder_of_other_things(folder, line):
    before = snapshot(Path())
    assert main([*line.split(), "--force"]) == 1
    assert snapshot(Path()) == before


def test_predictions_are_replaced_after_the_model_has_changed(folder):
    line = ["arl", "predict", "in/reactions.npz", "in/tracks.csv", "-o", "p.csv"]
    assert main(line) == 0
    model, first = load_reactions(line[2]), read_tracks("p.csv").values[0]
    save_reactions(replace(model, rest=model.rest + 0.1), line[2])
    assert main(line) == 0
    assert (read_tracks("p.csv").values[0] > first).all()


def test_the_avatar_demos_own_outputs_are_known(tmp_path):
    model = replace(load_reactions(RELEASED / "reactions.npz"), forecasters=())
    for demo in (True, False):  # The reactor saves a demo's model after a person has taught it.
        save_reactions(model, tmp_path / "m.npz", demo)
        assert DEMO_KIND.matches(tmp_path / "m.npz") == demo
    assert looks_like_avatar(side_by_side([scene(320, 240)] * 3, ["person", "tracker", "avatar"]))
    assert not looks_like_avatar(scene(960, 268))


def test_reproduce_keeps_a_users_picture(folder, capsys):
    shutil.copy(folder / "plot.png", "beliefs.png")
    assert main(["reproduce", "--quick", "robot", "beliefs", "-o", "."]) == 1
    assert "beliefs.png is not a figure from `reproduce`" in capsys.readouterr().err
    assert not Path("robot.png").exists()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_while_writing_leaves_nothing_behind(folder, number):
    script = f"""
import signal, sys
from behavior_pomdp.cli.main import main
from behavior_pomdp.storage.bags.takes import TakeWriter
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
TakeWriter.add_picture = lambda *_: signal.raise_signal({int(number)})
sys.exit(main(["import-clips", "clips", "-o", "in/imported.bag"]))
"""
    before = sorted(Path().rglob("*")), snapshot(Path())
    child = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (child.returncode, child.stderr) == (128 + number, b"")
    assert (sorted(Path().rglob("*")), snapshot(Path())) == before
