"""A state as plain data, and back. Reading checks every field, because the compiled rules check nothing."""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np

from tabletop.kit import NOBODY, Document, Record, brief
from wavelength_env.deck.spectra import Deck
from wavelength_env.rules import cards, seats, words
from wavelength_env.rules.records import CARDS_TO_A_WORD
from wavelength_env.rules.words import NONE
from wavelength_env.storage.talk import read_talk, require_null

_MAX_COUNT = 100_000_000  # of points or cards: far more than the longest game gives, and far from overflow


def _units(tenths: int) -> float | None:
    return None if tenths == NONE else int(tenths) / words.TENTHS


def _number(value: int) -> int | None:
    return None if value == NONE else int(value)


def _word(known: Sequence[str], value: int) -> str | None:
    return None if value == NONE else known[value]


def _ends(deck: Deck, spectrum: int) -> list[str]:
    return [deck.spectra[spectrum].left, deck.spectra[spectrum].right]


def _words_of(board: Record, deck: Deck, clue: int) -> tuple[list[str], str]:
    """The ends of a clue's spectrum, and its text."""
    firsts = board.spectra["first_clue"][: board.num_spectra]
    spectrum = bisect.bisect_right(firsts, clue) - 1
    return _ends(deck, spectrum), deck.spectra[spectrum].clues[clue - firsts[spectrum]].text


def write_state(state: Record, board: Record, deck: Deck) -> dict[str, Any]:
    table, teams = state.seats[: board.num_players], board.num_teams
    hand = [
        {"clue": _words_of(board, deck, clue)[1], "reading": _units(reading)}
        for clue, reading in state.hand[: state.hand_count].tolist()
    ]
    return {
        "turn": int(state.turn),
        "stage": words.STAGES[state.stage],
        "psychic": int(state.psychic),
        "next_psychics": state.next_psychics[:teams].tolist(),
        "scores": state.scores[:teams].tolist(),
        "cards_left": int(state.cards_left) if seats.is_coop(board) else None,
        "tie_break": int(state.tie_break),
        "card": [_ends(deck, cards.spectrum_on(board, state.card, side)) for side in range(2)],
        "spectrum": None if state.spectrum == NONE else _ends(deck, state.spectrum),
        "target": _units(state.target),
        "hand": hand,
        "clue": None if state.given == NONE else hand[state.given]["clue"],
        "readings": None if state.given == NONE else [_units(reading) for reading in table["reading"]],
        "talk_round": int(state.talk_round),
        "dial": int(state.dial),
        "dials": [_number(dial) for dial in table["dial"]],
        "heckles": [_word(words.HECKLES, heckle) for heckle in table["heckle"]],
        "votes": [_word(words.CALLS, vote) for vote in table["vote"]],
        "last_turn": None if state.last_turn.team == NONE else _write_reveal(state.last_turn, board, deck),
        "used_cards": np.flatnonzero(state.used_cards[:, None] >> np.arange(CARDS_TO_A_WORD) & 1).tolist(),
    }


def _write_reveal(reveal: Record, board: Record, deck: Deck) -> dict[str, Any]:
    spectrum, clue = (None, None) if reveal.clue == NONE else _words_of(board, deck, reveal.clue)
    return {
        "team": int(reveal.team),
        "spectrum": spectrum,
        "clue": clue,
        "target": _units(reveal.target),
        "dial": int(reveal.dial),
        "call": _word(words.CALLS, reveal.call),
        "points": int(reveal.points),
        "rival_points": int(reveal.rival_points),
    }


def public_words(states: np.ndarray) -> np.ndarray:
    """For each state record, the numbers of its spectrum, its clue and the last turn's clue: all have heard them."""
    clues = states["hand"]["clue"][np.arange(len(states)), states["given"]]  # means nothing until a clue is given
    return np.array([states["spectrum"], clues, states["last_turn"]["clue"]]).T


def with_public_words(position: dict[str, Any], public: np.ndarray, board: Record, deck: Deck) -> dict[str, Any]:
    """A resampled position has made-up words. This puts back the true ones."""
    spectrum, clue, last_clue = public.tolist()
    heard: dict[str, Any] = {"spectrum": None if spectrum == NONE else _ends(deck, spectrum)}
    if position["clue"]:
        heard["clue"] = _words_of(board, deck, clue)[1]
    if last_clue != NONE:
        ends, text = _words_of(board, deck, last_clue)
        heard["last_turn"] = position["last_turn"] | {"spectrum": ends, "clue": text}
    return position | heard


def as_seen_by(position: dict[str, Any], seat: int | None) -> dict[str, Any]:
    """What a person in a seat may know of `State.to_dict()`, which includes the words. No seat means everything."""
    if seat is None:
        return position
    seen = {key: value for key, value in position.items() if key not in ("used_cards", "random_stream")}
    if position["readings"]:
        seen["readings"] = [reading if other == seat else None for other, reading in enumerate(position["readings"])]
    return seen if seat == position["psychic"] else seen | {"card": None, "target": None, "hand": []}


def read_state(document: Document, state: Record, board: Record, deck: Deck) -> None:
    state.turn = document["turn"].whole(1, board.max_turns)
    if state.truncated and state.turn < board.max_turns:
        document["truncated"].refuse(f"cannot be true before turn {board.max_turns}")
    state.stage = document["stage"].choice(words.STAGES)
    state.psychic = document["psychic"].whole(0, board.num_players - 1)
    for team, psychic in enumerate(document["next_psychics"].items(board.num_teams)):
        state.next_psychics[team] = psychic.whole(0, board.num_players - 1)
        if seats.team_of(board, state.next_psychics[team]) != team:
            psychic.refuse(f"must be a seat of team {team}")
    _read_scores(document, state, board)
    _read_cards(document, state, board, deck)
    _read_secrets(document, state, board, deck)
    read_talk(document, state, board)
    _read_reveal(document["last_turn"], state, board, deck)


def _tenths(document: Document, low: int = 0, high: int = words.RIGHT_END) -> int:
    tenths = words.TENTHS * document.number(low / words.TENTHS, high / words.TENTHS)
    if abs(tenths - round(tenths)) > 1e-3:
        document.refuse(f"must be in whole tenths, not {brief(document.value)}")
    return round(tenths)


def _target(document: Document) -> int:
    return _tenths(document, words.LOWEST_TARGET, words.HIGHEST_TARGET)


def _read_scores(document: Document, state: Record, board: Record) -> None:
    scores = [score.whole(0, _MAX_COUNT) for score in document["scores"].items(board.num_teams)]
    state.scores[: len(scores)] = scores
    is_running = state.to_move != NOBODY
    has_ended = not is_running and not state.truncated
    state.tie_break = document["tie_break"].whole(0, 0 if seats.is_coop(board) else 2)
    if seats.is_coop(board):
        state.cards_left = document["cards_left"].whole(*((0, 0) if has_ended else (1, _MAX_COUNT)))
        return
    require_null(document["cards_left"], "in teams mode")
    if is_running and not state.tie_break and max(scores) >= words.POINTS_TO_WIN:
        if scores[0] != scores[1]:
            document["scores"].refuse(f"cannot be {scores} in a game that goes on: a team has won")
        state.tie_break = 1
    if state.tie_break and min(scores) < words.POINTS_TO_WIN:
        document["scores"].refuse(f"cannot be {scores} in a tie-break")
    if has_ended and (max(scores) < words.POINTS_TO_WIN or scores[0] == scores[1]):
        document["scores"].refuse(f"cannot be {scores} in a game that is over: no team has won")


def _spectrum(document: Document, deck: Deck) -> int:
    ends = [end.text() for end in document.items(2)]
    found = next((index for index in range(len(deck.spectra)) if _ends(deck, index) == ends), None)
    return document.refuse(f"is not in the deck: {brief(ends)}") if found is None else found


def _clue(document: Document, board: Record, deck: Deck, spectrum: int) -> int:
    text = document.text()
    found = next((index for index, clue in enumerate(deck.spectra[spectrum].clues) if clue.text == text), None)
    if found is None:
        document.refuse(f"is not a clue of its spectrum: {brief(text)}")
    return int(board.spectra[spectrum].first_clue) + found


def _read_cards(document: Document, state: Record, board: Record, deck: Deck) -> None:
    faces = [_spectrum(face, deck) for face in document["card"].items(2)]
    state.card = faces[0] // 2
    if faces != [cards.spectrum_on(board, state.card, side) for side in range(2)]:
        document["card"].refuse("is not the two sides of one card")
    used = {card.whole(0, board.num_cards - 1) for card in document["used_cards"].items(1, board.num_cards)}
    if state.card not in used:
        document["used_cards"].refuse(f"must include this turn's card, {state.card}")
    for card in used:
        cards.use(state, card)
    if state.stage == words.CHOOSING_SIDE:
        state.spectrum = require_null(document["spectrum"], "until a side is chosen")
    else:
        state.spectrum = _spectrum(document["spectrum"], deck)
        if state.spectrum not in faces:
            document["spectrum"].refuse("is on neither side of the card")


def _read_secrets(document: Document, state: Record, board: Record, deck: Deck) -> None:
    if state.stage == words.CHOOSING_SIDE:
        state.target = require_null(document["target"], "until a side is chosen")
    else:
        state.target = _target(document["target"])
        state.hand_count = min(board.hand_size, board.spectra[state.spectrum].num_clues)
    for place, held in enumerate(document["hand"].items(int(state.hand_count))):
        state.hand[place] = _clue(held["clue"], board, deck, state.spectrum), _tenths(held["reading"])
    hand = state.hand["clue"][: state.hand_count].tolist()
    if len(set(hand)) < len(hand):
        document["hand"].refuse("holds a clue twice")
    state.seats[:] = (NONE, NONE, NONE, NONE)
    if state.stage <= words.GIVING_CLUE:
        state.given = require_null(document["clue"], "until a clue is given")
        require_null(document["readings"], "until a clue is given")
        return
    if (clue := _clue(document["clue"], board, deck, state.spectrum)) not in hand:
        document["clue"].refuse("is not in the hand")
    state.given = hand.index(clue)
    for seat, reading in enumerate(document["readings"].items(board.num_players)):
        state.seats[seat].reading = _tenths(reading)


def _read_reveal(document: Document, state: Record, board: Record, deck: Deck) -> None:
    reveal = state.last_turn
    reveal.team = reveal.call = reveal.clue = NONE
    if document.is_null:
        return
    reveal.team = document["team"].whole(0, board.num_teams - 1)
    reveal.target, reveal.dial = _target(document["target"]), document["dial"].whole(0, words.DIAL_END)
    is_coop = seats.is_coop(board)
    reveal.call = require_null(document["call"], "in coop mode") if is_coop else document["call"].choice(words.CALLS)
    reveal.points = document["points"].whole(0, words.CENTRE_POINTS)
    reveal.rival_points = document["rival_points"].whole(0, 1)
    if document["spectrum"].is_null:
        require_null(document["clue"], "with no spectrum")
    else:
        reveal.clue = _clue(document["clue"], board, deck, _spectrum(document["spectrum"], deck))
