# The robot game: the operator gestures, the robot tries an action, and the operator says whether
# it was right. Without --task, `train` plays this game with the actions that it finds in the bag.
name: robot
actions: [forward, backward, left, right, stop, none]

variables:
  feedback:
    values: [wrong, right]
    learned_from: [display, action]

rewards:
  - {when: {feedback': right}, pays: 1}

horizon: 1
