"""A position as text. These functions take `State.to_dict()`, or what `storage.as_seen_by` leaves of it."""

from typing import Any

from tabletop.kit import printable
from wavelength_env.rules import words

Position = dict[str, Any]

_BANDS = (  # the top score of each band of the rulebook's table, with our own name for it
    (3, "Static"),
    (6, "A faint crackle"),
    (9, "Fading in and out"),
    (12, "A signal, with noise"),
    (15, "Nearly tuned in"),
    (18, "Loud and clear"),
    (21, "Crystal clear"),
    (24, "Perfect reception"),
)
_TASKS = {"side": "choose a side", "clue": "give a clue", "talk": "talk", "final": "set the dial", "vote": "vote"}


def coop_rating(score: int) -> str:
    low = 0
    for high, name in _BANDS:
        if score <= high:
            return f"{name} ({low}-{high})"
        low = high + 1
    return f"Mind readers ({low}+)"


def result(position: Position) -> str:
    """How a finished game came out."""
    scores = position["scores"]
    if position["truncated"]:
        return f"The game was stopped after turn {position['turn']}, with no winner."
    if len(scores) == 1:
        verb = "wins" if scores[0] >= words.COOP_POINTS_TO_WIN else "loses"
        return f"The team {verb} with {scores[0]} points: {coop_rating(scores[0])}."
    return f"Team {scores.index(max(scores))} wins by {max(scores)} to {min(scores)}."


def role(position: Position, seat: int) -> str:
    if seat == position["psychic"]:
        return "psychic"
    return "rival" if (seat - position["psychic"]) % len(position["scores"]) else "teammate"


def spectrum_line(ends: list[str]) -> str:
    return f"{ends[0]} (0) to {ends[1]} (100)"


def score_line(position: Position) -> str:
    scores = position["scores"]
    if len(scores) == 1:
        return f"Score: {scores[0]} of the {words.COOP_POINTS_TO_WIN} needed. Cards left: {position['cards_left']}."
    return f"Scores: team 0 has {scores[0]}, team 1 has {scores[1]}." + " Tie-break." * bool(position["tie_break"])


def reveal_line(reveal: Position) -> str:
    line = f'"{reveal["clue"]}" on {spectrum_line(reveal["spectrum"])}; ' if reveal["clue"] else ""
    line += f"target {reveal['target']}, dial {reveal['dial']}: team {reveal['team']} scored {reveal['points']}"
    call = f"; the rivals called {reveal['call']} and scored {reveal['rival_points']}" if reveal["call"] else ""
    return f"Last turn: {line}{call}."


def describe(position: Position, seat: int | None) -> str:
    to_move = position["to_move"]
    status = result(position) if to_move is None else f"Seat {to_move} to {_TASKS[position['stage']]}."
    lines = [f"Wavelength, turn {position['turn']}. {status}", score_line(position)]
    if position["last_turn"]:
        lines.append(reveal_line(position["last_turn"]))
    if position["spectrum"]:
        lines.append(f"Spectrum: {spectrum_line(position['spectrum'])}")
    elif position["card"]:
        lines += [f"Side {side}: {spectrum_line(ends)}" for side, ends in enumerate(position["card"])]
    if position["target"] is not None:
        lines.append(f"Target: {position['target']}")
    if position["clue"]:
        lines += [f"Clue: {position['clue']}", f"Dial: {position['dial']}"]
    else:
        lines += [f"  clue {place}: {held['clue']} ({held['reading']})" for place, held in enumerate(position["hand"])]
    lines += [_seat_line(position, other, seat) for other in range(len(position["dials"]))]
    return "\n".join(map(printable, lines))


def _seat_line(position: Position, seat: int, viewer: int | None) -> str:
    facts = [f"team {seat % len(position['scores'])}", role(position, seat)]
    for key, label in (("readings", "reads"), ("dials", "dialled"), ("heckles", "heckled"), ("votes", "voted")):
        if position[key] and position[key][seat] is not None:
            facts.append(f"{label} {position[key][seat]}")
    return f"Seat {seat}{' (you)' * (seat == viewer)}: {', '.join(facts)}"
