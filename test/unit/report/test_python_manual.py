import re
from pathlib import Path

import numpy as np
import pytest

from behavior_pomdp import api

MANUAL = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_examples_run_and_print_what_the_manual_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text, names = MANUAL.read_text("utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    promised = "".join(re.findall(r"```text\n(.*?)```", text, re.DOTALL))
    assert promised and capsys.readouterr().out == promised


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ((0.0, np.zeros((48, 64))), "not a float64 array"),
        ((0.0, np.zeros((3, 48, 64), np.uint8)), r"shape \(3, 48, 64\)"),
        ((0.0, np.zeros((0, 64), np.uint8)), "is empty"),
        ((0.0, None), "must be a pair"),
        (np.zeros((48, 64), np.uint8), "must be a pair"),
    ],
)
def test_an_unsuitable_frame_is_refused(generated_model, frame, cause):
    with pytest.raises(api.BehaviorError, match=cause):
        api.classify(api.load_model(generated_model), [frame])
