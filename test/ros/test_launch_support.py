"""What the launch files need, as far as it runs without the launch system."""

import os
import sys

from behavior_pomdp.nodes.support.children import node_command
from behavior_pomdp.resources import share_path

SYSTEM_PYTHON = """
import runpy, sys
from unittest.mock import MagicMock

# ROS itself brings NumPy.
for name in "scipy numba cv2 rosbags joblib tqdm matplotlib".split():
    sys.modules[name] = None
for name in (
    "launch launch.actions launch.event_handlers launch.launch_description "
    "launch.launch_description_sources launch_ros launch_ros.actions "
    "launch_ros.parameter_descriptions launch_ros.substitutions"
).split():
    sys.modules[name] = MagicMock()
for path in sys.argv[1:]:
    runpy.run_path(path)["generate_launch_description"]()
"""


def test_launch_files_load_without_the_libraries_that_pip_brings(rig):
    files = sorted(share_path("launch").glob("*.launch.py"))
    process = rig.start([sys.executable, "-c", SYSTEM_PYTHON, *files])
    assert files and process.wait(120) == 0, process.output


def test_the_player_plays_only_pictures_and_names_a_missing_bag(rig, generated_bag):
    (rig.folder / "ros2").write_text('#!/bin/sh\necho "$@"\n')
    (rig.folder / "ros2").chmod(0o755)
    path = f"{rig.folder}:{os.environ['PATH']}"
    good, bad = (
        rig.start([*node_command("bag_player"), bag, "", "/replay/image_raw", "--loop"], PATH=path)
        for bag in (generated_bag, "absent.bag")
    )
    assert (good.wait(120), bad.wait(120)) == (0, 1)
    topic = "/image_raw/compressed"
    pictures = f"--topics {topic} --remap {topic}:=/replay{topic}"
    assert good.output == f"bag play {generated_bag} {pictures} --loop\n"
    [line] = bad.output.splitlines()
    assert line.startswith("error: ") and "absent.bag" in line
