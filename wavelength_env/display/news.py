"""What the table is told once a turn is scored."""

from collections.abc import Sequence

from wavelength_env.display.text import Position
from wavelength_env.rules import words
from wavelength_env.rules.scoring import wedge_points


def hit_the_centre(reveal: Position) -> bool:
    return wedge_points(reveal["dial"], round(reveal["target"] * words.TENTHS)) == words.CENTRE_POINTS


def points(count: int) -> str:
    return {0: "no points", 1: "1 point"}.get(count, f"{count} points")


def of_the_turn(position: Position, votes: Sequence[str]) -> str:
    """`position` is the one just after the turn, and `votes` are the rivals'."""
    reveal = position["last_turn"]
    places = f"The target was {reveal['target']:g}, and the dial {reveal['dial']}."
    if not reveal["call"]:
        bonus = " That is the centre, which earns a bonus card." * hit_the_centre(reveal)
        return f"{places} The team scores {points(reveal['points'])}.{bonus}"
    scored = f"Team {reveal['team']} scores {points(reveal['points'])}."
    return " ".join(filter(None, (places, scored, _call(reveal, votes), _what_follows(position))))


def _call(reveal: Position, votes: Sequence[str]) -> str:
    tie = ", by the last vote of a tie" * (votes.count("left") == votes.count("right"))
    call = f"The rivals voted for the {reveal['call']} side{tie}"
    if hit_the_centre(reveal):
        return f"{call}, but no vote scores against the centre."
    if reveal["rival_points"]:
        return f"{call}: the target was there, so they score {points(reveal['rival_points'])}."
    return f"{call}: the target was on the other, so they score no points."


def _what_follows(position: Position) -> str:
    if position["to_move"] is None:
        return ""
    team = position["psychic"] % 2
    if position["tie_break"] == 1:
        level = f"The teams are level at {position['scores'][0]}, so a tie-break begins"
        return f"{level}: each plays one more turn, and the higher score then wins."
    if position["tie_break"]:
        return f"Team {team} has the last turn of the tie-break."
    if team == position["last_turn"]["team"]:
        return f"Team {team} hit the centre and is still behind, so it plays again."
    return ""
