"""The records that the rules work on: the state of a game, and the board with its options and its deck."""

from tabletop.kit import INT, Record, board_record, record, state_record
from wavelength_env.rules import words
from wavelength_env.rules.actions import NUM_ACTIONS

State = Record
Board = Record

CARDS_TO_A_WORD = 16
CARD_WORDS = words.MAX_SPECTRA // 2 // CARDS_TO_A_WORD

HELD_CLUE = record(clue=INT, reading=INT)
SEAT = record(reading=INT, dial=INT, heckle=INT, vote=INT)  # its latest of each this turn, or NONE
REVEAL = record(team=INT, target=INT, dial=INT, call=INT, points=INT, rival_points=INT, clue=INT)

STATE = state_record(
    NUM_ACTIONS,
    stage=INT,
    turn=INT,
    psychic=INT,
    next_psychics=(INT, 2),  # by team
    scores=(INT, 2),
    cards_left=INT,  # in co-op, the turns still to play, this one included
    tie_break=INT,  # 1 or 2 in the first or second turn of a tie-break, and otherwise 0
    talk_round=INT,
    dial=INT,
    card=INT,
    spectrum=INT,
    target=INT,
    given=INT,  # the place in the hand of the clue given
    last_turn=REVEAL,
    seats=(SEAT, words.MAX_SEATS),
    hand_count=INT,
    hand=(HELD_CLUE, words.MAX_HAND),
    used_cards=(INT, CARD_WORDS),  # one bit for each card drawn since the last shuffle
)

SPECTRUM = record(first_clue=INT, num_clues=INT, mean_spread=INT)
CLUE = record(position=INT, spread=INT)

BOARD = board_record(
    hand_size=INT,
    talk_rounds=INT,
    heckling=INT,
    max_turns=INT,
    num_cards=INT,
    num_spectra=INT,
    spectra=(SPECTRUM, words.MAX_SPECTRA),
    clues=(CLUE, words.MAX_CLUES),
)
