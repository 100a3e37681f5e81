# A TurtleBot 4 or TurtleBot 4 Lite, off its dock. docs/turtlebot.md goes through it:
#     ros2 launch behavior_pomdp drive.launch.py model:=starter \
#         config:=turtlebot4.yaml image:=oakd/rgb/preview/image_raw
#
# The focal length comes from camera_info beside the pictures, and the scanner's quarter turn from TF.
/**/policy_executor:
  ros__parameters:
    max_linear: 0.3         # the Create 3 allows 0.306 with its safety features on
    max_linear_acceleration: 0.9

    scan_topic: scan
    scan_timeout: 0.6
    stop_distance: 0.55
    half_width: 0.22        # Nav2's settings for it give a radius of 0.175
