# twist_mux between the gestures and a base that holds its last command:
#     ros2 run twist_mux twist_mux --ros-args --params-file twist_mux.yaml -r cmd_vel_out:=cmd_vel
#     behavior-pomdp run --model gestures.npz --ros-args -r cmd_vel:=gesture_vel
#
# A lock drops every input of a lower priority, and sends no zero itself. So the gestures rank as
# high as the lock, and the lock's topic is the executor's emergency stop: its zeros get through.
twist_mux:
  ros__parameters:
    topics:
      navigation: {topic: nav_vel, timeout: 0.5, priority: 10}
      gestures: {topic: gesture_vel, timeout: 0.5, priority: 100}
    locks:
      # A lock that closes by a time-out tells the executor nothing.
      emergency: {topic: emergency_stop, timeout: 0.0, priority: 100}
