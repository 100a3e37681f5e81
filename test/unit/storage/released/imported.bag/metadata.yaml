rosbag2_bagfile_information:
  version: 5
  storage_identifier: sqlite3
  starting_time:
    nanoseconds_since_epoch: 1001000000
  duration:
    nanoseconds: 6389000000
  message_count: 50
  topics_with_message_count:
  - topic_metadata:
      name: /training/mirrored
      type: std_msgs/msg/Bool
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 1
  - topic_metadata:
      name: /training/take
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 4
  - topic_metadata:
      name: /image_raw/compressed
      type: sensor_msgs/msg/CompressedImage
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 37
  - topic_metadata:
      name: /training/action
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 4
  - topic_metadata:
      name: /training/feedback
      type: std_msgs/msg/Bool
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 4
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - recording_0.db3
  files:
  - path: recording_0.db3
    starting_time:
      nanoseconds_since_epoch: 1001000000
    duration:
      nanoseconds: 6389000000
    message_count: 50
