# The driving nodes' parameters in worlds/room.sdf. Speeds and turns are the defaults.
/**:
  ros__parameters:
    use_sim_time: true

/**/policy_executor:
  ros__parameters:
    command_type: twist_stamped
    # Rendering without a graphics card stalls now and then. A real robot keeps the defaults.
    picture_timeout: 1.0
    scan_timeout: 1.0
    watchdog_timeout: 1.0
