"""Following, held poses, repeats and calls, through the real nodes."""

import pytest
from behavior_pomdp.msg import Gesture, Status
from geometry_msgs.msg import PointStamped, PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from behavior_pomdp.driving import stops
from behavior_pomdp.nodes.support.stage import LATCHED
from support.faults import Scene


def test_follow_drives_at_the_operator_whose_place_is_published_and_drawn(rig, patient):
    places, drawings = rig.record(PointStamped, "operator"), rig.record(MarkerArray, "markers")
    scene = Scene(rig, scanner=False)
    system = rig.run("--model", "starter", "--ros-args", *patient, "-p", "follow_distance:=0.9")
    rig.start_node("markers", "-p", "model:=starter")
    scene.drive("follow", by="wave")
    near = rig.wait(lambda: places and places[-1], "the operator's place")
    assert near.header.frame_id and abs(near.point.x) < 0.3 and 1.5 < near.point.z < 3

    info = CameraInfo(width=320, height=240, k=[533.0, 0, 160, 0, 533.0, 120, 0, 0, 1])
    rig.node.create_publisher(CameraInfo, "camera_info", LATCHED).publish(info)
    rig.wait(lambda: 1.7 < places[-1].point.z / near.point.z < 2.3, "twice the focal length")
    rig.wait(lambda: drawings and "operator" in {m.ns for m in drawings[-1].markers}, "a marker")
    # The drawn head is near the top of the picture.
    assert scene.status.reason == stops.LOW_CAMERA and stops.LOW_CAMERA in system.output
    rig.call(Trigger, "emergency_stop")
    rig.wait(lambda: not scene.base.moving and not scene.status.action, "a stop")


def test_twelve_repeats_half_a_second_apart_each_move_the_robot(rig, generated_model, patient):
    gestures, scene = rig.record(Gesture, "gesture"), Scene(rig, scanner=False)
    rig.run("--model", generated_model, "--ros-args", *patient, "-p", "motion_time:=0.2")
    scene.await_standing()
    counts = []

    def repeats(operator):
        for _ in range(12):
            counts.append(len(scene.base))
            yield from operator.take("forward")  # It has 0.25 s of rest at each end.
        yield from operator.idle(0.5)

    scene.act(repeats)
    rig.wait(lambda: not scene.base.moving, "the last motion to end")
    answers = [(each.action, each.refusal) for each in gestures if not each.continued]
    assert answers == [("forward", "")] * 12
    assert all(any(map(any, scene.base.velocities(count))) for count in counts)


@pytest.mark.parametrize("frozen", [False, True])
def test_a_held_pose_turns_without_a_gap_unless_the_picture_freezes(rig, patient, frozen):
    scene = Scene(rig, scanner=False)
    rig.run("--model", "starter", "--ros-args", *patient, "-p", "extension_time:=1.5")
    scene.await_standing()
    at_the_end = []

    def pose(operator):
        scene.camera.speed, still = 1.0, None
        start = operator.time
        for moment, picture in operator.take("left", hold=4.0 if frozen else 8.0):
            if frozen and scene.base.moving and still is None:
                still = picture
            if moment - start < (4.8 if frozen else 8.8):
                at_the_end[:] = scene.base.velocities()
            yield moment, picture if still is None else still

    scene.act(pose)
    rig.wait(lambda: not scene.base.moving, "the turn to end")
    turning = "".join("T" if angular > 0 else "." for _, angular in at_the_end).lstrip(".")
    assert turning.startswith("T") and ("." in turning) == frozen


def test_a_gesture_calls_a_service_or_a_topic_once_and_not_while_disabled(
    rig, generated_model, patient
):
    (config := rig.folder / "calls.yaml").write_text(
        "policy_executor:\n  ros__parameters:\n    calls:\n"
        "      left: {service: light, type: std_srvs/srv/SetBool, message: '{data: true}'}\n"
        "      right:\n        topic: goal_pose\n        type: geometry_msgs/msg/PoseStamped\n"
        "        message: {header: {frame_id: map, stamp: now}, pose: {position: {x: 2}}}\n"
    )
    goals, requests, scene = rig.record(PoseStamped, "goal_pose"), [], Scene(rig)
    rig.run("--model", generated_model, "--config", config, "--ros-args", *patient)
    scene.await_standing()
    assert stops.NO_SERVER in scene.refusals("left")

    def serve(request, response):
        requests.append(request.data)
        return response

    rig.node.create_service(SetBool, "light", serve)
    rig.call(SetBool, "enable", data=False)
    assert scene.refusals("left") == scene.refusals("right") == {stops.DISABLED}
    rig.call(SetBool, "enable", data=True)
    for action in ("left", "right"):
        rig.wait(lambda a=action: "" in scene.refusals(a), f"{action} to be obeyed")
    rig.wait(lambda: goals and requests, "both calls")
    [goal] = goals
    assert requests == [True]
    assert (goal.header.frame_id, goal.pose.position.x) == ("map", 2) and goal.header.stamp.sec
    assert not any(map(any, scene.base.velocities()))


class Errands:
    """An action server whose goals run until they are cancelled."""

    def __init__(self, rig, action_type):
        self.orders, self.cancelled, self._ends = [], 0, {}
        self._server = ActionServer(
            rig.node, action_type, "errand", self._run, cancel_callback=self._cancel
        )
        self._result = action_type.Result

    async def _run(self, goal):
        self._ends[bytes(goal.goal_id.uuid)] = end = Future()
        self.orders.append(goal.request.order)
        await end
        goal.abort()
        return self._result()

    def _cancel(self, goal):
        self.cancelled += 1
        self._ends[bytes(goal.goal_id.uuid)].set_result(True)
        return CancelResponse.ACCEPT


def test_stop_the_emergency_stop_and_the_end_cancel_an_action(rig, generated_model, patient):
    errands, scene = Errands(rig, pytest.importorskip("test_msgs.action").Fibonacci), Scene(rig)
    parts = {"action": "errand", "type": "test_msgs/action/Fibonacci", "message": "{order: 5}"}
    rules = [word for part, text in parts.items() for word in ("-p", f"calls.left.{part}:={text}")]
    system = rig.run("--model", generated_model, "--ros-args", *patient, *rules)

    def emergency():
        rig.call(Trigger, "emergency_stop")
        rig.call(Trigger, "reset_emergency_stop")

    for count, end in enumerate((lambda: scene.refusals("stop"), emergency, system.terminate), 1):
        scene.await_standing()
        rig.wait(lambda: "" in scene.refusals("left"), "the gesture to be obeyed")
        rig.wait(lambda n=count: len(errands.orders) == n, "the goal")
        rig.wait(lambda: scene.status.state == Status.CALLING, "word of the call")
        assert errands.cancelled == count - 1
        end()
        rig.wait(lambda n=count: errands.cancelled == n, "the goal to be cancelled")
    assert errands.orders == [5] * 3 and system.wait(30) == 0, system.output
