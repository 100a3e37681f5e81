"""Drive a robot by gestures: ros2 launch behavior_pomdp drive.launch.py model:=gestures.npz"""

from behavior_pomdp.nodes.support.launching import describe, is_on, our_node

ARGUMENTS = (
    ("model", None, "the .npz file that `teach` or `train` wrote"),
    ("config", "", "a file of parameters that differ from config/behavior_pomdp.yaml"),
    ("namespace", "", "the namespace of the nodes and their topics"),
    ("use_sim_time", "", "true stamps commands from /clock; empty leaves it to the config"),
    ("image", "image_raw", "the camera's topic"),
    ("source", "", "a camera (0, /dev/video0) or a video file to open in place of that topic"),
    ("cmd_vel", "cmd_vel", "the base's topic"),
    ("nodes", "all", "the nodes to run on this host, with commas between them"),
    ("separate", "false", "true gives each node a process of its own, which costs more"),
)


def actions(given):
    named = ("model", "config", "source", "nodes")
    words = ["run", *(f"--{name}={given[name]}" for name in named if given[name])]
    if is_on(given, "separate"):
        words.append("--separate")
    if given["use_sim_time"]:
        words += ["--ros-args", "-p", f"use_sim_time:={is_on(given, 'use_sim_time')}"]
    remappings = [("image_raw", given["image"]), ("cmd_vel", given["cmd_vel"])]
    return [our_node(given, "behavior-pomdp", arguments=words, remappings=remappings)]


def generate_launch_description():
    return describe(ARGUMENTS, actions)
