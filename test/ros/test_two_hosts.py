"""The tracker on one host and the rest on another, as two private network namespaces."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.faults import ENDLESS

ADDRESSES = ("192.0.2.1", "192.0.2.2")
BASE = """
import rclpy
from geometry_msgs.msg import Twist
rclpy.init()
node = rclpy.create_node("base")
node.create_subscription(Twist, "cmd_vel", lambda twist: print(twist.linear.x, flush=True), 100)
rclpy.spin(node)
"""


@pytest.fixture
def hosts(rig):
    """For each of two hosts, joined only to each other, the prefix that runs a command on it."""
    probe = ["unshare", "--net", "ip", "link", "add", "one", "type", "veth", "peer", "name", "two"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("cannot make network namespaces")
    holders = [rig.start(["unshare", "--net", "sleep", "600"]) for _ in ADDRESSES]
    spaces = [Path(f"/proc/{pid}/ns/net") for pid in (os.getpid(), *(h.pid for h in holders))]
    rig.wait(lambda: len({space.readlink() for space in spaces}) == 3, "the namespaces")
    prefixes = [["nsenter", f"--net={space}"] for space in spaces[1:]]
    ip(prefixes[0], f"link add wire type veth peer name wire netns {holders[1].pid}")
    for prefix, address in zip(prefixes, ADDRESSES, strict=True):
        for words in ("link set lo up", f"address add {address}/24 dev wire", "link set wire up"):
            ip(prefix, words)
    # The kernel can take a second to call a link running, and DDS lists only those at its start.
    rig.wait(lambda: all("state UP" in ip(each, "link show") for each in prefixes), "the link")
    return prefixes


def ip(prefix, words):
    return subprocess.check_output([*prefix, "ip", *words.split()], text=True)


def test_a_cut_link_stops_the_robot(rig, hosts, generated_model, patient, forward_video):
    robot, desk = hosts
    peers = {"ROS_STATIC_PEERS": ";".join(ADDRESSES)}
    run = [sys.executable, "-m", "behavior_pomdp", "run", "--model", generated_model, "--nodes"]
    rest = "display_recognizer,belief_updater,policy_executor,watchdog"
    base = rig.start([*robot, sys.executable, "-c", BASE], **peers)
    rules = [*patient, *ENDLESS, "-p", "picture_timeout:=2"]
    on_robot = rig.start([*robot, *run, rest, "--ros-args", *rules], **peers)
    on_desk = rig.start([*desk, *run, "camera_tracker", "--source", forward_video], **peers)

    rig.wait(lambda: base.output.endswith("0.15\n"), "the robot to drive")
    ip(desk, "link set wire down")
    # Far sooner than the video ends, which would also stop the robot.
    rig.wait(lambda: base.output.endswith("\n0.0\n"), "a stop", patience=20)
    rig.wait(lambda: "stopped: no new pictures" in on_robot.output, "the reason")
    assert on_desk.poll() is None and "ended" not in on_desk.output


def test_a_second_executor_on_another_host_gives_way(rig, hosts, generated_model):
    peers = {"ROS_STATIC_PEERS": ";".join(ADDRESSES)}
    run = [sys.executable, "-m", "behavior_pomdp", "run", "--model", generated_model]
    first = rig.start([*hosts[0], *run], **peers)
    rig.wait(lambda: "ready" in first.output, "the first")
    elsewhere = ["--ros-args", "-r", "__ns:=/desk", "-r", "cmd_vel:=/cmd_vel"]
    second = rig.start([*hosts[1], *run, *elsewhere], **peers)
    assert second.wait(120) == 1
    assert "error: another executor already publishes /cmd_vel" in second.output
    assert first.poll() is None
