import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from storage_samples import seeded

from behavior_pomdp import limits
from behavior_pomdp.arl.files.tracks import Tracks, read_tracks, write_tracks
from behavior_pomdp.errors import InputError

CLEAN = "time,a_x,b_x\n0,1.250,-2\n0.5,3e-2,4\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_tracks(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        GERMAN,
        "\ufeffsep=;\r\n" + GERMAN.replace("\n", ";\r\n") + ";;;\r\n",
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        CLEAN.replace(",", " , ").replace("\n", "\n\n").replace("-2", "−2"),
        "# " + CLEAN.replace(",", " "),
        '"Take 3, with time and a_x\n\n' + CLEAN + "# the end",
        CLEAN.replace("time,a_x,b_x", '"Time (s)","A X",B-x'),
        CLEAN.replace("time", "Time (ms)").replace("0.5", "500"),
        CLEAN.replace("time", "time_ns").replace("0.5", "500000000"),
        'time,a_x,b_x\n0,"1,250",-2\n"0,5","0,03",4\n',
        ",a_x,time,b_x,note\n0,1.25,0,-2,wave\n1,.03,.5,+4\n",
    ],
)
def test_every_way_of_saving_gives_the_same_tracks(tmp_path, text):
    tracks = read(tmp_path, text)
    assert (tracks.times.tolist(), tracks.channels) == ([0, 0.5], ("a_x", "b_x"))
    assert tracks.values.tolist() == [[1.25, -2], [0.03, 4]]


@pytest.mark.parametrize("lost", ["", " ", "NaN", "nan", "NA", "#N/A", "None"])
def test_a_row_that_lacks_a_value_is_a_gap(tmp_path, caplog, lost):
    tracks = read(tmp_path, f"time,a_x,b_x\n0,1,2\n1,3,{lost}\n2,{lost},{lost}\n3,4,5\n")
    assert (tracks.times.tolist(), tracks.values.tolist()) == ([0, 3], [[1, 2], [4, 5]])
    assert "left out 2 of 4 rows that lack a value, most often of 'b_x'" in caplog.text


def moving(rows=200):
    times = np.arange(rows) / 15
    values = np.column_stack([0.5 + 0.2 * np.sin(2 * times), 0.4 + 0.1 * np.cos(3 * times)])
    return Tracks(times, ("a_left_x", "b_left_y"), values)


@pytest.mark.parametrize("code", [-9999, 9999, -999, -1000, -1, 0, 65535, 3.4e38])
@pytest.mark.parametrize("lost", [np.r_[0], np.r_[50:53], np.r_[20:170], np.r_[5:200:7]])
def test_a_code_for_not_found_is_a_gap_however_long_it_lasts(tmp_path, code, lost):
    tracks = moving()
    tracks.values[lost, 1] = code
    write_tracks(tracks, tmp_path / "t.csv")
    found = read_tracks(tmp_path / "t.csv")
    assert np.array_equal(found.values, np.delete(tracks.values, lost, axis=0))
    assert np.array_equal(found.times, np.delete(tracks.times, lost))


def test_switches_and_rare_movements_are_no_codes(tmp_path):
    rows, noise = np.arange(200), np.random.default_rng(0).normal(0, 0.001, 200)
    columns = {
        "a_button": 1023.0 * (rows % 50 == 7),
        "a_voice": (rows % 40 < 9) * (1 + noise),
        "b_hand_x": noise + np.interp(rows, [90, 92, 95, 97], [0, 0.6, 0.6, 0]),
        "b_hand_y": np.sin(rows / 5).clip(0),
    }
    tracks = Tracks(rows / 15, tuple(columns), np.column_stack(list(columns.values())))
    write_tracks(tracks, tmp_path / "t.csv")
    assert np.array_equal(read_tracks(tmp_path / "t.csv").values, tracks.values)


def test_a_column_that_is_left_out_is_named(tmp_path, caplog):
    read(tmp_path, "time,a_x,bx\n0,1,2\n")
    assert "left out 'bx'" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        ("0,1,2\n", "has no header"),
        ("time,a_x\n", "no rows"),
        (CLEAN.replace("time", "time (min)"), "line 1: .* no `time` column, in seconds"),
        (CLEAN.replace("0.5", "66.7"), "goes up by 66.7 a row.*time_ms for milliseconds"),
        ("time,x,y\n0,1,2", "line 1: .* no channel"),
        (CLEAN.replace("b_x", "A_X"), "two columns are named 'a_x'"),
        ("title\n\n" + CLEAN.replace("0.5", ""), "line 5: the time is empty"),
        (CLEAN.replace("0.5", "NaN"), "line 3: 'time' is 'NaN'"),
        (CLEAN.replace("3e-2", "lost"), "line 3: 'a_x' is 'lost'"),
        ("time,a_x,b_x\n0,1,\n1,2,\n", "no row with every value.*'b_x'"),
        (CLEAN.replace("3e-2", "1e999"), "line 3: 'a_x' is '1e999'"),
        (CLEAN.replace("0.5", "#DIV/0!"), "line 3: 'time' is '#DIV/0!'"),
        (CLEAN.replace("0.5", "0"), "line 3: time 0.0 is not after 0.0"),
        (CLEAN.replace(".", ","), "line 2 has 4 cells.*semicolons"),
        (CLEAN + "1,2", "line 4 has 2 cells"),
        (CLEAN + CLEAN, "line 4: 'time' is 'time'"),
        (GERMAN.replace("1,250", "1.250"), "line 2: 1.250 could be a fraction or thousands"),
        (GERMAN.replace("1,250", "1.250,5"), "line 2: 'a_x' is '1.250,5'"),
        (CLEAN.replace("1.250", '"1,250"'), "line 2: 1,250 could be a fraction or thousands"),
        ("time;a_x\n0;1,250\n", "line 2: 1,250 could be"),
        ("time," + ",".join(f"a_{n}" for n in range(129)), "129 channels"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_fault_is_named_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(limits.TRACK_BYTES + 1)
    with pytest.raises(InputError, match="too large"):
        read_tracks(tmp_path / "t.csv")


@seeded(60)
@given(
    arrays(float, (3, 2), elements={"allow_nan": False, "allow_infinity": False}),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ",")]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_round_trip_in_any_locale(tmp_path, values, marks, newline):
    write_tracks(Tracks(np.arange(3) / 15, ("a_рука", "b_x"), values), tmp_path / "t.csv")
    text = (tmp_path / "t.csv").read_text(encoding="utf-8")
    tracks = read(tmp_path, text.translate({44: marks[0], 46: marks[1], 10: newline}))
    assert tracks.channels == ("a_рука", "b_x")
    assert np.array_equal(tracks.times, np.arange(3) / 15) and np.array_equal(tracks.values, values)


@seeded(200)
@given(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text('01.,;"#e-\n\t \0a_', max_size=4))
def test_a_slip_of_the_keys_gives_sound_tracks_or_an_input_error(tmp_path, at, removed, typed):
    try:
        tracks = read(tmp_path, CLEAN[:at] + typed + CLEAN[at + removed :])
    except InputError as error:
        assert "t.csv" in str(error) and "\n" not in str(error)
    else:
        assert tracks.values.shape == (len(tracks.times), len(tracks.channels))
        assert np.isfinite(tracks.values).all() and (np.diff(tracks.times) > 0).all()
