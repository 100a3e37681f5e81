"""Drive in Gazebo: ros2 launch behavior_pomdp sim.launch.py model:=starter

The figure acts on request: ros2 topic pub -1 /sim/perform std_msgs/msg/String "data: course"
"""

from launch.actions import ExecuteProcess, Shutdown
from launch_ros.actions import Node

from behavior_pomdp.nodes.support import launching
from behavior_pomdp.resources import share_path
from behavior_pomdp.sim.gazebo import installation

PARTS = ("gazebo", "bridge", "sim_operator")
ARGUMENTS = (
    ("model", "", "the model to drive with; empty starts the simulation alone"),
    ("config", str(share_path("config/gazebo.yaml")), "the driving nodes' parameters"),
    ("namespace", "sim", "of the nodes and their topics; it keeps cmd_vel from a real robot"),
    ("use_sim_time", "true", "true stamps commands from Gazebo's clock"),
    ("image", "robot_camera/image_raw", "the camera's topic, or fixed_camera/image_raw"),
    ("source", "", "your own camera (0, /dev/video0) or video, in place of that topic"),
    ("window", str(installation.has_display()).lower(), "false opens neither Gazebo nor RViz"),
    ("rviz", "false", "true adds RViz and its markers"),
    launching.nodes_argument(*PARTS),
)


def gazebo(command, **options):
    variables = installation.gazebo_environment()
    return ExecuteProcess(cmd=command, additional_env=variables, output="screen", **options)


def bridge(given, name):
    program, *words = installation.bridge_command()
    return Node(
        executable=program,
        arguments=words,
        name=name,
        exec_name=name,
        namespace=given["namespace"] or None,
        parameters=[{"config_file": str(share_path(f"config/{name}.yaml"))}],
        output="screen",
    )


def actions(given):
    here, started = launching.chosen(given, *PARTS), []
    if "gazebo" in here:
        started.append(gazebo(installation.server_command(), on_exit=Shutdown()))
        if launching.is_on(given, "window"):
            started.append(gazebo(installation.window_command()))
    if "bridge" in here:
        started += [bridge(given, "gazebo_bridge"), bridge(given, "gazebo_cameras")]
    if "sim_operator" in here:
        started.append(launching.our_node(given, "sim_operator"))
    return started + launching.driving(given, here)


def generate_launch_description():
    return launching.describe(ARGUMENTS, actions)
