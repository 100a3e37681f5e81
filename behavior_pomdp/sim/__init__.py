"""Generated operators and the Gazebo bridge."""
