"""Watch the driving nodes in RViz: ros2 launch behavior_pomdp view.launch.py model:=gestures.npz"""

from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from behavior_pomdp.nodes.support import launching
from behavior_pomdp.resources import share_path

ARGUMENTS = (
    ("model", None, "the model that is driving, which names the bars"),
    ("namespace", "", "the namespace of the driving nodes"),
    ("use_sim_time", "false", "true has RViz follow /clock"),
    ("odom", "odom", "the robot's Odometry topic, for its path"),
    ("frame", "odom", "the frame of that odometry"),
    ("layout", str(share_path("rviz/drive.rviz")), "RViz's layout"),
    ("window", "true", "false publishes the markers only, for a viewer on another host"),
)


def actions(given):
    model = {"model": ParameterValue(given["model"], value_type=str)}
    odom = [("odom", given["odom"])]
    markers = launching.our_node(given, "markers", parameters=[model], remappings=odom)
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"] or None,
        arguments=["-d", given["layout"], "-f", given["frame"]],
        parameters=[{"use_sim_time": launching.is_on(given, "use_sim_time")}],
    )
    return [markers, rviz] if launching.is_on(given, "window") else [markers]


def generate_launch_description():
    return launching.describe(ARGUMENTS, actions)
