import json
import shutil

import numpy as np
import pytest

from behavior_pomdp import api
from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.evaluation.video import replay_to_video
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.media.video_writer import writing_video


def grey(level, shape=(48, 64)):
    return np.full((*shape, 3), level, np.uint8)


def test_the_video_shows_the_same_decisions(
    generated_model, film_of_left_and_right, tmp_path, capsys
):
    line = ["replay", str(generated_model), str(film_of_left_and_right), "--json"]
    assert main(line) == 0
    printed, output = capsys.readouterr().out, tmp_path / "100%d é: out.mp4"
    assert main([*line, "-o", str(output)]) == 0
    assert capsys.readouterr().out == printed
    rows = [json.loads(row) for row in printed.splitlines()]
    assert [row["action"] for row in rows] == ["left", "right"]

    frames = [picture for _, picture in read_clip(output)]
    assert len(frames) == sum(1 for _ in read_clip(film_of_left_and_right))
    decided = round(30 * rows[0]["time"])
    before, after = (frames[n][-30:, 160:] > 200 for n in (5, decided + 2))
    assert not before.any() and after.any(), "the caption grows long when it names a command"
    blue, green, _ = frames[decided][150:].astype(int).T
    assert (green - blue > 60).sum() > 200, "the skeleton is drawn in green"


def test_the_video_keeps_to_the_stamps(tmp_path):
    with writing_video(tmp_path / "v.mp4") as video:
        video.add(10.0, grey(40))
        video.add(10.5, grey(80, (96, 96)))
        video.add(10.501, grey(120))
        video.add(3.0, grey(160))
        video.add(1e9, grey(200))
    levels = [round(picture.mean() / 40) for _, picture in read_clip(tmp_path / "v.mp4")]
    assert levels == [1] * 15 + [3, 4, 5]


def test_a_failure_leaves_the_old_video(generated_model, tmp_path):
    def damaged():
        yield 0.0, grey(0)
        raise InputError("damaged")

    output, model = tmp_path / "out.mp4", api.load_model(generated_model)
    output.write_bytes(b"old")
    with pytest.raises(InputError, match="damaged"):
        list(replay_to_video(model, damaged(), output))
    with pytest.raises(OutputError):
        list(replay_to_video(model, [], output))
    assert list(tmp_path.iterdir()) == [output] and output.read_bytes() == b"old"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to", None])
def test_the_input_is_never_overwritten(
    generated_model, film_of_left_and_right, tmp_path, capsys, link
):
    source = output = shutil.copy(film_of_left_and_right, tmp_path / "in.mp4")
    if link:
        output = tmp_path / "other.mp4"
        getattr(output, link)(source)
    assert main(["replay", str(generated_model), str(source), "-o", str(output)]) == 1
    assert "is the input" in capsys.readouterr().err
    assert source.read_bytes() == film_of_left_and_right.read_bytes()
