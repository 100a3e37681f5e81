"""A robot, its operator and a visitor in Gazebo. worlds/ holds the room."""
