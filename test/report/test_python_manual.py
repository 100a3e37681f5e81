import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_run_and_print_what_the_manual_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text, names = MANUAL.read_text("utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    promised = "".join(re.findall(r"```text\n(.*?)```", text, re.DOTALL))
    assert promised and capsys.readouterr().out == promised
