import numpy as np
import pytest

from benchmarks import learning, page, splits, streams
from benchmarks.__main__ import modules
from benchmarks.rows import Row
from support.recordings import CHECKOUT


def test_results_replace_only_their_own_table(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("Before.\n<!-- begin a -->\nstale\n<!-- end a -->\nAfter.\n")
    page.update(path, "b", [Row("kept", "1 s", ratio=0.5)])
    for work in ("stale", r"640×480 \1"):
        page.update(path, "a", [Row(work, "2 s", "4 s", "3×", False, 2.0)])
    text = path.read_text("utf-8")
    assert text.startswith("Before.\n") and "\nAfter.\n" in text and "stale" not in text
    assert r"| 640×480 \1 | 2 s | 4 s | 3× | **no** |" in text and "| kept |" in text
    assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_the_runner_finds_benchmarks_and_not_their_tools():
    assert {"accuracy", "frame", "learning", "startup"} <= set(modules())
    assert not {"peer", "rows"} & set(modules())
    text = (CHECKOUT / "docs" / "benchmarks.md").read_text("utf-8")
    assert text.count("<!-- begin ") == text.count("<!-- end ") > 0


def test_joined_films_keep_their_times_between_still_pauses():
    films = [[(5 + n / 4, np.full((2, 2), base + n)) for n in range(3)] for base in (0, 10)]
    stream, spans = streams.joined(films)
    assert [time for time, _ in stream] == pytest.approx(np.arange(22) / 4)
    assert [picture[0, 0] for _, picture in stream[:12]] == [0] * 5 + [1] + [2] * 5 + [10]
    assert spans == [(1.0, 1.5), (3.75, 4.25)]


def test_no_clip_is_both_taught_and_tested(recordings):
    misfiled = [splits.misfiled(alike) for alike in (False, True)]
    others = *splits.people_left_out(), *splits.conditions_left_out(), splits.unlike_gestures()
    for split in (*misfiled, *others):
        assert split.tested and not {c.path for c in split.taught} & {c.path for c in split.tested}
    for split in misfiled:
        assert sum(c.action != c.path.parent.name for c in split.taught) == len(split.taught) / 6


def test_em_starts_from_the_likelihood_that_hmmlearn_finds():
    pytest.importorskip("hmmlearn")
    problem = learning.Problem.generated(3, 4, 20, 15)
    assert learning.our_em(problem) == pytest.approx(learning.hmmlearn_em(problem, "log"), 1e-10)
