# Every parameter of the driving nodes, with its default. Units are metres, radians and seconds.
#
# Your own file needs only the lines that you change:
#     behavior-pomdp run --model gestures.npz --config my_robot.yaml
# One value can also be given alone:
#     behavior-pomdp run --model gestures.npz --ros-args -p max_linear:=0.1

/**:
  ros__parameters:
    model: ""               # the .npz file that `teach` or `train` wrote, or starter
    use_sim_time: false     # take stamps and ages from /clock; time-outs never depend on it

/**/camera_tracker:
  ros__parameters:
    source: ""              # a camera (0, /dev/video0) or a video file; empty for image_raw
    image_transport: auto   # raw, compressed, or auto: raw unless it is silent
    mirrored: false         # whether this camera mirrors its pictures, as a selfie does
    field_of_view: 1.08     # from side to side; used until somebody publishes camera_info

/**/policy_executor:
  ros__parameters:
    # What each action does: `linear` is forwards and `angular` is to the left. Add your own
    # actions by name, as in `wave hello: {angular: 0.1}`. `time` gives one its own
    # motion_time. `follow` and `come` need no entry; any other action without one does nothing.
    velocities:
      forward: {linear: 0.15}
      backward: {linear: -0.1}
      left: {angular: 0.15}
      right: {angular: -0.15}
      stop: {linear: 0.0, angular: 0.0}
    motion_time: 2.0        # how long one gesture moves the robot
    extension_time: 0.6     # how long the motion outlasts a pose that is held
    follow_distance: 1.5    # what `follow` keeps from the operator, and where `come` stops;
    come_distance: 1.0      # both are at least 0.7
    # What an action does in place of a velocity. Each has a `type`, one of `service`, `action` and
    # `topic`, and perhaps a `message`, as in `dock: {service: dock, type: std_srvs/srv/Trigger}`.
    calls: {}

    # Faster velocities are slowed to these limits. A safety stop ignores the accelerations.
    max_linear: 0.5
    max_angular: 1.0
    max_linear_acceleration: 1.0
    max_angular_acceleration: 2.0

    command_type: auto      # twist, twist_stamped, or auto: what the subscriber of cmd_vel takes
    frame_id: base_link     # of stamped commands, and the frame in which TF places the scanner
    command_rate: 20.0      # commands a second while moving
    zero_time: 1.0          # zeros follow a stop for this long, and then silence
    start_enabled: true     # false waits for the `enable` service

    picture_timeout: 0.4    # stop after this long without a new picture; it suits 5 Hz and more
    max_delay: 1.0          # stop for pictures or scans older than this, and than their time-out
    synchronized_clocks: true  # false if the sensors stamp by a clock that differs from this host's
    require_watchdog: true  # stand still unless the watchdog answers
    watchdog_timeout: 0.3   # each of the executor and the watchdog stops for the other's silence

    scan_topic: auto        # auto uses `scan` once somebody publishes it; a LaserScan topic that
                            # you name is required from the start; "" drives without a scanner
    scan_timeout: 0.4
    scan_yaw: auto          # from TF, or how far left of straight ahead its zero bearing points
    stop_distance: 0.6      # from the scanner, in the direction of travel
    half_width: 0.25        # of the strip that must be empty
    footprint_radius: 0.2   # returns this near to the base's origin are the robot's own parts

    turn_back: false        # if a turn loses the operator, stop and then undo the turn
    turn_back_speed: 0.1
    # What a mistake costs, where the right action is worth 1. A higher cost makes the robot wait
    # until it is surer.
    wrong_move_cost: 20.0
    wrong_stop_cost: 2.0
    publish_context: false  # say moving=yes or moving=no on `context` even if the task ignores it
