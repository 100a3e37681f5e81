import shutil
from pathlib import Path

import pytest

from behavior_pomdp.cli.main import main
from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings
from behavior_pomdp.storage.companion import companion_of, revised_companion
from behavior_pomdp.storage.models import load_model
from behavior_pomdp.teaching.motions import parse_motion
from behavior_pomdp.teaching.workspace import Workspace

EARLIER = Path(__file__).parents[1] / "learning/generated_model_v1.npz"
ODD_NAMES = ["wave hello", "écho", "<script>alert(1)</script>", "no", "010", "a.b: #c", "'"]


def velocities(model, *words):
    parameters = Parameters([*words, "-p", f"model:={model}"])
    return driving_settings(parameters.of("policy_executor")).velocities


def test_motions_and_mirroring_reach_the_nodes_and_the_user_has_the_last_word(tmp_path):
    model, motions = (
        tmp_path / "g.npz",
        {n: Velocity(0.01 * k, -1e-05) for k, n in enumerate(ODD_NAMES)},
    )
    path = companion_of(model)
    path.write_text(revised_companion(path, ODD_NAMES, motions, True), encoding="utf-8")
    assert velocities(model).items() >= motions.items()
    assert Parameters(["-p", f"model:={model}"]).of("camera_tracker")["mirrored"]
    assert velocities(model, "-p", "velocities.écho.linear:=0.3")["écho"] == Velocity(0.3, -1e-05)
    assert "écho" not in velocities(tmp_path / "other.npz")
    assert revised_companion(path, ODD_NAMES, {}, True) is None


def test_a_later_sitting_keeps_the_users_edits_and_drops_what_is_gone(tmp_path):
    model = tmp_path / "g.npz"
    path = companion_of(model)
    assert revised_companion(path, ["left"], {}, False) is None
    path.write_text(
        "/**/policy_executor:\n  ros__parameters:\n    max_linear: 0,2\n    velocities:\n"
        "      Spin 1: {angular: 0.4}\n      spin 2: {angular: 0.5}\n      right: {angular: -1}\n"
    )
    path.write_text(
        revised_companion(path, ["spin 1", "go", "right"], {"go": Velocity(0.1)}, False)
    )
    assert Parameters(["-p", f"model:={model}"]).of("policy_executor")["max_linear"] == 0.2
    found = velocities(model)
    assert (found["spin 1"], found["go"]) == (Velocity(0, 0.4), Velocity(0.1))
    assert found["right"] == Velocity(0, -1)
    assert "spin 2" not in found


def test_nothing_earlier_is_lost(tmp_path, generated_bag, generated_model):
    path = tmp_path / "g.npz"
    shutil.copy(EARLIER, path)
    shutil.copytree(generated_bag, tmp_path / "g_recordings" / "001")
    before = sorted(tmp_path.rglob("*"))
    workspace = Workspace(path)
    assert workspace.stock().takes["left"] == 6
    assert workspace.new_bag().name == "002"
    workspace.start_afresh()
    assert workspace.stock().bags == ()
    assert sorted(tmp_path.rglob("*")) == before
    for _ in range(2):
        workspace.save(load_model(generated_model), {}, mirrored=False)
    assert (tmp_path / "g_earlier/001/g.npz").read_bytes() == EARLIER.read_bytes()
    assert (tmp_path / "g_earlier/001/g_recordings/001/metadata.yaml").exists()
    Workspace(path).save(load_model(generated_model), {}, mirrored=False)
    assert load_model(tmp_path / "g_earlier/002/g.npz").fingerprint == load_model(path).fingerprint


def test_a_borrowed_bag_is_remembered_once_and_a_broken_one_is_named(tmp_path, generated_bag):
    path = tmp_path / "g.npz"
    Workspace(path, [generated_bag, generated_bag]).new_bag().mkdir()
    for workspace in (Workspace(path), Workspace(path, [generated_bag])):
        stock = workspace.stock()
        assert [bag.resolve() for bag in stock.bags] == [generated_bag.resolve()]
        assert len(stock.unusable) == 1
        assert "002" in stock.unusable[0]


def test_typed_speeds():
    assert parse_motion(["0,1", "−0.2"]) == parse_motion(["0.1,", "-.2"]) == Velocity(0.1, -0.2)
    for text in ("", "0.1", "fast slow", "1e999 0", "50 0", "0 0 0"):
        with pytest.raises(InputError):
            parse_motion(text.split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--camera 987", "no camera /dev/video987"),
        ("--camera missing.mp4", "missing.mp4"),
        ("--takes 1", "--takes must be"),
        ("--buttons 2 2", "two different"),
        ("--motion lefft 0 1", "did you mean 'left'"),
        ("--motion left 0 fast", "is no motion"),
        ("--with nowhere", "nowhere"),
        ("--while-driving", "is no model"),
        ("-o nowhere/g.npz", "cannot write"),
    ],
)
def test_a_bad_start_gets_one_line_and_leaves_nothing(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["teach", "-o", "g.npz", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert list(tmp_path.iterdir()) == []


def test_corrections_alone_may_not_replace_a_model(tmp_path, generated_model, capsys):
    path = shutil.copy(generated_model, tmp_path)
    assert main(["teach", "-o", str(path), "--while-driving"]) == 1
    assert "--with BAG" in capsys.readouterr().err
