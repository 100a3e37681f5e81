# The cameras have a bridge of their own, as a real camera has its driver. Each is lazy, so Gazebo
# renders only the pictures that somebody wants.
- ros_topic_name: robot_camera/image_raw
  gz_topic_name: /robot/camera
  ros_type_name: sensor_msgs/msg/Image
  gz_type_name: gz.msgs.Image
  direction: GZ_TO_ROS
  lazy: true

- ros_topic_name: fixed_camera/image_raw
  gz_topic_name: /room/camera
  ros_type_name: sensor_msgs/msg/Image
  gz_type_name: gz.msgs.Image
  direction: GZ_TO_ROS
  lazy: true

- ros_topic_name: overview_camera/image_raw
  gz_topic_name: /room/overview
  ros_type_name: sensor_msgs/msg/Image
  gz_type_name: gz.msgs.Image
  direction: GZ_TO_ROS
  lazy: true
