"""Teach a ROS 2 robot your own gestures, then drive it."""

from pkgutil import extend_path

from behavior_pomdp.resources import ensure_ros_can_log

# In a checkout, the generated `msg` package is installed apart from these sources.
__path__ = extend_path(__path__, __name__)

# Every way of starting a node passes through here before it initialises ROS.
ensure_ros_can_log()
