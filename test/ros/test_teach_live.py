"""`teach` as a real process, on a real pseudo-terminal, over real DDS."""

import shutil
import signal
import termios
import time
from itertools import chain, groupby

import numpy as np
import pytest
from behavior_pomdp.msg import Status
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosbags.rosbag2 import StoragePlugin, Writer
from sensor_msgs.msg import Image, Joy
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from behavior_pomdp import api
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.archive import save_archive
from behavior_pomdp.storage.bags.reader import standard_types
from behavior_pomdp.storage.bags.takes import Trial, read_takes
from behavior_pomdp.storage.models import KIND, load_model
from behavior_pomdp.training import train
from support.faults import ENDLESS
from support.teaching_operator import ScriptedOperator, Terminal, drive

ODD = "<script>é é</script>"


class Rehearsed(GeneratedOperator):
    """Makes the same movements however long the waits between them were."""

    takes = 0

    def take(self, action):
        self.takes += 1
        self._random = np.random.default_rng(self.takes)
        return super().take(action)


def person():
    return Rehearsed(fps=8)


def test_four_gestures_are_taught_and_then_drive_the_robot(rig, tmp_path, patient):
    model, gestures = tmp_path / "my gestures.npz", {ODD: "stop"}
    actions = ["forward", "left", "right", ODD]
    words = ["-o", model, "--topic", "image_raw", "--actions", *actions]
    with Terminal(rig.environment, *words) as terminal:
        operator = ScriptedOperator(rig, terminal, Rehearsed(), gestures)
        operator.stand_until(lambda: "▀".encode() in terminal.raw)
        terminal.press("\r")
        operator.follow(takes=1)
        terminal.press("r")
        operator.stand_until("Withdrew forward")
        operator.follow()
        operator.stand_until(f"do for: {ODD}?")
        terminal.press("9fast\r")
        operator.stand_until("is no motion")
        terminal.press("0,07 -0.2\r")
        operator.stand_until(lambda: not operator.sees("What should"))
        operator.follow()
        assert terminal.finish() == 0
    assert operator.asked[:17] == ["forward", *actions * 4]
    assert "Takes left out: " in terminal.screen
    assert f"run --model '{model}'" in terminal.screen
    assert terminal.modes[3] & termios.ECHO
    assert len(read_takes(tmp_path / "my gestures_recordings" / "001")) == 16 + 4

    rules = ("motion_time:=1", "extension_time:=0.3", "zero_time:=0.2")
    brief = ["--ros-args", *patient, *(word for rule in rules for word in ("-p", rule))]
    performed = [*actions[:3], "stop"]
    peaks = drive(rig, operator.camera, model, operator.person, performed, brief, tries=4)
    assert peaks == [(0.15, 0), (0, 0.15), (0, -0.15), (0.07, -0.2)]


def test_a_kill_loses_nothing_and_the_next_sitting_goes_on(rig, tmp_path):
    model = tmp_path / "g.npz"
    save_archive(model, KIND, 1, {}, {})
    earlier = model.read_bytes()
    words = ["-o", model, "--topic", "image_raw", "--takes", 2]
    with Terminal(rig.environment, *words, "--actions", "left,stop") as terminal:
        operator = ScriptedOperator(rig, terminal, person())
        operator.stand_until("Press Enter")
        terminal.press("m\r")
        operator.follow(takes=3)
        terminal.kill()
    assert [take.mirrored for take in read_takes(tmp_path / "g_recordings" / "001")] == [True] * 3

    # Without a keyboard, as under a launch file in the background, it asks no questions.
    with Terminal(rig.environment, *words, keyboard=False) as operator.terminal:
        operator.follow(takes=1)
        # Two takes may well be too few. Standing still declines to give more.
        operator.stand_until(lambda: operator.terminal.poll() is not None)
        assert operator.terminal.finish() == 0
    assert operator.asked == ["left", "stop", "left", "stop"]
    taught = load_model(model)
    assert taught.mirrored
    assert [note.said for note in taught.takes[:5]] == ["left", "stop", "left", "stop", "none"]
    assert all(take.mirrored for take in read_takes(tmp_path / "g_recordings" / "002"))
    assert "mirrored: true" in (tmp_path / "g.params.yaml").read_text()
    assert (tmp_path / "g_earlier" / "001" / "g.npz").read_bytes() == earlier


class Recorder:
    """Does what `ros2 bag record` does: serialised messages, by time of receipt, into MCAP."""

    def __init__(self, rig):
        self.messages, self._rig = [], rig
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._subscriptions = [
            rig.node.create_subscription(kind, topic, self._storing(topic, name), qos, raw=True)
            for topic, kind, name, qos in [
                ("/image_raw", Image, "sensor_msgs/msg/Image", 200),
                ("/training/take", String, "std_msgs/msg/String", 10),
                ("/training/action", String, "std_msgs/msg/String", 10),
                ("/training/feedback", Bool, "std_msgs/msg/Bool", 10),
                ("/training/mirrored", Bool, "std_msgs/msg/Bool", latched),
            ]
        ]

    def answer(self, action, how):
        """Call `how` between the receipt of the action and of the answer, as a person's pace would.

        A bag pairs them by their order, and DDS keeps none between topics.
        """
        self._rig.wait(lambda: self._last_word() == action, "the action")
        how()
        self._rig.wait(lambda: self._last_word() != action, "the answer")

    def _last_word(self):
        for topic, name, _, data in reversed(self.messages[:]):
            if topic in ("/training/action", "/training/feedback"):
                return standard_types().deserialize_cdr(data, name).data

    def save(self, path):
        with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            channels = {
                topic: writer.add_connection(topic, name, typestore=standard_types())
                for topic, name in {entry[:2] for entry in list(self.messages)}
            }
            for topic, _, receipt, data in list(self.messages):
                writer.write(channels[topic], receipt, data)
        return path

    def _storing(self, topic, name):
        return lambda data: self.messages.append((topic, name, time.time_ns(), data))


def test_the_robot_explores_slowly_and_a_plain_recording_trains_too(rig, tmp_path, patient):
    model, base, recorder = tmp_path / "g.npz", rig.base(), Recorder(rig)
    # Made before the camera, these are known to `teach` once it has had a picture.
    joystick = rig.node.create_publisher(Joy, "joy", 10)
    topic = rig.node.create_publisher(Bool, "training/feedback", 10)
    words = ["-o", model, "--topic", "image_raw", "--feedback", "--actions", "dash", "spin"]
    motions = ["--motion", "dash", "2", "0", "--motion", "spin", "0", "-2"]
    with Terminal(rig.environment, *words, *motions, "--ros-args", *patient) as terminal:
        operator = ScriptedOperator(rig, terminal, person())
        operator.stand_until("Make a gesture")
        rig.wait(joystick.get_subscription_count, "the teacher")
        rig.wait(lambda: topic.get_subscription_count() == 3, "executor, teacher and recorder")

        def by_key(right):
            terminal.press("y" if right else "n")

        def by_topic(right):
            topic.publish(Bool(data=right))

        def by_button(right):
            joystick.publish(Joy(buttons=[int(right), int(not right)]))
            joystick.publish(Joy(buttons=[0, 0]))

        def tried():
            operator.stand_until("Did you mean")
            return "dash" if operator.sees("mean: dash?") else "spin"

        def answer(how, action, right):
            recorder.answer(action, lambda: how(right))
            operator.stand_until(f"Right: {action}" if right else f"Not {action}")
            return Trial(action, right)

        def stand_still():
            operator.stand_until("Make a gesture")
            rig.wait(lambda: base and not base.moving, "rest")

        operator.perform(operator.person.take("left"))
        first = tried()
        expected = [(answer(by_key, first, False), answer(by_button, tried(), True))]
        assert expected[0][1].action != first
        stand_still()
        operator.perform(operator.person.take("stop"))
        expected.append((answer(by_topic, tried(), True),))
        stand_still()
        assert {(0.1, 0), (0, -0.3)} & {(round(v, 6), round(w, 6)) for v, w in base.velocities()}
        assert all(abs(v) < 0.1001 and abs(w) < 0.3001 for v, w in base.velocities())
        # At 20 Hz, one second and the ramp down.
        assert max(len(list(run)) for moving, run in groupby(base.velocities(), any) if moving) < 26

        assert rig.call(Trigger, "emergency_stop").success
        operator.stand_until("emergency stop")
        since = len(base)
        operator.perform(operator.person.take("left"))
        operator.perform(operator.person.idle(2))
        assert not any(map(any, base.velocities(since)))
        terminal.press("\x03")
        assert terminal.finish() == 0
    assert "3 answers" in terminal.screen
    assert len(load_model(model).takes) == 2

    own, plain = tmp_path / "g_recordings" / "001", recorder.save(tmp_path / "plain")
    for ours, recorded, trials in zip(read_takes(own), read_takes(plain), expected, strict=True):
        assert ours.trials == recorded.trials == trials
        assert recorded.end - recorded.start == pytest.approx(ours.end - ours.start, abs=0.01)
    assert len(train([own, plain]).takes) == 4


def test_wrong_stops_the_robot_is_recorded_and_a_new_model_is_swapped_in(
    rig, tmp_path, generated_bag, generated_model, patient
):
    model, base, recorder = shutil.copy(generated_model, tmp_path), rig.base(), Recorder(rig)
    statuses = rig.record(Status, "status")
    rig.run("--model", model, "--ros-args", *patient, *ENDLESS)
    words = ["-o", model, "--while-driving", "--with", generated_bag]
    with Terminal(rig.environment, *words) as terminal:
        operator = ScriptedOperator(rig, terminal, Rehearsed(seed=5))
        operator.stand_until(lambda: statuses and statuses[-1].state == Status.STANDING)
        operator.stand_until("Answer any gesture")
        operator.keep_step_with_run()

        def get_across(gesture):
            def asked():
                operator.perform(chain(operator.person.take(gesture), operator.person.idle(1)))
                return operator.headline == f"Did you mean: {gesture}?"

            rig.wait(asked, f"{gesture} to be recognised")
            operator.stand_until(f"Did you mean: {gesture}?")

        get_across("left")
        recorder.answer("left", lambda: terminal.press("y"))
        operator.stand_until("the robot is moving")
        rig.wait(lambda: base.moving, "the turn")
        assert statuses[-1].model == load_model(generated_model).fingerprint

        get_across("forward")
        recorder.answer("forward", lambda: terminal.press("n"))
        operator.stand_until(lambda: any(s.reason == "operator said wrong" for s in statuses))
        operator.stand_until("forward was wrong. The robot has the new model")
        operator.stand_until(lambda: statuses[-1].model == load_model(model).fingerprint)
        rig.wait(lambda: not base.moving, "the stop")
        terminal.send_signal(signal.SIGTERM)
        assert terminal.finish() == 0
    assert len(load_model(model).takes) == len(load_model(generated_model).takes) + 2
    assert (tmp_path / "model_earlier/001/model.npz").read_bytes() == generated_model.read_bytes()
    expected = [(Trial("left", True),), (Trial("forward", False),)]
    for bag in (tmp_path / "model_recordings" / "002", recorder.save(tmp_path / "plain")):
        assert [take.trials for take in read_takes(bag)] == expected


def test_one_gesture_is_taught_two_meanings_in_two_sittings(rig, tmp_path):
    model = tmp_path / "g.npz"
    model.write_text("notes")
    words = ["-o", model, "--topic", "image_raw", "--takes", 3]
    refused = rig.command("teach", *words)
    assert refused.wait(120) == 1 and "--force" in refused.output
    sittings = (
        ["--force", "--task", "driving", "--context", "moving=no", "--actions", "forward", "left"],
        ["--context", "moving = yes", "--actions", "stop"],
    )
    operator = ScriptedOperator(rig, None, person(), {"stop": "forward"})
    for more in sittings:
        with Terminal(rig.environment, *words, *more, keyboard=False) as operator.terminal:
            operator.follow()
            operator.stand_until(lambda: operator.terminal.poll() is not None)
            assert operator.terminal.finish() == 0
    clip = list(GeneratedOperator(seed=5, fps=8).take("forward"))
    meant = [api.classify(load_model(model), clip, context=f"moving={m}")[0] for m in ("no", "yes")]
    assert meant == ["forward", "stop"]


def test_a_gesture_is_added_to_the_starters(rig, tmp_path):
    model = tmp_path / "g.npz"
    words = ["-o", model, "--topic", "image_raw", "--from", "starter", "--actions", "dock"]
    with Terminal(rig.environment, *words, keyboard=False) as terminal:
        operator = ScriptedOperator(rig, terminal, person(), {"dock": "forward"})
        operator.follow()
        operator.stand_until(lambda: terminal.poll() is not None)
        assert terminal.finish() == 0
    taught, unseen = load_model(model), GeneratedOperator(seed=5)
    assert {*taught.actions} == {"left", "right", "stop", "follow", "come", "dock", "none"}
    clips = unseen.take("forward"), unseen.take("left", hold=1.0), unseen.take("wave")
    assert [api.classify(taught, list(clip))[0] for clip in clips] == ["dock", "left", "follow"]
