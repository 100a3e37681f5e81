import json
from pathlib import Path

import numpy as np
import pytest

from behavior_pomdp import api
from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError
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
    assert (tmp_path / "again.npz").read_bytes() == KEPT.read_bytes()


def test_any_missing_or_misshapen_part_is_refused(tmp_path):
    _, header, arrays = load_archive(KEPT, KIND, VERSION)
    damaged = [({k: v for k, v in header.items() if k != key}, arrays) for key in header]
    damaged += [({**header, key: "?"}, arrays) for key in header]
    for name, array in arrays.items():
        damaged.append((header, {k: v for k, v in arrays.items() if k != name}))
        damaged.append((header, {**arrays, name: np.concatenate([array, array])}))
    for name in ("flow_covariances", "broad_pose_covariances", "next_motion", "shares"):
        damaged.append((header, {**arrays, name: -arrays[name]}))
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
