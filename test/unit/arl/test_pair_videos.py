"""From video to tracks to a played video: `arl track`, `arl play`, and what `arl run` starts."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from behavior_pomdp.arl.channels import KEYPOINT_PARTS
from behavior_pomdp.arl.feedback import labellings
from behavior_pomdp.arl.figure import ARM_JOINTS, Framing, arm_angles, figure_of, implied_pose
from behavior_pomdp.arl.files.dropouts import CodeDetector, without_codes
from behavior_pomdp.arl.files.models import load_reactions
from behavior_pomdp.arl.files.recordings import find_recordings, read_recordings
from behavior_pomdp.arl.files.tracks import read_tracks, write_tracks
from behavior_pomdp.arl.perception.pairing import pair_up
from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.avatar_plan import plan_avatar
from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.media.video_writer import writing_video

STANDING = implied_pose(np.array([[0, -0.2], [0.18, 0.3], [-0.18, 0.3]]))


def arl(*words):
    return main(["arl", *map(str, words)])


def film(path, pictures):
    with writing_video(path) as video:
        for time, picture in pictures:
            video.add(time, picture)
    return path


def lifted_hands(tracks):
    column = dict(zip(tracks.channels, tracks.values.T, strict=True))
    hands = "a_left", "a_right", "b_left", "b_right"
    return [hand for hand in hands if np.ptp(column[f"{hand}_y"]) > 0.15]


def test_one_video_gives_both_people_with_a_on_the_left(pair_video, tmp_path, capsys):
    assert arl("track", pair_video, "-o", tmp_path / "t.csv", "--json") == 0
    assert json.loads(capsys.readouterr().out)["share"] > 0.9
    tracks = read_tracks(tmp_path / "t.csv")
    assert lifted_hands(tracks) == ["a_left", "b_right"]
    assert np.median(tracks.values[:, [0, 16]], axis=0) == pytest.approx([-2 / 3, 2 / 3], abs=0.1)


def test_one_video_each_and_only_its_own_tracks_are_replaced(tmp_path, capsys):
    a, b = (film(tmp_path / f"{s}.mp4", GeneratedOperator().take(s)) for s in ("right", "left"))
    output = tmp_path / "t.csv"
    assert arl("track", b, a, "-o", output) == arl("track", a, b, "-o", output) == 0
    assert lifted_hands(read_tracks(output)) == ["a_right", "b_left"]
    write_tracks(read_tracks(output), output)
    assert arl("track", a, b, "-o", output) == 1
    assert "is not a file from `arl track`" in capsys.readouterr().err


def test_videos_without_a_pair_are_named(pair_video, tmp_path, capsys, caplog):
    alone = film(tmp_path / "alone.mp4", GeneratedOperator().idle(0.5))
    empty = film(tmp_path / "empty.mp4", [(t, np.zeros((90, 120, 3), np.uint8)) for t in (0, 0.3)])
    for words, cause in (
        (["track", alone], "alone.mp4 never shows two people"),
        (["track", alone, empty], "empty.mp4 shows nobody"),
        (["train", empty], "empty.mp4 never shows two people"),
    ):
        assert arl(*words, "-o", tmp_path / "out") == 1
        assert cause in capsys.readouterr().err
    assert len(read_recordings([empty, pair_video])[1]) == 1
    assert "empty.mp4" in caplog.text
    assert find_recordings([tmp_path]) == [alone, empty]
    (tmp_path / "tracks.csv").touch()
    assert find_recordings([tmp_path]) == [tmp_path / "tracks.csv"]


def test_broken_identities_are_joined_and_a_passer_by_is_not():
    def tracklet(x, steps, size=1.0, y=0.0):
        return {step / 15: size * STANDING + (x, y) for step in steps}

    passer_by = tracklet(0.35, range(60), 0.6, -0.3)
    right = [tracklet(0.4, range(15)), tracklet(0.3, range(20, 45)), tracklet(0.5, range(50, 60))]
    left = [tracklet(-0.3, range(40)), tracklet(-0.2, range(48, 60))]
    times, values = pair_up([passer_by, *right, *left])
    assert (times * 15).round().tolist() == [*range(15), *range(20, 40), *range(50, 60)]
    assert values[[0, 15, -1]][:, [0, 16]].tolist() == [[-0.3, 0.4], [-0.3, 0.3], [-0.2, 0.5]]


def test_a_real_partner_whose_face_is_not_detected_is_tracked(recordings, tmp_path, capsys):
    clip = recordings / "pair-videos" / "push" / "seq20_56.avi"
    assert arl("track", clip, "-o", tmp_path / "t.csv", "--json") == 0
    assert json.loads(capsys.readouterr().out)["share"] > 0.8
    a, b = read_tracks(tmp_path / "t.csv").values[:, [14, 30]].T
    assert (a < b).all()


def test_real_furniture_is_no_partner(recordings, tmp_path, capsys):
    assert arl("track", recordings / "body-commands/left/s8_4m.avi", "-o", tmp_path / "t.csv") == 1
    assert "never shows two people" in capsys.readouterr().err


def test_play_draws_figures_or_curves_and_replaces_only_its_own_video(
    keypoint_model, pair_video, echo_model, tmp_path, capsys
):
    output = tmp_path / "played.mp4"
    for model, take in ((keypoint_model, pair_video), (echo_model, echo_model.with_suffix(".csv"))):
        capsys.readouterr()
        assert arl("play", model, take, "-o", output, "--json") == 0
        row = json.loads(capsys.readouterr().out)
        assert row["arl"] < 0.6 * row["still"]
        *_, (seconds, picture) = read_clip(output)
        assert seconds == pytest.approx(row["steps"] / 15, rel=0.1)
        amber = (picture[..., 2] > 220) & (picture[..., 0] < 120)
        assert [half.sum() > 100 for half in np.split(amber, 2, axis=1)] == [False, True]
    assert arl("play", echo_model, take, "-o", pair_video) == 1
    assert arl("play", keypoint_model, take, "-o", output) == 1
    assert "lacks the channel 'a_head_x'" in capsys.readouterr().err


def test_the_urdfs_arms_point_where_the_figures_do():
    joints = {
        j.get("name"): j for j in ElementTree.parse(share_path("urdf/avatar.urdf")).iter("joint")
    }
    assert tuple(joints) == ARM_JOINTS
    for pose in np.random.default_rng(0).normal(size=(50, 16)):
        figure = figure_of(pose)
        for (name, joint), angle, bone in zip(
            joints.items(), arm_angles(figure), figure.bones, strict=False
        ):
            limit = joint.find("limit")
            assert float(limit.get("lower")) <= angle <= float(limit.get("upper"))
            if "shoulder" in name:
                turn = Rotation.identity()
            turn *= Rotation.from_rotvec(
                angle * np.array(joint.find("axis").get("xyz").split(), float)
            )
            x, y = (bone[1] - bone[0]) / np.linalg.norm(bone[1] - bone[0])
            assert turn.apply([0, 0, -1]) == pytest.approx([0, x, -y])


def test_a_distant_person_stands_on_the_ground_and_can_still_crouch():
    framing, distant = Framing(), 0.4 * STANDING - (0, 0.2)
    assert framing.fit(distant.ravel()) == pytest.approx(STANDING.ravel(), abs=0.03)
    crouched = framing.fit((distant + np.array([0, 0.08])).ravel())
    assert crouched[1] == pytest.approx(STANDING[0, 1] + 0.2, abs=0.03)


def test_feedback_on_keypoints_exchanges_whole_arms(keypoint_model):
    channels = load_reactions(keypoint_model).channels
    _, swapped = np.array(channels.names)[labellings(channels, "a")]
    assert swapped[[2, 6, 10]].tolist() == ["a_right_x", "a_right_elbow_x", "a_right_shoulder_x"]
    assert swapped[16:].tolist() == [f"b_{part}" for part in KEYPOINT_PARTS]


def test_live_codes_are_those_of_a_track_file():
    names = "head_x", "volume"
    values = 5 + np.sin(np.arange(200)[:, None] / (9, 13))
    values[0, 0], values[60:70, 0], values[90, 1], values[120, 1] = -9999, 0, -1, np.nan
    detector = CodeDetector(names)
    live = np.array([detector.is_whole(row) for row in values])
    assert np.flatnonzero(~live).tolist() == [0, *range(60, 70), 90, 120]
    assert (live == np.isfinite(without_codes(names, values)).all(axis=1)).all()


def test_the_tracker_follows_the_model_and_the_configuration(keypoint_model, echo_model, tmp_path):
    def trackers(**changes):
        given = dict.fromkeys(("model", "bag", "config", "a_source", "b_source"), "")
        given |= {"mode": "interaction", "plays": "b", "tracker": "auto"}
        plan = plan_avatar(given | {name: str(value) for name, value in changes.items()})
        return sorted(node.kind for node in plan.nodes if node.kind.endswith("tracker"))

    gloves = tmp_path / "gloves.yaml"
    gloves.write_text("/**/blob_tracker:\n  ros__parameters:\n    skin: gloves.npz\n")
    assert trackers(mode="training") == ["keypoint_tracker"] * 2
    assert trackers(mode="training", tracker="blobs") == ["blob_tracker"] * 2
    assert trackers(mode="training", config=gloves) == ["blob_tracker"] * 2
    assert trackers(model=keypoint_model, config=gloves) == ["keypoint_tracker"]
    with pytest.raises(InputError, match="needs the channel a_mouth"):
        trackers(model=echo_model, a_source=0)
    with pytest.raises(InputError, match="blob tracker does not give"):
        trackers(model=keypoint_model, tracker="blobs", a_source=0)
