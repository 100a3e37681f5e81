"""Teach your gestures: ros2 launch behavior_pomdp teach.launch.py model:=gestures.npz"""

import shlex

from behavior_pomdp.nodes.support import launching

ARGUMENTS = (
    ("model", None, "the .npz file to write"),
    ("actions", "", "what to teach, with commas between; empty leaves it to `teach`"),
    ("takes", "", "how many of each gesture; empty leaves it to `teach`"),
    ("namespace", "", "the namespace of the node and its topics"),
    ("use_sim_time", "false", "true stamps commands from /clock"),
    ("image", "image_raw", "the camera's topic"),
    ("source", "", "a camera (0, /dev/video0) or a video file to open in place of that topic"),
    ("options", "", "further options of `behavior-pomdp teach`, such as --mirrored"),
)


def actions(given):
    pictures = f"--camera={given['source']}" if given["source"] else f"--topic={given['image']}"
    words = ["teach", f"--output={given['model']}", pictures, *shlex.split(given["options"])]
    if given["takes"]:
        words.append(f"--takes={given['takes']}")
    if given["actions"]:
        words += ["--actions", *(name.strip() for name in given["actions"].split(","))]
    clock = ["-p", f"use_sim_time:={launching.is_on(given, 'use_sim_time')}"]
    return [launching.our_node(given, "behavior-pomdp", arguments=words, ros_arguments=clock)]


def generate_launch_description():
    return launching.describe(ARGUMENTS, actions)
