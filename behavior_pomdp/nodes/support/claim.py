"""One executor for each base. Two would undo each other's stops."""

import hashlib
import socket
import time
from functools import partial

from rclpy.node import Node
from std_msgs.msg import Float64

from behavior_pomdp.errors import SetupError


class Claim:
    """Raises SetupError in the later of two executors that share `cmd_vel` or `status`."""

    def __init__(self, node: Node) -> None:
        self._since = time.monotonic()
        self._locks, self._publishers = [], []
        for topic in map(node.resolve_topic_name, ("cmd_vel", "status")):
            # On this host the answer is immediate. The kernel frees the name however we end.
            key = hashlib.sha256(f"{node.context.get_domain_id()}{topic}".encode()).hexdigest()
            self._locks.append(socket.socket(socket.AF_UNIX))
            try:
                self._locks[-1].bind(f"\0behavior_pomdp/{key}")
            except OSError as error:
                raise _taken(topic) from error
            self._publishers.append(node.create_publisher(Float64, f"{topic}/_claim", 1))
            node.create_subscription(Float64, f"{topic}/_claim", partial(self._compare, topic), 10)

    def poll(self) -> None:
        """Tell any executor on another host for how long this one has run."""
        for publisher in self._publishers:
            if publisher.get_subscription_count() > 1:
                publisher.publish(Float64(data=time.monotonic() - self._since))

    def release(self) -> None:
        """Let another executor start on this host."""
        for lock in self._locks:
            lock.close()

    def _compare(self, topic: str, age: Float64) -> None:
        if age.data > time.monotonic() - self._since:
            raise _taken(topic)


def _taken(topic: str) -> SetupError:
    return SetupError(
        f"another executor already publishes {topic}: end that `run` first, give this one another "
        "namespace and cmd_vel, or use `teach --while-driving` to teach beside it"
    )
