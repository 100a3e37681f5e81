"""The scan guard with its default parameters, and the scanner's mounting from TF."""

import math
import os

import pytest
from geometry_msgs.msg import Quaternion, TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

from behavior_pomdp.driving import stops
from support.faults import ENDLESS, Scene

# No wheel has tf2_msgs. This stands in for it, with one transform in each message.
TF2_MSGS = """
from geometry_msgs.msg import TransformStamped as TFMessage
TFMessage.transforms = property(lambda message: [message])
"""
HALF = math.sqrt(0.5)
LEFT, UPSIDE_DOWN = Quaternion(z=HALF, w=HALF), Quaternion(x=1.0, w=0.0)
LEVEL = Quaternion(w=1.0)


def box_at(degrees):
    return [0.3 if abs(math.remainder(beam - degrees, 360)) < 10 else 2.5 for beam in range(360)]


def await_obstacle(scene):
    scene.rig.wait(lambda: scene.status.reason == stops.OBSTACLE, "the obstacle")
    scene.rig.wait(lambda: not scene.base.moving, "a stop")


def test_a_scanner_is_used_once_it_appears_and_doctor_names_what_blocks(
    rig, generated_model, patient
):
    scene = Scene(rig, scanner=False)
    system = rig.run("--model", generated_model, "--ros-args", *patient, *ENDLESS)
    scene.drive()
    scene.ranges = [0.15] * 360
    scene.add_scanner()
    rig.wait(lambda: not scene.base.moving, "a stop")
    scene.ranges = [0.14 if beam % 90 == 45 else 2.5 for beam in range(360)]
    scene.drive()
    scene.ranges = box_at(0)
    await_obstacle(scene)
    rig.wait(lambda: "obstacle (ahead: a return at 0.30 m" in system.output, "the log")
    assert "a return at 0.30 m, bearing 0°" in rig.doctor()["scan"]


def test_an_empty_scan_topic_drives_without_the_scanner(rig, generated_model, patient):
    scene = Scene(rig)
    scene.ranges = box_at(0)
    rig.run("--model", generated_model, "--ros-args", *patient, "-p", "scan_topic:=''")
    scene.drive()
    assert not rig.node.count_subscribers("scan")


@pytest.mark.parametrize(
    ("links", "rules", "ahead"),
    [
        ([("base_link", "mast", LEFT), ("mast", "laser", LEVEL)], [], -90),
        ([("r1/base_link", "mast", LEFT), ("mast", "laser", UPSIDE_DOWN)], [], 90),
        ([("floor", "base_link", LEFT), ("floor", "laser", LEVEL)], [], 90),
        ([("base_link", "laser", LEFT)], ["-p", f"scan_yaw:={math.pi}"], 180),
    ],
    ids=["turned", "upside down", "beside the base", "scan_yaw overrides"],
)
def test_the_mounting_comes_from_tf(rig, generated_model, patient, links, rules, ahead):
    (rig.folder / "tf2_msgs").mkdir()
    (rig.folder / "tf2_msgs" / "msg.py").write_text(TF2_MSGS)
    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publisher = rig.node.create_publisher(TransformStamped, "/tf_static", latched)
    for parent, child, rotation in links:
        link = TransformStamped(child_frame_id=child)
        link.header.frame_id, link.transform.rotation = parent, rotation
        publisher.publish(link)
    scene = Scene(rig)
    scene.scan_frame, scene.ranges = "laser", box_at(0)
    path = os.pathsep.join(filter(None, [str(rig.folder), os.environ.get("PYTHONPATH")]))
    rig.run("--model", generated_model, "--ros-args", *patient, *ENDLESS, *rules, PYTHONPATH=path)
    scene.drive()
    scene.ranges = box_at(ahead)
    await_obstacle(scene)
