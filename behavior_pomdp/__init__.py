"""Teach a ROS 2 robot your own gestures, then drive it."""
