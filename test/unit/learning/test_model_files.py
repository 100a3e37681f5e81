import json
from pathlib import Path

import numpy as np
import pytest

from behavior_pomdp import api
from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.parameters import Parameters
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.archive import load_archive, save_archive
from behavior_pomdp.storage.models import KIND, VERSION

KEPT = Path(__file__).with_name("generated_model_v1.npz")


def test_a_model_of_format_1_opens_whole_and_still_recognises(tmp_path):
    model, operator = api.load_model(KEPT), GeneratedOperator(seed=2)
    frames = [
        frame
        for action in ("left", "stop")
        for frame in [*operator.take(action), *operator.idle(1)]
    ]
    assert [decision.action for decision in api.replay(model, frames)] == ["left", "stop"]
    api.save_model(model, tmp_path / "again.npz")
    again = api.load_model(tmp_path / "again.npz")
    assert list(api.replay(again, frames)) == list(api.replay(model, frames))
    assert (again.fingerprint, again.takes) == (model.fingerprint, model.takes)
    _, _, stored = load_archive(KEPT, KIND, VERSION)
    np.testing.assert_array_equal(again.examples, stored["examples"])
    means = [variant.model.states[1].means for variant in again.repertoire.variants]
    np.testing.assert_array_equal(means, stored["pose_means"])


@pytest.mark.parametrize(("name", "live"), [("left, take 2", True), ("left/clip.mp4", False)])
def test_a_mirroring_camera_is_remembered_without_the_parameter_file(name, live, tmp_path):
    _, header, arrays = load_archive(KEPT, KIND, VERSION)
    takes = [{**note, "name": name} for note in header["takes"]]
    save_archive(
        tmp_path / "old.npz", KIND, 1, {**header, "mirrored": True, "takes": takes}, arrays
    )
    api.save_model(api.load_model(tmp_path / "old.npz"), tmp_path / "new.npz")
    for path in tmp_path.glob("*.npz"):
        words = ["-p", f"model:='{path}'"]
        assert Parameters(words).of("camera_tracker")["mirrored"] is live
        assert not Parameters([*words, "-p", "mirrored:=false"]).of("camera_tracker")["mirrored"]


def test_released_models_still_drive(recordings):
    for name, clips in (("swipes", "swipes/*/t2[0-4].mp4"), ("arms", "arm-gestures/*/*_t1.*")):
        model, paths = (
            api.load_model(recordings / f"released/{name}.npz"),
            sorted(recordings.glob(clips)),
        )
        found = [{d.action for d in api.replay(model, path)} for path in paths]
        assert np.mean([own == {p.parent.name} for own, p in zip(found, paths, strict=True)]) >= 0.8
        assert all(own <= {p.parent.name} for own, p in zip(found, paths, strict=True))


def test_any_missing_or_misshapen_part_is_refused(tmp_path):
    api.save_model(api.load_model(KEPT), tmp_path / "whole.npz")
    _, header, arrays = load_archive(tmp_path / "whole.npz", KIND, VERSION)
    damaged = [({k: v for k, v in header.items() if k != key}, arrays) for key in header]
    damaged += [({**header, key: "?"}, arrays) for key in header]
    for name, array in arrays.items():
        damaged.append((header, {k: v for k, v in arrays.items() if k != name}))
        damaged.append((header, {**arrays, name: np.concatenate([array, array])}))
    for name in ("covariances_0", "broad_covariances_1", "occupancy", "next_motion", "shares"):
        damaged.append((header, {**arrays, name: -arrays[name]}))
    damaged.append(({**header, "constants": {"optical_flow.SIGMA_1": 1.0}}, arrays))
    for parts in damaged:
        save_archive(tmp_path / "damaged.npz", KIND, VERSION, *parts)
        with pytest.raises(InputError, match="damaged"):
            api.load_model(tmp_path / "damaged.npz")


@pytest.mark.parametrize("content", [None, b"", b"not what it claims to be"])
@pytest.mark.parametrize(
    "words",
    [
        "train BAD -o OUT",
        "inspect BAD",
        "classify BAD BAD",
        "classify MODEL BAD",
        "replay MODEL BAD",
    ],
)
def test_a_wrong_file_gets_one_line_and_the_output_survives(words, content, tmp_path, capfd):
    bad, output = tmp_path / "wrong.file", tmp_path / "old.npz"
    output.write_bytes(KEPT.read_bytes())
    if content is not None:
        bad.write_bytes(content)
    paths = {"BAD": bad, "OUT": output, "MODEL": KEPT}
    assert main([str(paths.get(word, word)) for word in words.split()]) == 1
    printed = capfd.readouterr()
    assert printed.out == ""
    assert printed.err.count("\n") == 1
    assert "wrong.file" in printed.err
    assert output.read_bytes() == KEPT.read_bytes()


def test_the_main_job_on_real_swipes(recordings, tmp_path, capsys):
    def rows(*words):
        assert main([*map(str, words), "--json"]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    bag, model = tmp_path / "swipes.bag", tmp_path / "swipes.npz"
    rows("import-clips", recordings / "swipes", "--first", 11, "-o", bag)
    assert rows("train", bag, "-o", model)[0]["initial_displays"] >= 6
    assert rows("inspect", model)[0]["displays"] == 4
    later = [clip for clip in recordings.glob("swipes/*/t*.mp4") if int(clip.stem[1:]) > 11]
    found = rows("classify", model, *later)
    assert np.mean([row["action"] == Path(row["file"]).parent.name for row in found]) >= 0.98
