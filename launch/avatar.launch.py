"""The avatar: ros2 launch behavior_pomdp avatar.launch.py model:=reactions.npz"""

from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from behavior_pomdp.nodes.support import launching
from behavior_pomdp.nodes.support.avatar_plan import plan_avatar
from behavior_pomdp.resources import share_path

ARGUMENTS = (
    ("mode", "interaction", "training (two people), interaction, or feedback (perceptual)"),
    ("model", "", "the .npz file that `arl train` wrote; not needed in training"),
    ("bag", "", "in training, a new folder for the recording"),
    ("plays", "b", "the person whose part the avatar takes: a or b"),
    ("tracker", "auto", "keypoints or blobs; auto follows the model, and records keypoints"),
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
    plan, nodes = plan_avatar(given), []
    clock = {"use_sim_time": launching.is_on(given, "use_sim_time")}
    for planned in plan.nodes:
        values = {
            name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
            for name, value in planned.values.items()
            if value != ""
        }
        parameters = [*filter(None, [given["config"]]), {**clock, **values}]
        place = {"namespace": launching.full_name(given, planned.below)}
        topics = planned.topics(launching.full_name(given, ""))
        nodes.append(
            launching.our_node(place, planned.kind, parameters=parameters, remappings=topics)
        )
    if launching.is_on(given, "rviz"):
        layout = ["-d", str(share_path("rviz/avatar.rviz"))]
        rviz = {"package": "rviz2", "executable": "rviz2", "arguments": layout}
        rviz["remappings"] = plan.rviz_remappings
        nodes.append(Node(**rviz, namespace=given["namespace"] or None, parameters=[clock]))
    return nodes


def generate_launch_description():
    return launching.describe(ARGUMENTS, actions)
