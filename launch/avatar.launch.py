"""The avatar: ros2 launch behavior_pomdp avatar.launch.py model:=reactions.npz"""

from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support import launching
from behavior_pomdp.resources import share_path

MODES = ("training", "interaction", "feedback")
ARGUMENTS = (
    ("mode", "interaction", "training (two people), interaction, or feedback (perceptual)"),
    ("model", "", "the .npz file that `arl train` wrote; not needed in training"),
    ("bag", "", "in training, a new folder for the recording"),
    ("plays", "b", "the person whose part the avatar takes: a or b"),
    ("config", "", "a file of parameters that differ from config/avatar.yaml"),
    ("namespace", "", "the namespace of the nodes and their topics"),
    ("use_sim_time", "false", "true takes the time from /clock"),
    ("a_image", "image_raw", "person a's camera topic; a relative name is under a/"),
    ("b_image", "image_raw", "person b's camera topic; a relative name is under b/"),
    ("a_source", "", "a camera (0, /dev/video0) or a video file in place of a's topic"),
    ("b_source", "", "a camera or a video file in place of b's topic"),
    ("rviz", "true", "false starts no RViz"),
)


def actions(given):
    if given["mode"] not in MODES:
        raise InputError(f"mode is {given['mode']!r}: use {' or '.join(MODES)}")
    training, plays = given["mode"] == "training", given["plays"]
    clock = {"use_sim_time": launching.is_on(given, "use_sim_time")}

    def node(executable, below="", remap=(), **values):
        values = {
            name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
            for name, value in values.items()
            if value != ""
        }
        parameters = [*filter(None, [given["config"]]), {**clock, **values}]
        place = {"namespace": launching.full_name(given, below)}
        return launching.our_node(place, executable, parameters=parameters, remappings=list(remap))

    nodes = []
    for person, offset in (("a", -0.9), ("b", 0.9)):
        played = person == plays and not training
        source, image = given[f"{person}_source"], given[f"{person}_image"]
        # With a camera of their own, a second person can take the avatar's part.
        if not played or source or image != "image_raw":
            nodes.append(node("blob_tracker", person, [("image_raw", image)], source=source))
        drawn = [("tracks", launching.full_name(given, "avatar"))] if played else []
        colour = "amber" if played else {"a": "blue", "b": "green"}[person]
        nodes.append(node("stick_figure", person, drawn, offset=offset, colour=colour))
    if training:
        nodes.append(node("track_recorder", bag=given["bag"]))
    else:
        feedback = given["mode"] == "feedback" or ""
        nodes.append(node("reactor", model=given["model"], plays=plays, feedback=feedback))
    if launching.is_on(given, "rviz"):
        layout = ["-d", str(share_path("rviz/avatar.rviz"))]
        rviz = {"package": "rviz2", "executable": "rviz2", "arguments": layout}
        nodes.append(Node(**rviz, namespace=given["namespace"] or None, parameters=[clock]))
    return nodes


def generate_launch_description():
    return launching.describe(ARGUMENTS, actions)
