import io
import json
import os
import resource
import signal
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from storage_samples import damage, seeded

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.storage.archive import load_archive, save_archive

KIND = "gesture model"
HEADER = json.dumps({"kind": KIND, "version": 1, "header": {}})


@pytest.fixture
def model(tmp_path):
    save_archive(tmp_path / "m.npz", KIND, 1, {"actions": ["влево"]}, {"means": np.eye(3)})
    return tmp_path / "m.npz"


def forge(path, header=HEADER, method=zipfile.ZIP_DEFLATED, **members):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("header.json", header)
        for name, content in members.items():
            archive.writestr(f"{name}.npy", content)
    return path


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


finite = {"allow_nan": False, "allow_infinity": False}
any_array = st.sampled_from(["?", "u1", ">i4", "i8", "f4", ">f8"]).flatmap(
    lambda dtype: arrays.arrays(
        dtype, arrays.array_shapes(min_dims=0, min_side=0, max_side=3), elements=finite
    )
)


@seeded(40)
@given(
    st.dictionaries(st.text(), st.text() | st.integers() | st.floats(**finite), max_size=3),
    st.dictionaries(st.text("ab_./", min_size=1, max_size=4), any_array, max_size=3),
)
def test_round_trip(tmp_path, header, contents):
    contents = {name: array.T for name, array in contents.items()}
    save_archive(tmp_path / "m", KIND, 2, header, contents)
    version, loaded_header, loaded = load_archive(tmp_path / "m", KIND, 3)
    assert (version, loaded_header, set(loaded)) == (2, header, set(contents))
    for name, array in loaded.items():
        assert np.array_equal(array, contents[name])
        assert array.dtype == contents[name].dtype.newbyteorder("=")
        assert array.flags.writeable and array.flags.c_contiguous


def test_equal_contents_give_equal_bytes_that_numpy_reads(tmp_path):
    table = np.arange(6.0).reshape(2, 3)
    save_archive(tmp_path / "a", KIND, 1, {"x": 1, "y": 2}, {"p": table, "q": 1})
    save_archive(tmp_path / "b", KIND, 1, {"y": 2, "x": 1}, {"q": 1, "p": np.asfortranarray(table)})
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    with np.load(tmp_path / "a") as loaded:
        assert np.array_equal(loaded["p"], table)
        assert {member.date_time[0] for member in loaded.zip.infolist()} == {1980}


def test_wrong_files_are_named_for_what_they_are(model, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("hello")
    (tmp_path / "cut").write_bytes(model.read_bytes()[:-30])
    np.savez(tmp_path / "foreign.npz", x=1)
    save_archive(tmp_path / "newer", KIND, 2, {}, {})
    save_archive(tmp_path / "other", "avatar model", 1, {}, {})
    for name, cause in {
        "absent": "No such file",
        ".": "Is a directory",
        "empty": "is empty",
        "text": "not a gesture model",
        "cut": "cut short",
        "foreign.npz": "not a gesture model",
        "newer": "version 2.*up to 1: upgrade",
        "other": "holds an avatar model",
    }.items():
        with pytest.raises(InputError, match=cause):
            load_archive(tmp_path / name, KIND, 1)


@pytest.mark.parametrize(
    "members",
    [
        {"x": npy(np.array([1, np.nan]))},
        {"x": npy(np.array([{"pickled": 1}]))},
        {"x": npy(np.array(["text"]))},
        {"x": npy(np.zeros(1)).replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }")},
        {"header": HEADER.replace("{}", '{"x": NaN}')},
        {"header": HEADER.replace("{}", '{"x": 1e999}')},
        {"header": "[]"},
        {"header": "[" * 100_000},
        {"method": zipfile.ZIP_BZIP2},
    ],
    ids=["nan", "pickle", "text", "shape", "nan header", "inf header", "list", "deep", "bzip2"],
)
def test_bad_contents_are_refused(tmp_path, members):
    with pytest.raises(InputError, match="is damaged"):
        load_archive(forge(tmp_path / "m", **members), KIND, 1)


def test_a_zip_bomb_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 2**20)
    content = npy(np.zeros(2**21))
    honest = forge(tmp_path / "honest", x=content)
    sizes = [size.to_bytes(4, "little") for size in (len(content), 1000)]
    (tmp_path / "lying").write_bytes(honest.read_bytes().replace(*sizes))
    tracemalloc.start()
    for path, cause in ((honest, "too large.*limit is 1,048,576"), (tmp_path / "lying", "damaged")):
        with pytest.raises(InputError, match=cause):
            load_archive(path, KIND, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 8


def test_a_huge_header_is_refused_unparsed(tmp_path):
    path = forge(tmp_path / "m", HEADER.replace("{}", '{"x": [' + "[]," * 2**22 + "0]}"))
    tracemalloc.start()
    with pytest.raises(InputError, match="bytes in its header, and the limit is 4,194,304"):
        load_archive(path, KIND, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_damage_never_gives_other_values(model):
    content, random = model.read_bytes(), np.random.default_rng(0)
    refused = 0
    for _ in range(300):
        model.write_bytes(damage(content, random))
        try:
            _, header, loaded = load_archive(model, KIND, 1)
        except InputError:
            refused += 1
        else:
            assert header == {"actions": ["влево"]}
            assert np.array_equal(loaded["means"], np.eye(3))
    assert refused > 200


@pytest.mark.parametrize(
    ("header", "array"), [({}, [np.inf]), ({}, ["text"]), ({"x": float("nan")}, [1])]
)
def test_a_bad_model_is_not_saved(model, header, array):
    before = model.read_bytes()
    with pytest.raises(OutputError):
        save_archive(model, KIND, 1, header, {"x": array})
    assert model.read_bytes() == before


def test_a_model_takes_the_place_of_no_recording_pipe_or_link(model, tmp_path):
    (tmp_path / "a.mcap").write_text("a recording")
    os.mkfifo(tmp_path / "pipe")
    for name, cause in {"a.mcap": "is not a gesture model", "pipe": "not an ordinary file"}.items():
        with pytest.raises(OutputError, match=cause):
            save_archive(tmp_path / name, KIND, 1, {}, {})
    assert (tmp_path / "a.mcap").read_text() == "a recording" and (tmp_path / "pipe").is_fifo()
    (tmp_path / "link").symlink_to(model)
    save_archive(tmp_path / "link", KIND, 1, {"new": True}, {})
    assert (tmp_path / "link").is_symlink() and load_archive(model, KIND, 1)[1] == {"new": True}


def test_a_full_disk_leaves_the_old_model(model):
    before, usual = model.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**22, usual[1]))
    try:
        with pytest.raises(OutputError, match=r"cannot write .*m\.npz"):
            save_archive(model, KIND, 1, {}, {"x": np.zeros(2**20)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert model.read_bytes() == before
    assert list(model.parent.iterdir()) == [model]


def test_a_kill_while_saving_leaves_the_old_model(model, pytestconfig):
    before = model.read_bytes()
    script = """
import os, sys, zipfile
from behavior_pomdp.storage.archive import save_archive
zipfile.ZipFile.close = lambda _: os.kill(os.getpid(), 9)
save_archive(sys.argv[1], "gesture model", 1, {}, {"x": [0] * 9999})
"""
    child = subprocess.run([sys.executable, "-c", script, model], cwd=pytestconfig.rootpath)
    assert child.returncode == -signal.SIGKILL
    assert model.read_bytes() == before
