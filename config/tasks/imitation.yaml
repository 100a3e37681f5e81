# The imitation game: a cartoon shows one of four faces, and the player copies it. There is no
# reward, so no displays merge. What is learned is P(display | prompt).
name: imitation
actions: [show_a1, show_a2, show_a3, show_a4]

variables:
  prompt:
    values: [a1, a2, a3, a4]
    rules:
      - {when: {action: show_a1}, becomes: a1}
      - {when: {action: show_a2}, becomes: a2}
      - {when: {action: show_a3}, becomes: a3}
      - {when: {action: show_a4}, becomes: a4}

display:
  learned_from: [prompt]
