"""Camera drivers and networks as users have them."""

import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import pytest
from behavior_pomdp.msg import Belief
from sensor_msgs.msg import Image

from behavior_pomdp.driving import stops
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.capture import read_device
from behavior_pomdp.nodes.support.isolation import isolated_environment
from behavior_pomdp.nodes.support.messages import image_message
from behavior_pomdp.sim.operator import GeneratedOperator
from support.faults import ENDLESS, Scene
from support.rig import Rig


def test_a_silent_raw_topic_gives_way_to_the_compressed_one(rig, generated_model, patient):
    rig.node.create_publisher(Image, "image_raw", 1)
    scene = Scene(rig, compressed=True)
    rig.run("--model", generated_model, "--ros-args", *patient)
    scene.drive()


def test_a_camera_that_starts_later_with_both_is_taken_raw(rig, generated_model):
    system = rig.run("--model", generated_model)
    rig.wait(lambda: "ready" in system.output, "the nodes")
    beliefs = rig.record(Belief, "belief")
    compressed, raw = rig.camera("image_raw/compressed", compressed=True), rig.camera()
    raw.offset = 9000.0
    for camera in (compressed, raw):
        camera.stream(GeneratedOperator().idle(600))
    rig.wait(lambda: len(beliefs) > 30 and all(b.time >= 9000 for b in beliefs[-30:]), "raw alone")


def test_a_picture_out_of_order_is_dropped(rig, generated_model, patient):
    scene = Scene(rig)
    send, camera = scene.camera.send, scene.camera

    def send_with_straggler(moment, picture):
        if len(camera.sent) % 5 == 4:
            camera.publisher.publish(image_message(picture, camera.stamp - 0.033))
            scene.beliefs.wait(lambda: False, 0.03)  # Or the next picture would replace it.
        send(moment, picture)

    camera.send = send_with_straggler
    rig.run("--model", generated_model, "--ros-args", *patient, *ENDLESS)
    scene.drive()
    times = [belief.time for belief in scene.beliefs[:]]
    assert times == sorted(times)
    assert stops.TIME_JUMP not in {status.reason for status in scene.statuses[:]}


def test_jpeg_data_in_a_raw_picture_is_named_with_the_drivers_setting(rig, generated_model):
    [(_, picture), *_] = GeneratedOperator().idle(0.1)
    data = cv2.imencode(".jpg", picture)[1].tobytes().ljust(320 * 240 * 2, b"\0")
    message = Image(width=320, height=240, step=640, encoding="yuv422", data=data)
    publisher = rig.node.create_publisher(Image, "image_raw", 1)
    rig.node.create_timer(0.1, lambda: publisher.publish(message))
    system = rig.run("--model", generated_model)
    rig.wait(lambda: "JPEG data: set usb_cam's pixel_format" in system.output, "the cause")
    assert "mjpeg2rgb" in rig.doctor()["camera"]


def test_under_a_discovery_server_it_drives_and_doctor_is_right(generated_model, patient):
    places = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not (server := shutil.which("fast-discovery-server", path=places)):
        pytest.skip("Fast DDS's discovery server is not installed")
    # Fast DDS would keep every later rig of this process with the server.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        assert process.submit(faults_under, server, generated_model, patient).result() == {}


def faults_under(server, generated_model, patient):
    environment = isolated_environment()
    # The unused domain's own ports are free.
    port = 7400 + 250 * int(environment["ROS_DOMAIN_ID"]) + 72
    environment.update(ROS_DISCOVERY_SERVER=f"127.0.0.1:{port}", ROS_SUPER_CLIENT="False")
    environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
    with Rig(environment, eager=False) as rig:
        rig.start([server, "-i", 0, "-l", "127.0.0.1", "-p", port], ROS_DISCOVERY_SERVER="")
        scene = Scene(rig, compressed=True)
        rig.run("--model", generated_model, "--ros-args", *patient)
        scene.drive()
        return rig.doctor("--seconds", 60)


@pytest.fixture
def webcam(monkeypatch):
    """Pictures from a device whose reads succeed or fail as given, and then fail."""

    def webcam(*reads):
        outcomes = iter(reads)

        class Device:
            set = release = isOpened = lambda *_: True

            def read(self):
                return (True, np.ones((4, 4, 3))) if next(outcomes, False) else (False, None)

        monkeypatch.setattr(cv2, "VideoCapture", lambda *_: Device())
        return read_device(os.devnull)

    return webcam


def test_a_failed_read_costs_one_frame_and_many_mean_unplugged(webcam):
    pictures = webcam(False, True, False, True, False, False, True)
    assert [next(pictures)[1].shape for _ in range(3)] == [(4, 4, 3)] * 3
    with pytest.raises(InputError, match="unplugged"):
        next(pictures)


def test_a_camera_that_opens_and_never_reads_points_to_camera_ros(webcam):
    with pytest.raises(InputError, match="camera_ros"):
        next(webcam())
