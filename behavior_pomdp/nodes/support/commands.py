"""Publishing velocities as Twist or as TwistStamped."""

import os

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from behavior_pomdp.driving.velocity import Velocity

TYPE_NAMES = {False: "geometry_msgs/msg/Twist", True: "geometry_msgs/msg/TwistStamped"}
"""By whether the type is stamped."""
STAMPED_BY_DEFAULT = os.environ.get("ROS_DISTRO") != "humble"

# These subscribe with whatever type is published, so they say nothing of what the base takes.
_ONLOOKERS = ("_ros2cli", "rosbag2_recorder", "rqt_gui", "foxglove_bridge")


def subscribed_types(node: Node, topic: str) -> set[str]:
    """The types with which nodes that might obey it subscribe to the fully named `topic`."""
    subscribers = node.get_subscriptions_info_by_topic(topic)
    return {each.topic_type for each in subscribers if not each.node_name.startswith(_ONLOOKERS)}


class CommandPublisher:
    """A publisher of one of the two types."""

    def __init__(self, node: Node, topic: str, stamped: bool) -> None:
        self._node = node
        self.stamped = stamped
        self._publisher = node.create_publisher(TwistStamped if stamped else Twist, topic, 10)
        self.topic: str = self._publisher.topic_name

    @property
    def is_heard(self) -> bool:
        """Whether any subscriber is connected."""
        return bool(self._publisher.get_subscription_count())

    def send(self, velocity: Velocity, frame_id: str) -> None:
        """Publish, stamped with the time of sending: controllers refuse old and repeated stamps."""
        message = twist = Twist()
        twist.linear.x, twist.angular.z = velocity.linear, velocity.angular
        if self.stamped:
            message = TwistStamped(twist=twist)
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = frame_id
        self._publisher.publish(message)

    def destroy(self) -> None:
        """Free the topic, which can have only one type within a process."""
        self._node.destroy_publisher(self._publisher)
