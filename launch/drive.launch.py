"""Drive a robot by gestures: ros2 launch behavior_pomdp drive.launch.py model:=gestures.npz"""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchDescription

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


def nodes(context):
    given = context.launch_configurations
    options = [
        f"--{name}={given[name]}" for name in ("model", "config", "source", "nodes") if given[name]
    ]
    if given["separate"].lower() == "true":
        options.append("--separate")
    return [
        Node(
            package="behavior_pomdp",
            executable="behavior-pomdp",
            arguments=["run", *options],
            namespace=given["namespace"] or None,
            ros_arguments=["-p", f"use_sim_time:={given['use_sim_time']}"]
            if given["use_sim_time"]
            else None,
            remappings=[("image_raw", given["image"]), ("cmd_vel", given["cmd_vel"])],
            output="screen",
        )
    ]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
