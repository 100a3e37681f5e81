"""One generated scene, recorded in each family of encodings, through the whole pipeline."""

import cv2
import pytest
from storage_samples import compressed, image, record

from behavior_pomdp import api
from behavior_pomdp.cli.main import main
from behavior_pomdp.sim.operator import GeneratedOperator

CAMERAS = {
    "rgba8": lambda picture, _: image(picture, "rgba8", padding=3),
    "mono16": lambda picture, _: image(picture, "mono16", big_endian=True),
    "bayer": lambda picture, _: image(picture, "bayer_grbg8"),
    "yuyv": lambda picture, _: image(picture, "yuyv"),
    "nv12": lambda picture, _: image(picture, "nv12"),
    "jpeg": lambda picture, _: compressed(picture),
    "resized": lambda picture, late: compressed(
        cv2.resize(picture, None, fx=1 + late, fy=1 + late), ".png"
    ),
}


@pytest.fixture(scope="module")
def performance(generated_model):
    """The model, the frames, when the second take starts, and the decisions on the frames."""
    model, operator = api.load_model(generated_model), GeneratedOperator(seed=0)
    frames = [*operator.idle(1), *operator.take("left")]
    between = operator.time
    frames += [*operator.idle(1), *operator.take("right"), *operator.idle(1)]
    return model, frames, between, list(api.replay(model, frames))


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_encoding_changes_no_decision(tmp_path, performance, camera):
    model, frames, between, expected = performance
    messages = (("/c", time, CAMERAS[camera](picture, time >= between)) for time, picture in frames)
    decisions = list(api.replay(model, record(tmp_path / "bag", messages)))
    assert expected
    assert [found.action for found in decisions] == [found.action for found in expected]


def test_classify_takes_the_topic_that_it_asks_for(tmp_path, generated_model, capsys):
    operator = GeneratedOperator(seed=0)
    messages = [
        (f"/{action}", time, compressed(picture))
        for action in ("left", "right")
        for time, picture in operator.take(action)
    ]
    line = ["classify", str(generated_model), str(record(tmp_path / "bag", messages))]
    assert main(line) == 1 and "give --topic" in capsys.readouterr().err
    assert main([*line, "--topic", "right"]) == 0 and ": right (" in capsys.readouterr().out
