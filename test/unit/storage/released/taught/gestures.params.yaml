# Written by `teach`. The nodes read this with the model beside it, before any --config or -p.
# `linear` is forwards in m/s, and `angular` is to the left in rad/s.
/**/camera_tracker:
  ros__parameters:
    mirrored: true
/**/policy_executor:
  ros__parameters:
    velocities:
      spin:
        linear: 0.0
        angular: 0.4
