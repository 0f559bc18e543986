"""Who is on which team, and who comes next."""

from tabletop.kit import rule
from wavelength_env.rules.records import Board, State


@rule
def is_coop(board: Board) -> bool:
    return board.num_teams == 1


@rule
def team_of(board: Board, seat: int) -> int:
    return seat & (board.num_teams - 1)


@rule
def is_rival(state: State, board: Board, seat: int) -> bool:
    """Whether a seat is on the team that is not playing this turn."""
    return team_of(board, seat) != team_of(board, state.psychic)


@rule
def seat_after(board: Board, seat: int) -> int:
    return seat + 1 if seat + 1 < board.num_players else 0


@rule
def next_in_order(state: State, board: Board, seat: int, teammates: bool, rivals: bool) -> int:
    """The next seat of these kinds round the table, or the psychic's once all of them have had their say."""
    seat = seat_after(board, seat)
    while seat != state.psychic and not (rivals if is_rival(state, board, seat) else teammates):
        seat = seat_after(board, seat)
    return seat


@rule
def appoint_psychic(state: State, board: Board, team: int) -> None:
    state.psychic = state.next_psychics[team]
    following = state.psychic + board.num_teams
    state.next_psychics[team] = following if following < board.num_players else team
