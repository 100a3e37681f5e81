# The card matching game, as the bidder sees it. Each player holds one card of each suit. The bidder
# names a suit and watches the ally; then both play a card, and win if the suits match.
name: cards
actions: [wait, bid_hearts, bid_diamonds, bid_clubs, play_hearts, play_diamonds, play_clubs]

variables:
  # The bidder's cards, dealt again after each play.
  hearts: &card
    values: [1, 2, 3]
    rules:
      - {when: {action: [play_hearts, play_diamonds, play_clubs]}, chances: equal}
  diamonds: *card
  clubs: *card

  # The bid that stands. Making the same bid again withdraws it.
  bid:
    values: [none, hearts, diamonds, clubs]
    rules:
      - {when: {action: bid_hearts, bid: [none, diamonds, clubs]}, becomes: hearts}
      - {when: {action: bid_diamonds, bid: [none, hearts, clubs]}, becomes: diamonds}
      - {when: {action: bid_clubs, bid: [none, hearts, diamonds]}, becomes: clubs}
      - {becomes: none}

  # The suit that the ally has just played.
  ally:
    values: [none, hearts, diamonds, clubs]
    learned_from: [action, bid, display]

  # The values of the two cards on the table: the bidder's and the ally's.
  v1:
    values: [0, 1, 2, 3]
    rules:
      - {when: {action: play_hearts}, copies: hearts}
      - {when: {action: play_diamonds}, copies: diamonds}
      - {when: {action: play_clubs}, copies: clubs}
      - {becomes: 0}
  v2:
    values: [0, 1, 2, 3]
    learned_from: [ally', display]

  match:
    values: [none, yes, no]
    rules:
      - {when: {action: play_hearts, ally': hearts}, becomes: yes}
      - {when: {action: play_diamonds, ally': diamonds}, becomes: yes}
      - {when: {action: play_clubs, ally': clubs}, becomes: yes}
      - {when: {action: [play_hearts, play_diamonds, play_clubs]}, becomes: no}
      - {becomes: none}

display:
  learned_from: [bid, display]

# A match pays v1 + v2, doubled if both exceed 1.
rewards:
  - {when: {match': no}, pays: -10}
  - {when: {match': yes, v1': 1}, pays: 1}
  - {when: {match': yes, v1': 2}, pays: 2}
  - {when: {match': yes, v1': 3}, pays: 3}
  - {when: {match': yes, v2': 1}, pays: 1}
  - {when: {match': yes, v2': 2}, pays: 2}
  - {when: {match': yes, v2': 3}, pays: 3}
  - {when: {match': yes, v1': 2, v2': 2}, pays: 4}
  - {when: {match': yes, v1': 2, v2': 3}, pays: 5}
  - {when: {match': yes, v1': 3, v2': 2}, pays: 5}
  - {when: {match': yes, v1': 3, v2': 3}, pays: 6}

discount: 0.95

symmetries:
  - [hearts, diamonds, clubs]
