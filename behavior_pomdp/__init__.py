"""Teach a ROS 2 robot your own gestures, then drive it."""

from pkgutil import extend_path

# In a checkout, the generated `msg` package is installed apart from these sources.
__path__ = extend_path(__path__, __name__)
