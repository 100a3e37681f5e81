"""Play a bag through the nodes: ros2 launch behavior_pomdp replay.launch.py model:=M bag:=B

Only its pictures are played, and into the namespace, so that neither they nor the commands that
were recorded with them reach a real robot.
"""

from launch.actions import ExecuteProcess, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessIO
from launch_ros.substitutions import ExecutableInPackage

from behavior_pomdp.nodes.support import launching

ARGUMENTS = (
    ("model", None, "the model to recognise with"),
    ("bag", None, "the recording"),
    ("topic", "", "its camera's topic, if it has several"),
    ("rate", "1.0", "times the recorded speed"),
    ("loop", "false", "true plays it again and again"),
    ("config", "", "the driving nodes' parameters"),
    ("namespace", "replay", "of the nodes and their topics; it keeps cmd_vel from a real robot"),
    ("use_sim_time", "true", "true publishes the bag's time on /clock, and has the nodes go by it"),
    ("rviz", "false", "true opens RViz"),
    launching.nodes_argument("player"),
)


def player(given):
    command = [ExecutableInPackage("bag_player", "behavior_pomdp"), given["bag"], given["topic"]]
    # The delay lets the tracker find the player before the first picture.
    command += [launching.full_name(given, "image_raw"), "--rate", given["rate"], "--delay", "1"]
    command += ["--loop"] * launching.is_on(given, "loop")
    command += ["--clock"] * launching.is_on(given, "use_sim_time")
    return ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown())


def actions(given):
    here = launching.chosen(given, "player")
    # Without the bag's own clock, its pictures would all seem late.
    nodes = launching.driving(given, here, synchronized_clocks=given["use_sim_time"])
    waiting = [player(given)] if "player" in here else []
    if "camera_tracker" not in here:
        return waiting + nodes

    def play_once_ready(output):
        return waiting.pop() if waiting and b"ready: taking pictures" in output.text else None

    handler = OnProcessIO(on_stdout=play_once_ready, on_stderr=play_once_ready)
    return [RegisterEventHandler(handler), *nodes]


def generate_launch_description():
    return launching.describe(ARGUMENTS, actions)
