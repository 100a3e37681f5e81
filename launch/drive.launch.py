"""Drive a robot by gestures: ros2 launch behavior_pomdp drive.launch.py model:=gestures.npz"""

from behavior_pomdp.nodes.support.launching import describe, is_on, our_node

ARGUMENTS = (
    ("model", None, "the .npz file that `teach` or `train` wrote, or starter"),
    ("config", "", "a file of parameters that differ from config/behavior_pomdp.yaml"),
    ("namespace", "", "the namespace of the nodes and their topics"),
    ("use_sim_time", "", "true stamps commands from /clock; empty leaves it to the config"),
    ("synchronized_clocks", "", "false if the sensors stamp by another clock; empty as above"),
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
    for name in ("use_sim_time", "synchronized_clocks"):
        if given[name]:
            words += ["--ros-args", "-p", f"{name}:={is_on(given, name)}"]
    remappings = [("image_raw", given["image"]), ("cmd_vel", given["cmd_vel"])]
    return [our_node(given, "behavior-pomdp", arguments=words, remappings=remappings)]


def generate_launch_description():
    return describe(ARGUMENTS, actions)
