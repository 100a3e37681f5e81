# A TurtleBot3 Burger, Waffle or Waffle Pi, beside turtlebot3_bringup's robot and camera:
#     ros2 launch behavior_pomdp drive.launch.py model:=gestures.npz \
#         config:=turtlebot3.yaml image:=camera/image_raw
#
# Its base holds the last command for ever, so run the executor and the watchdog on the robot.
# It takes Twist on Humble and TwistStamped from Jazzy on; the executor follows either.
/**/policy_executor:
  ros__parameters:
    max_linear: 0.22        # the Burger's top speed; the Waffle's is 0.26
    frame_id: base_footprint

    scan_topic: scan
    scan_timeout: 0.6       # three turns of its 5 Hz scanner
    stop_distance: 0.5
    half_width: 0.2         # the Waffle is 0.31 m wide at the wheels
