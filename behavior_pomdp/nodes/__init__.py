"""rclpy wrappers, one node a file."""
