"""Reading the public part of a stored turn: what each seat has said, and who is to move."""

from tabletop.kit import NOBODY, Document, Record, brief
from wavelength_env.rules import seats, words
from wavelength_env.rules.words import NONE


def require_null(document: Document, when: str) -> int:
    if not document.is_null:
        document.refuse(f"must be null {when}, not {brief(document.value)}")
    return NONE


def read_talk(document: Document, state: Record, board: Record) -> None:
    stage, rounds = state.stage, board.talk_rounds
    if (stage == words.TALKING and not rounds) or (stage == words.VOTING and seats.is_coop(board)):
        document["stage"].refuse(f"cannot be {words.STAGES[stage]!r} with these options")
    lowest = rounds if stage > words.TALKING else 0
    state.talk_round = document["talk_round"].whole(lowest, rounds - 1 if stage == words.TALKING else lowest)
    state.dial = document["dial"].whole(0, words.DIAL_END)
    if state.to_move != NOBODY and not _may_move(state, board, state.to_move):
        document["to_move"].refuse(f"cannot be {state.to_move} at the stage {words.STAGES[stage]!r}")
    last_stage = words.SETTING_DIAL if seats.is_coop(board) else words.VOTING
    if state.to_move == NOBODY and (stage != last_stage or document["last_turn"].is_null):
        document["to_move"].refuse("cannot be null before the turn is scored")
    columns = [document[key].items(board.num_players) for key in ("dials", "heckles", "votes")]
    for seat, (dial, heckle, vote) in enumerate(zip(*columns, strict=True)):
        is_rival, said = seats.is_rival(state, board, seat), state.seats[seat]
        if stage < words.TALKING or is_rival or seat == state.psychic:
            require_null(dial, "for a seat that cannot have dialled")
        if stage < words.TALKING or not (is_rival and board.heckling and rounds):
            require_null(heckle, "for a seat that cannot have heckled")
        said.dial = dial.whole_or(NONE, 0, words.DIAL_END)
        said.heckle = NONE if heckle.is_null else heckle.choice(words.HECKLES)
        has_voted = stage == words.VOTING and is_rival and _has_had_its_say(state, board, seat)
        said.vote = vote.choice(words.CALLS) if has_voted else require_null(vote, "for a seat that cannot have voted")


def _has_had_its_say(state: Record, board: Record, seat: int) -> bool:
    own_place, movers_place = ((other - state.psychic) % board.num_players for other in (seat, state.to_move))
    return state.to_move == NOBODY or own_place < movers_place


def _may_move(state: Record, board: Record, seat: int) -> bool:
    if state.stage <= words.GIVING_CLUE or seat == state.psychic:
        return state.stage <= words.GIVING_CLUE and seat == state.psychic
    if state.stage == words.SETTING_DIAL:
        return seat == seats.next_in_order(state, board, state.psychic, True, False)
    is_rival = seats.is_rival(state, board, seat)
    return is_rival if state.stage == words.VOTING else bool(board.heckling) or not is_rival
