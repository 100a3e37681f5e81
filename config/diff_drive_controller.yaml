# A base that runs ros2_control's diff_drive_controller, which has a topic of its own:
#     ros2 launch behavior_pomdp drive.launch.py model:=gestures.npz \
#         config:=diff_drive_controller.yaml cmd_vel:=diff_drive_controller/cmd_vel
#
# It refuses commands whose stamps are older than its cmd_vel_timeout, 0.5 s by default. So under
# simulation add use_sim_time:=true, and across hosts keep the executor beside the controller.
# Leave that time-out on: it stops the base even if the whole computer hangs.
/**/policy_executor:
  ros__parameters:
    command_type: twist_stamped
    command_rate: 20.0      # ten commands in each of its time-outs
    frame_id: base_link

    # Keep these within the controller's own limits, or a turn will be shorter than planned.
    max_linear: 0.5
    max_angular: 1.0
    max_linear_acceleration: 1.0
    max_angular_acceleration: 2.0
