# Every parameter of the avatar's nodes, with its default.
#
# Your own file needs only the lines that you change:
#     ros2 launch behavior_pomdp avatar.launch.py model:=reactions.npz config:=my_avatar.yaml
#     behavior-pomdp arl run --model reactions.npz --config my_avatar.yaml

/**/keypoint_tracker:
  ros__parameters:
    source: ""          # a camera (0, /dev/video0) or a video file; empty for image_raw
    mirrored: false     # whether this camera mirrors its pictures, as a selfie does

/**/blob_tracker:
  ros__parameters:
    source: ""          # a camera (0, /dev/video0) or a video file; empty for image_raw
    mirrored: false     # whether this camera mirrors its pictures, as a selfie does
    skin: ""            # a calibration of the colour; empty for the default
    save_skin: ""       # where to keep a calibration made by clicking on blob_image

/**/reactor:
  ros__parameters:
    model: ""           # the .npz file that `arl train` wrote
    plays: b            # the person whose part the avatar takes: a or b
    reaction: mean      # mean, likeliest or sample
    feedback: false     # send predictions to the partner's tracker, and repair swapped blobs
    learn: false        # go on learning from whoever is in view
    save_model: ""      # a new file for what was learnt, written when the node ends

/**/stick_figure:
  ros__parameters:
    frame_id: map       # RViz's fixed frame
    offset: 0.0         # metres to the viewer's right
    colour: amber       # amber, blue or green

/**/track_recorder:
  ros__parameters:
    bag: ""             # a new folder for the recording
