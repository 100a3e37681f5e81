"""The avatar's nodes as real processes, over real DDS."""

import signal

import numpy as np
import yaml
from geometry_msgs.msg import Point
from sensor_msgs.msg import JointState
from visualization_msgs.msg import Marker, MarkerArray

from behavior_pomdp.arl.channels import BLOB_PARTS, KEYPOINT_PARTS
from behavior_pomdp.arl.figure import ARM_JOINTS
from behavior_pomdp.arl.files.models import load_reactions, load_skin
from behavior_pomdp.arl.files.recordings import read_recording
from behavior_pomdp.arl.generated.pair import name_gesture, play
from behavior_pomdp.arl.generated.pair_camera import PairCamera
from behavior_pomdp.nodes.support.avatar_base import state_message
from behavior_pomdp.sim.operator import GeneratedOperator

SCENE = play(["scare"], 12)


def test_a_scare_on_camera_makes_the_figure_crouch_and_then_rest(rig, avatar_file, tmp_path):
    learnt = tmp_path / "learnt.npz"
    rig.start_node("blob_tracker", "-r", "__ns:=/room/a")
    rig.start_node("stick_figure", "-r", "__ns:=/room", "-r", "tracks:=avatar")
    options = f"model:={avatar_file}", "feedback:=true", "learn:=true", f"save_model:={learnt}"
    reactor = rig.start_node(
        "reactor", "-r", "__ns:=/room", *(w for o in options for w in ("-p", o))
    )
    avatar = rig.record(JointState, "/room/avatar")
    predictions = rig.record(JointState, "/room/a/prediction")
    figures = rig.record(MarkerArray, "/room/figure")
    camera, view = rig.camera("/room/a/image_raw"), PairCamera(0)
    rig.wait(lambda: avatar and figures, "the resting figure")

    def show(blobs):
        """Whether the picture is answered. Waiting for that, a busy machine drops none."""
        predicted, drawn = len(predictions), len(figures)
        camera.send(len(camera.sent) / 15, view.picture(blobs))
        answered = predictions.wait(lambda: len(predictions) > predicted, 0.3)
        return answered and figures.wait(lambda: len(figures) > drawn, 0.1)

    def crouches():
        """The reactor takes half a second's stall for the partner's leaving: then begin again."""
        since = len(avatar)
        if all(map(show, SCENE.a[:85])):
            return name_gesture(np.array([each.position for each in avatar[since:]]))

    def rests():
        return name_gesture(np.array(avatar[-1].position)) == "idle"

    rig.wait(lambda: show(SCENE.a[0]), "the whole chain")
    assert rig.wait(lambda: rests() and crouches(), "an unbroken scare") == "crouch"
    rig.wait(rests, "rest")
    heights = [each.markers[1].pose.position.z for each in figures]
    assert min(heights) < heights[0] - 0.2
    assert [each.type for each in figures[0].markers] == [Marker.LINE_LIST, *[Marker.SPHERE] * 3]
    reactor.send_signal(signal.SIGINT)
    assert reactor.wait(30) == 0
    before, after = (load_reactions(p).players["a"].committee[1] for p in (avatar_file, learnt))
    assert np.abs(before.experts - after.experts).max() > 1e-3


def test_training_mode_records_a_bag_of_both_people(rig, tmp_path):
    recorder = rig.start_node("track_recorder", "-p", f"bag:={tmp_path / 'bag'}")
    publishers = [rig.publisher(JointState, f"{person}/tracks", 100) for person in "ab"]
    sent = []

    def send():
        row = len(sent) % len(SCENE.a)
        sent.append(np.append(SCENE.a[row], SCENE.b[row]))
        for publisher, blobs in zip(publishers, np.split(sent[-1], 2), strict=True):
            publisher.publish(state_message(len(sent) / 15, BLOB_PARTS, blobs))
        return len(sent) > 40 and all(f"recording {p}" in recorder.output for p in "ab")

    rig.wait(send, "both people")
    rig.wait(lambda: send() and fewest_saved(tmp_path / "bag") > 20, "a saved bag")
    recorder.terminate()
    assert recorder.wait(30) == 0
    tracks = read_recording(tmp_path / "bag")
    assert tracks.channels[::15] == ("a_head_x", "b_head_x")
    assert tracks.values[0].tolist() in np.array(sent).tolist()


def fewest_saved(bag):
    """Of the two people, how many messages the bag on disk has for the one with fewer."""
    [metadata] = yaml.safe_load((bag / "metadata.yaml").read_text()).values()
    counts = [topic["message_count"] for topic in metadata["topics_with_message_count"]]
    return min(counts) if len(counts) == 2 else 0


def test_clicks_teach_the_tracker_a_glove(rig, tmp_path):
    rig.start_node("blob_tracker", "-p", f"save_skin:={tmp_path / 'skin.npz'}")
    tracks, camera = rig.record(JointState, "tracks"), rig.camera()
    picture = PairCamera(1, gloves=(60, 190, 40)).picture(SCENE.a[0])
    rig.wait(lambda: camera.send(len(tracks) / 15, picture) or tracks, "tracks")
    clicks = rig.publisher(Point, "blob_image_mouse_left")
    x, y = SCENE.a[0, 5:7] * 240 + (160, 120)
    rig.wait(lambda: clicks.publish(Point(x=x, y=y)) or (tmp_path / "skin.npz").exists(), "a file")
    assert load_skin(tmp_path / "skin.npz").mask(picture)[int(y), int(x)]


def test_a_wrong_parameter_is_refused_in_one_line(rig, avatar_file):
    faults = {"reacton:=mean": "reaction", f"save_model:={avatar_file}": "new file"}
    nodes = [
        rig.start_node("reactor", "-p", f"model:={avatar_file}", "-p", rule) for rule in faults
    ]
    for node, cause in zip(nodes, faults.values(), strict=True):
        assert node.wait(60) == 1
        assert cause in node.output and "Traceback" not in node.output


def test_codes_in_live_tracks_are_left_out(rig, avatar_file):
    reactor = rig.start_node("reactor", "-p", f"model:={avatar_file}", "-p", "feedback:=true")
    expected, tracks = rig.record(JointState, "a/prediction"), rig.publisher(JointState, "a/tracks")
    sent = []

    def send():
        blobs = SCENE.a[len(sent) % 30].copy()
        if len(sent) % 5 == 4:
            blobs[5] = -9999
        sent.append(blobs)
        tracks.publish(state_message(len(sent) / 15, BLOB_PARTS, blobs))
        return len(expected) > 40

    rig.wait(send, "predictions")
    assert np.abs([each.position for each in expected]).max() < 1
    assert "-9999" in reactor.output


def test_arl_run_plays_from_keypoints_and_publishes_the_arms(rig, keypoint_model):
    process = rig.command("arl", "run", "--model", keypoint_model, "--view", "none")
    tracks, arms = rig.record(JointState, "a/tracks"), rig.record(JointState, "a/joint_states")
    answers, figures = rig.record(JointState, "b/joint_states"), rig.record(MarkerArray, "b/figure")
    camera, operator = rig.camera("a/image_raw"), GeneratedOperator()

    def points():
        for time, picture in operator.take("left"):
            seen = len(tracks)
            camera.send(time + 1, picture)
            tracks.wait(lambda: len(tracks) > seen, 0.3)  # noqa: B023
        return arms and max(each.position[0] for each in arms) > 1

    rig.wait(points, "the left shoulder to turn")
    assert tuple(next(each.name for each in tracks if each.name)) == KEYPOINT_PARTS
    assert max(each.position[2] for each in arms) < 0.7
    rig.wait(lambda: answers and figures, "the avatar")
    assert tuple(answers[0].name) == ARM_JOINTS
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0


def test_arl_run_keeps_blobs_for_a_blob_model_and_follows_the_namespace(rig, avatar_file):
    words = "--model", avatar_file, "--view", "none", "--ros-args", "-r", "__ns:=/room"
    rig.command("arl", "run", *words)
    tracks, arms = (rig.record(JointState, f"/room/{t}") for t in ("a/tracks", "b/joint_states"))
    camera, picture = rig.camera("/room/a/image_raw"), PairCamera(0).picture(SCENE.a[0])
    rig.wait(lambda: camera.send(len(tracks) / 15, picture) or (tracks and arms), "both figures")
    assert tuple(tracks[0].name) == BLOB_PARTS
