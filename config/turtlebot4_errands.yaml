# Two errands for a TurtleBot 4, for a model that has been taught `dock` and `kitchen`.
# Give it after turtlebot4.yaml. It needs irobot_create_msgs and nav2_msgs.
/**/policy_executor:
  ros__parameters:
    calls:
      dock: {action: dock, type: irobot_create_msgs/action/Dock}
      kitchen:
        action: navigate_to_pose
        type: nav2_msgs/action/NavigateToPose
        message: "{pose: {header: {frame_id: map}, pose: {position: {x: 2.0, y: 1.0}}}}"
