# Topics between Gazebo and ROS, for ros_gz_bridge or for our own sim_bridge.
# The cameras are in gazebo_cameras.yaml.
- ros_topic_name: /clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS

- ros_topic_name: cmd_vel
  gz_topic_name: /robot/cmd_vel
  ros_type_name: geometry_msgs/msg/TwistStamped
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ

- ros_topic_name: odom
  gz_topic_name: /robot/odometry
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

- ros_topic_name: scan
  gz_topic_name: /robot/scan
  ros_type_name: sensor_msgs/msg/LaserScan
  gz_type_name: gz.msgs.LaserScan
  direction: GZ_TO_ROS
  lazy: true

- ros_topic_name: operator/trajectory
  gz_topic_name: /model/operator/joint_trajectory
  ros_type_name: trajectory_msgs/msg/JointTrajectory
  gz_type_name: gz.msgs.JointTrajectory
  direction: ROS_TO_GZ

- ros_topic_name: visitor/trajectory
  gz_topic_name: /model/visitor/joint_trajectory
  ros_type_name: trajectory_msgs/msg/JointTrajectory
  gz_type_name: gz.msgs.JointTrajectory
  direction: ROS_TO_GZ
