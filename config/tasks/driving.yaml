# The robot game with a context: one gesture may mean `forward` to a robot that stands and `stop`
# to one that moves. Record each gesture in both contexts, `moving=no` and `moving=yes`.
name: driving
actions: [forward, backward, left, right, stop, none]

variables:
  moving:
    values: [no, yes]
    rules:
      - {when: {action: stop}, becomes: no}
      - {when: {action: [forward, backward, left, right]}, becomes: yes}
  feedback:
    values: [wrong, right]
    learned_from: [display, action, moving]

rewards:
  - {when: {feedback': right}, pays: 1}

horizon: 1
