"""The nodes make the decisions of the offline pipeline, from any kind of camera."""

import json
from itertools import chain

import numpy as np
import pytest
from behavior_pomdp.msg import Belief, Gesture, Status
from sensor_msgs.msg import Image
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from behavior_pomdp.driving import stops
from behavior_pomdp.nodes.support.stage import LATCHED
from behavior_pomdp.nodes.support.transport import RECEIVE_BUFFER, receive_buffer_limit
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.media.clips import read_clip
from support.rig import Rig

SCRIPT = ["left", "forward", "right", "stop"]


def perform(actions, **camera):
    operator = GeneratedOperator(seed=3, **camera)
    for action in actions:
        yield from chain(operator.idle(0.6), operator.take(action), operator.idle(0.6))


def watch(rig, namespace=""):
    beliefs = rig.record(Belief, namespace + "belief")
    gestures = rig.record(Gesture, namespace + "gesture")
    return beliefs, gestures


def connect(rig, camera, beliefs):
    """Send blank pictures until they come through. The next one's stamp resets every stage.

    The status is recorded last, so from here on the executor is heard on every topic.
    """
    rig.wait(camera.publisher.get_subscription_count, "the tracker")
    blank = np.zeros((48, 64), np.uint8)
    statuses = rig.record(Status, beliefs.subscription.topic_name.replace("belief", "status"), 1)

    def ready():
        camera.send(5000 + len(camera.sent), blank)
        return beliefs and statuses and statuses[-1].reason in ("", stops.OPERATOR_LOST)

    rig.wait(ready, "pictures to reach the executor")
    rig.wait(lambda: beliefs.has_reached(camera.stamp), "the last blank picture")


def motions(base, since=0):
    return [velocity for velocity in base.velocities(since) if any(velocity)]


def new(gestures):
    return [gesture for gesture in gestures if not gesture.continued]


@pytest.fixture(scope="module")
def video(film):
    return film(picture for _, picture in perform(SCRIPT))


@pytest.fixture(scope="module")
def replayed(video, generated_model):
    with Rig() as rig:
        replay = rig.command("replay", generated_model, video, "--json")
        assert replay.wait(120) == 0
        rows = [json.loads(line) for line in replay.output.splitlines() if line.startswith("{")]
    assert len({row["action"] for row in rows}) >= 2
    return rows


@pytest.mark.parametrize("options", [(), ("--separate",)], ids=["together", "separate"])
def test_replay_and_the_nodes_decide_alike(rig, generated_model, patient, video, replayed, options):
    beliefs, gestures = watch(rig)
    camera = rig.camera()
    rig.run("--model", generated_model, *options, "--ros-args", *patient)
    connect(rig, camera, beliefs)
    for frame in read_clip(video):
        camera.show([frame], echo=beliefs)
        if options:  # The executor drops beliefs if it lags. It takes one with each request.
            rig.call(SetBool, "enable", data=True)
    rig.wait(lambda: len(new(gestures)) >= len(replayed), "every gesture")
    for live, offline in zip(new(gestures), replayed, strict=True):
        assert live.action == offline["action"]
        if live.action == "stop":  # A moving robot stops on less belief, and replay's stands.
            assert offline["time"] - 1 < live.time - camera.offset < offline["time"] + 1e-3
            continue
        assert live.time - camera.offset == pytest.approx(offline["time"], abs=1e-3)
        assert live.probability == pytest.approx(offline["probability"], abs=1e-3)


def test_a_mirrored_compressed_camera_in_a_namespace_with_remappings(rig, generated_model, patient):
    beliefs, gestures = watch(rig, "/robot/")
    base = rig.base("/wheels/command", stamped=True)
    camera = rig.camera("/webcam/image/compressed", compressed=True)
    names = ["__ns:=/robot", "image_raw:=/webcam/image", "cmd_vel:=/wheels/command"]
    words = [word for name in names for word in ("-r", name)]
    rig.run(
        "--model", generated_model, "--ros-args", *words, *patient, "-p", "mirrored:=true", "--"
    )
    connect(rig, camera, beliefs)
    camera.show(((t, np.fliplr(picture)) for t, picture in perform(["left"] * 3)), echo=beliefs)
    rig.wait(lambda: motions(base) and gestures, "a turn")
    assert new(gestures)[0].action == "left"
    assert motions(base)[0][1] > 0
    mirrored = rig.record(Bool, "/robot/training/mirrored", LATCHED)
    assert rig.wait(lambda: mirrored, "word of the mirroring")[0].data


def test_large_best_effort_frames_and_zero_stamps(rig, generated_model, patient):
    if receive_buffer_limit() < RECEIVE_BUFFER:
        pytest.skip("net.core.rmem_max is too small for a whole frame")
    beliefs, _ = watch(rig)
    camera = rig.camera(reliable=False)
    rig.run("--model", generated_model, "--ros-args", *patient)
    connect(rig, camera, beliefs)
    camera.repeats_stamp, camera.stamp, count = True, 0.0, len(beliefs)
    started = rig.node.get_clock().now().nanoseconds / 1e9
    camera.show(GeneratedOperator(size=(640, 480)).idle(3), echo=beliefs)
    times = [belief.time for belief in beliefs[count:]]
    assert len(times) == 45
    assert started <= times[0] and times == sorted(set(times))


def test_the_tracker_plays_a_video_itself_and_shows_it(
    rig, generated_model, patient, forward_video
):
    base = rig.base()
    pictures, views = rig.record(Image, "image_raw", 1), rig.record(Image, "debug_image", 1)
    rig.run("--model", generated_model, "--source", forward_video, "--ros-args", *patient)
    rig.wait(lambda: motions(base) and pictures and views, "a motion and both pictures")
    assert (pictures[0].width, pictures[0].height) == (320, 240)
    assert views[0].encoding == "bgr8" and len(set(views[0].data)) > 100


def test_an_outside_client_drives_with_real_swipes(rig, recordings, patient):
    swipes, bag, model = rig.folder / "swipes", rig.folder / "swipes.bag", rig.folder / "swipes.npz"
    clips = {f.name: sorted(f.iterdir()) for f in (recordings / "swipes").iterdir() if f.is_dir()}
    for action, takes in clips.items():
        (swipes / action).mkdir(parents=True)
        for take in takes[:11]:
            (swipes / action / take.name).symlink_to(take)
    for words in (("import-clips", swipes, "-o", bag), ("train", bag, "-o", model)):
        assert rig.command(*words).wait(300) == 0
    beliefs, _ = watch(rig)
    base, camera = rig.base(stamped=True), rig.camera()
    rig.run("--model", model, "--ros-args", *patient, "-p", "motion_time:=0.3")
    connect(rig, camera, beliefs)
    first_motions, count = [], 0
    for action in ("left", "right", "forward"):
        swipe = [picture for _, picture in read_clip(clips[action][20])]
        pictures = [swipe[0]] * 12 + swipe + [swipe[-1]] * 12
        commands = len(base)
        camera.show((((count + n) / 6, p) for n, p in enumerate(pictures)), echo=beliefs)
        count += len(pictures)
        moves = rig.wait(lambda n=commands: motions(base, n), action)
        first_motions.append(np.sign(moves[0]).tolist())
        rig.wait(lambda: not base.moving, "the motion to end")
    assert first_motions == [[0, 1], [0, -1], [1, 0]]
