import subprocess
import sys

KERNEL = "from behavior_pomdp.compiled import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_a_kernel_is_cached_until_one_that_it_calls_changes(tmp_path):
    def run():
        command = [sys.executable, "-B", "-c", "import outer; print(outer.outer())"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling" in done.stderr

    (tmp_path / "outer.py").write_text(KERNEL.format("from inner import inner", "outer", "inner()"))
    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", 1))
    assert [run(), run()] == [(1, True), (1, False)]
    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", 2))
    assert run() == (2, True)
