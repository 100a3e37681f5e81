"""rosbag2 recordings, and the training takes in them."""
