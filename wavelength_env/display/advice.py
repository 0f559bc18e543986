"""What a person is asked to do."""

from collections.abc import Sequence

from wavelength_env.display.text import Position, role

_ASKS = {
    ("side", "psychic"): "You are the psychic. Choose the side of the card that you would rather give a clue for.",
    ("clue", "psychic"): "Give a clue that lies where the target does.",
    ("talk", "teammate"): "Where does the clue lie between the two ends? Show your team, with the dial.",
    ("talk", "rival"): "The other team is guessing. Heckle them, honestly or not: it changes nothing.",
    ("final", "teammate"): "Set your team's final dial. The nearer to the target, the more points.",
    ("vote", "rival"): "Is the target left or right of their dial? A true call scores 1, unless they hit the centre.",
}
_ALONE = "Where does the clue lie between the two ends? You are the only guesser, so this is your team's dial."


def for_the_mover(position: Position) -> str:
    stage = position["stage"]
    part = role(position, position["to_move"])
    if stage == "vote":
        return f"{_ASKS[stage, part]} {_on_ties(position)}"
    if part != "teammate":
        return _ASKS[stage, part]
    bonus = " The centre earns a bonus card." if len(position["scores"]) == 1 else ""
    return (_ALONE if guesses_alone(position) else _ASKS[stage, part]) + bonus


def why_no_typing(numeric: Sequence[str]) -> str:
    """`numeric` names the players that read no words."""
    return (
        f"{', '.join(dict.fromkeys(numeric))} cannot read words, and every seat must understand the clue. "
        "Seat only people and language models, or start with --set reader=llm:MODEL."
    )


def guesses_alone(position: Position) -> bool:
    return len(_seats(position, "teammate")) == 1


def _on_ties(position: Position) -> str:
    is_last = sum(position["votes"][seat] is None for seat in _seats(position, "rival")) == 1
    return "The majority decides, and the last vote breaks a tie" + (": yours is the last." if is_last else ".")


def _seats(position: Position, part: str) -> list[int]:
    return [seat for seat in range(len(position["dials"])) if role(position, seat) == part]
