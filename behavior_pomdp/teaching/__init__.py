"""Teaching with a camera: guided takes, right and wrong answers, corrections. No ROS here."""
