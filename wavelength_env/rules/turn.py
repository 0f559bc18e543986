"""The order of play: which actions are legal, and what each one does."""

import numpy as np

from tabletop.kit import NOBODY, rule
from wavelength_env.rules import actions, words
from wavelength_env.rules.cards import draw_card
from wavelength_env.rules.psychic import choose_side, empty_hand, give_clue
from wavelength_env.rules.records import Board, State
from wavelength_env.rules.scoring import next_team, score_turn
from wavelength_env.rules.seats import appoint_psychic, is_coop, is_rival, next_in_order


@rule
def start(state: State, board: Board) -> None:
    state.cards_left = words.COOP_CARDS if is_coop(board) else 0
    state.last_turn.team = state.last_turn.call = state.last_turn.clue = words.NONE
    for team in range(board.num_teams):
        state.scores[team], state.next_psychics[team] = board.head_start[team], team
    start_turn(state, board, 0)


@rule
def start_turn(state: State, board: Board, team: int) -> None:
    state.turn += 1
    appoint_psychic(state, board, team)
    state.stage, state.to_move = words.CHOOSING_SIDE, state.psychic
    state.dial, state.talk_round = words.DIAL_START, 0
    state.spectrum = state.target = state.given = words.NONE
    empty_hand(state)
    for index in range(words.MAX_SEATS):
        seat = state.seats[index]
        seat.reading = seat.dial = seat.heckle = seat.vote = words.NONE
    draw_card(state, board)


@rule
def legal_actions(state: State, board: Board, legal: np.ndarray) -> None:
    if state.stage == words.CHOOSING_SIDE:
        first, end = actions.SIDE, actions.CLUE
    elif state.stage == words.GIVING_CLUE:
        first, end = actions.CLUE, actions.CLUE + int(state.hand_count)
    elif state.stage == words.VOTING:
        first, end = actions.VOTE, actions.NUM_ACTIONS
    elif is_rival(state, board, state.to_move):
        first, end = actions.HECKLE, actions.VOTE
    else:
        first, end = actions.DIAL, actions.HECKLE
    for action in range(first, end):
        legal[action] = 1


@rule
def apply(state: State, board: Board, action: int) -> None:
    seat = state.seats[state.to_move]
    if action < actions.CLUE:
        choose_side(state, board, action - actions.SIDE)
        state.stage = words.GIVING_CLUE
    elif action < actions.DIAL:
        give_clue(state, board, action - actions.CLUE)
        start_talk_round(state, board)
    elif action < actions.HECKLE:
        state.dial = seat.dial = action - actions.DIAL
        if state.stage == words.TALKING:
            pass_the_word(state, board)
        else:
            call_next_voter(state, board, state.psychic)
    elif action < actions.VOTE:
        seat.heckle = action - actions.HECKLE
        pass_the_word(state, board)
    else:
        seat.vote = action - actions.VOTE
        call_next_voter(state, board, state.to_move)


@rule
def start_talk_round(state: State, board: Board) -> None:
    """After the last round, the first teammate sets the final dial."""
    is_talk = state.talk_round < board.talk_rounds
    state.stage = words.TALKING if is_talk else words.SETTING_DIAL
    state.to_move = next_in_order(state, board, state.psychic, True, is_talk and board.heckling != 0)


@rule
def pass_the_word(state: State, board: Board) -> None:
    state.to_move = next_in_order(state, board, state.to_move, True, board.heckling != 0)
    if state.to_move == state.psychic:
        state.talk_round += 1
        start_talk_round(state, board)


@rule
def call_next_voter(state: State, board: Board, after: int) -> None:
    """Once no rival is left to vote, which in co-op is at once, the turn ends."""
    voter = next_in_order(state, board, after, False, True)
    if voter == state.psychic:
        end_turn(state, board)
    else:
        state.stage, state.to_move = words.VOTING, voter


@rule
def end_turn(state: State, board: Board) -> None:
    score_turn(state, board)
    team = next_team(state, board)
    if team != words.NONE and state.turn < board.max_turns:
        start_turn(state, board, team)
    else:
        state.to_move, state.truncated = NOBODY, team != words.NONE
