"""From decisions to safe velocities. Nothing here knows of ROS, and time is an argument."""
