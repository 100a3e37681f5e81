"""`arl train`, `predict`, `evaluate` and `demo`, and their files."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from behavior_pomdp.arl.files.models import load_reactions
from behavior_pomdp.arl.files.recordings import read_recording, write_state
from behavior_pomdp.arl.files.tracks import Tracks, read_tracks, write_tracks
from behavior_pomdp.arl.forecast import forecast
from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.archive import load_archive, save_archive
from behavior_pomdp.storage.bags.writer import BagWriter, make_header, make_message
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.media.signatures import video_kind

VERSION_1 = Path(__file__).with_name("reactions_v1.npz")


def arl(*words):
    return main(["arl", *map(str, words)])


def rows_of(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def predict(model, tracks, horizon, folder):
    write_tracks(tracks, folder / "in.csv")
    assert (
        arl("predict", model, folder / "in.csv", "--horizon", horizon, "-o", folder / "p.csv") == 0
    )
    return read_tracks(folder / "p.csv")


@pytest.mark.parametrize("horizon", [1, 5, 8, 14])
def test_predictions_are_good_and_use_nothing_newer_than_the_horizon(
    echo, echo_model, horizon, tmp_path
):
    result = predict(echo_model, echo, horizon, tmp_path)
    assert (result.channels, result.times.tolist()) == (echo.channels, echo.times.tolist())
    held = np.roll(echo.values, horizon, axis=0)
    ours, hold = ((each - echo.values)[320:].std(axis=0) for each in (result.values, held))
    assert (ours < 0.35 * hold).all()
    for first_changed in (0, 203, 333):
        values = echo.values.copy()
        values[first_changed:] += 0.7
        other = predict(echo_model, replace(echo, values=values), horizon, tmp_path).values
        same = first_changed + horizon
        assert (other[:same] == result.values[:same]).all()
        assert (other[same] != result.values[same]).all()


def test_a_forecast_that_is_fed_back_stays_near_the_range_seen(echo, echo_model):
    model = load_reactions(echo_model)
    runaways = tuple(replace(each, carry=3 * each.carry) for each in model.forecasters)
    result = forecast(replace(model, forecasters=runaways), (echo.times, echo.values), 120)
    assert (np.ptp(result, axis=0) < 4 * np.ptp(echo.values, axis=0)).all()


def test_columns_may_come_in_any_order_and_a_take_may_be_one_row(echo, echo_model, tmp_path):
    turned = Tracks(echo.times, echo.channels[::-1], echo.values[:, ::-1])
    plain = predict(echo_model, echo, 2, tmp_path).values
    assert (predict(echo_model, turned, 2, tmp_path).values[:, ::-1] == plain).all()
    single = Tracks(echo.times[:1], echo.channels, echo.values[:1])
    assert (predict(echo_model, single, 2, tmp_path).values == plain[:1]).all()


def test_a_bag_reads_as_the_track_file_does_less_the_time_away(echo, tmp_path):
    with BagWriter(tmp_path / "bag") as bag:
        for row, (time, (a, b)) in enumerate(zip(echo.times, echo.values, strict=True)):
            stamp = round((1000 + time) * 1e9)
            write_state(bag, "a", stamp, ["mouth"], [a])
            write_state(bag, "b", stamp, *(([], []) if 50 <= row < 70 else (["voice"], [b])))
    tracks, kept = read_recording(tmp_path / "bag"), np.r_[0:50, 70 : len(echo.times)]
    assert tracks.channels == echo.channels
    assert tracks.times == pytest.approx(echo.times[kept] - echo.times[0])
    assert tracks.values == pytest.approx(echo.values[kept])


def test_a_bags_codes_and_stray_stamps_are_left_out(echo, tmp_path):
    with BagWriter(tmp_path / "bag") as bag:
        for row, (time, (a, b)) in enumerate(zip(echo.times, echo.values, strict=True)):
            stamp = round((1000 + time) * 1e9)
            write_state(bag, "a", stamp, ["mouth"], [-9999 if 50 <= row < 53 else a])
            write_state(bag, "b", stamp, ["voice"], [b])
            if row % 15 == 7:
                late = make_message(
                    "sensor_msgs/msg/JointState",
                    header=make_header(stamp - 33_000_000),
                    name=["voice"],
                    **dict.fromkeys(("position", "velocity", "effort"), np.array([b])),
                )
                bag.write("/b/tracks", late, stamp + 1)
    kept = np.delete(echo.values, [50, 51, 52], axis=0)
    assert read_recording(tmp_path / "bag").values == pytest.approx(kept)


def test_bad_input_gets_one_line_and_nothing_is_lost(echo, echo_model, tmp_path, capsys):
    good, short, other, out = (tmp_path / f"{name}.csv" for name in ("good", "short", "b", "out"))
    write_tracks(echo, good)
    write_tracks(Tracks(echo.times[:9], echo.channels, echo.values[:9]), short)
    write_tracks(replace(echo, channels=("a_mouth", "b_nose")), other)
    (tmp_path / "empty").mkdir()
    (tmp_path / "clip.AVI").write_bytes(b"RIFF\xff\xfe")
    with BagWriter(tmp_path / "bag") as bag:
        write_state(bag, "b", 1, ["voice"], [0.0])
    capsys.readouterr()
    for words, cause in (
        (["train", short, "-o", out], "8 steps to learn from"),
        (["train", good, other, "-o", out], "lacks the channel 'b_voice'"),
        (["train", tmp_path / "empty", "-o", out], "no .csv"),
        (["train", tmp_path / "bag", "-o", out], "a/tracks"),
        (["train", tmp_path / "clip.AVI", "-o", out], "clip.AVI"),
        (["train", good, "-o", good], "is the input"),
        (["predict", echo_model, good, "-o", good], "is the input"),
        (["predict", echo_model, other, "-o", out], "lacks the channel"),
        (["predict", short, good, "-o", out], "not a reaction model"),
        (["evaluate", good, "--test", good], "both training and testing"),
    ):
        assert arl(*words) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
    assert not out.exists()
    assert (read_tracks(good).values == echo.values).all()


def test_a_model_of_format_version_1_still_predicts(echo):
    result = forecast(load_reactions(VERSION_1), (echo.times, echo.values), 8)
    assert ((result - echo.values)[320:].std(axis=0) < 0.3 * echo.values.std(axis=0)).all()


def test_a_model_whose_arrays_disagree_is_refused(tmp_path):
    version, header, arrays = load_archive(VERSION_1, "reaction model", 1)
    arrays["play_b.experts"] = arrays["play_b.experts"][:, :, 1:]
    save_archive(tmp_path / "odd.npz", "reaction model", version, header, arrays)
    with pytest.raises(InputError, match="damaged"):
        load_reactions(tmp_path / "odd.npz")


def test_it_beats_hold_velocity_and_ridge_on_a_real_fist_bump(recordings, capsys):
    assert arl("evaluate", recordings / "two-people" / "rocket.csv", "--json") == 0
    one, eight, *playing = rows_of(capsys)
    assert [one["hold"], one["velocity"]] == pytest.approx([0.0113, 0.0066], abs=1e-4)
    assert one["arl"] <= min(one["velocity"], one["ridge"])
    assert eight["arl"] <= 0.9 * min(eight["hold"], eight["velocity"], eight["ridge"])
    assert [row["arl"] < row["still"] for row in playing] == [True, True]


def test_the_face_demo_answers_on_zernike_features_and_writes_an_animation(tmp_path, capsys):
    assert arl("demo", "--face", "--json", "-o", tmp_path / "faces.mp4") == 0
    rows = {(row["action"], row["answer"]) for row in rows_of(capsys)}
    assert {("smile", "smile"), ("frown", "surprise"), ("nothing", "nothing")} <= rows
    assert sum(1 for _ in read_clip(tmp_path / "faces.mp4")) > 300
    assert video_kind("arl demo", lambda _: False).matches(tmp_path / "faces.mp4")
