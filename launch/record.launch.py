"""Record pictures, actions and feedback: ros2 launch behavior_pomdp record.launch.py bag:=takes

With a model it also drives, so that each answer on training/feedback makes a training example.
"""

import re

from launch.actions import ExecuteProcess, Shutdown

from behavior_pomdp.nodes.support import launching

ARGUMENTS = (
    ("bag", None, "the new folder to record into"),
    ("model", "", "a model to drive with meanwhile; empty records only"),
    ("config", "", "the driving nodes' parameters"),
    ("namespace", "", "the namespace of the nodes and their topics"),
    ("use_sim_time", "false", "true records and stamps commands by /clock"),
    ("image", "image_raw", "the camera's topic; name its /compressed twin for a smaller bag"),
    ("source", "", "a camera (0, /dev/video0) for the driving nodes to open and publish there"),
    ("cmd_vel", "cmd_vel", "the base's topic"),
    ("rviz", "false", "true opens RViz"),
    launching.nodes_argument("recorder"),
)


def actions(given):
    here = launching.chosen(given, "recorder")
    image, training, commands = (
        re.escape(launching.full_name(given, topic))
        for topic in (given["image"], "training", given["cmd_vel"])
    )
    # A pattern is the one way to name topics that every release of rosbag2 accepts.
    command = ["ros2", "bag", "record", "--output", given["bag"]]
    command += ["--regex", f"^({image}|{training}/.+|{commands})$"]
    if launching.is_on(given, "use_sim_time"):
        command.append("--use-sim-time")
    recorder = ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown())
    return ([recorder] if "recorder" in here else []) + launching.driving(given, here)


def generate_launch_description():
    return launching.describe(ARGUMENTS, actions)
