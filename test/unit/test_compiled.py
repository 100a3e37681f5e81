import subprocess
import sys

import pytest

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


@pytest.mark.parametrize("before", ["", "import coverage; "])
def test_an_old_coverage_does_not_stop_the_start(tmp_path, before):
    # As in 7.4.4, there is no `coverage.types.Tracer` for numba to extend.
    (tmp_path / "coverage.py").write_text("import types\nversion = '7.4.4'\n")
    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", 1))
    script = before + "import inner, coverage; print(inner.inner(), coverage.version)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout == b"1 7.4.4\n", done.stderr
