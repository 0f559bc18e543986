"""The parts of a prompt. Programs look for the phrases that ask for a move, so those come nowhere else."""

from wavelength_env.display import text
from wavelength_env.display.text import Position
from wavelength_env.rules import words

Talk = list[tuple[int, str, str]]  # public moves: the seat, the action and its remark

_TURN = (
    "In each turn one player, the psychic, sees a hidden target on a spectrum from 0 (its left end) to 100 (its right "
    "end), and names something that lies there. From that clue, the psychic's teammates set a dial as near to the "
    "target as they can."
)
_WEDGES = "within 7.5 scores 3, within 12.5 scores 2, and further off scores nothing."
TEAM_RULES = (
    f"The goal: once a team has {words.POINTS_TO_WIN} points, the team with more points wins. {_TURN}\n"
    f"Scoring: a dial within 2.5 of the target scores {words.CENTRE_POINTS} points, {_WEDGES} The rivals score 1 if "
    "most of them call the side of the dial on which the target lies, unless the dial scored 4. A team that scores 4 "
    "and is still behind plays again."
)
COOP_RULES = (
    f"The goal: you are all on one team, and win with {words.COOP_POINTS_TO_WIN} points when the cards run out, at one "
    f"card a turn. {_TURN}\n"
    f"Scoring: a dial within 2.5 of the target scores {words.COOP_CENTRE_POINTS} points and adds a card, {_WEDGES}"
)
_CLUE_RULES = """The rules for a clue (1 to 5 are binding, and the rest are advice):
1. It is one single idea, and not two joined together.
2. It is not made up for this turn. Things from fiction are fine.
3. It stays on the card's topic: no other meaning of one end, and no puns, rhymes or homonyms.
4. It has no word of the card, no synonym of one, and no word of the same family.
5. It has no numbers, percentages or proportions that point at the dial. A number within a name is fine.
6. It is short: five words or fewer.
7. It has no modifiers, such as "very", "almost" or "but".
8. It is a proper name, and not a description such as "someone who ..."."""

GUESSERS_TASK = """\
In the game Wavelength, a teammate sees a hidden target on a spectrum, and gives a clue that lies there.
Reply 'dial P', or only the number P, on the last line of your answer.
Spectrum: {left} (0) to {right} (100)
Clue: {clue}
Which whole number from 0 to 100 is your guess for the target?"""
PSYCHICS_TASK = f"""\
In the game Wavelength, you see a hidden target on a spectrum from 0 to 100, and name something that lies there.
From that clue alone, a teammate sets a dial as near to the target as they can.
{_CLUE_RULES}
Spectrum: {{left}} (0) to {{right}} (100)
Target: {{target}}
Give a clue that lies at the target. You may think first. Reply 'say TEXT', on a last line of its own."""

_ROLES = {"psychic": "the psychic", "teammate": "a teammate of the psychic", "rival": "a rival of the psychic"}
_ASKS = {
    ("talk", "teammate"): "Move the dial to where you think the clue lies. Reply 'dial P', with P from 0 to 100.",
    ("final", "teammate"): "Set your team's final dial. Reply 'dial P', with P from 0 to 100.",
    ("talk", "rival"): (
        "Heckle. It scores nothing, and may mislead the other team. "
        "Reply 'heckle far left', 'heckle left', 'heckle stay', 'heckle right' or 'heckle far right'."
    ),
    ("vote", "rival"): (
        "Is the target to the left or the right of the dial? Lower numbers are to the left. Reply 'left' or 'right'."
    ),
}


def heading(position: Position, seat: int) -> str:
    team = f" on team {seat % 2}" if len(position["scores"]) > 1 else ""
    return f"Wavelength, turn {position['turn']}. You are player_{seat}{team}, {_ROLES[text.role(position, seat)]}."


def facts(position: Position, talk: Talk) -> list[str]:
    lines = [text.score_line(position)]
    if position["last_turn"]:
        lines.append(text.reveal_line(position["last_turn"]))
    if position["spectrum"]:
        lines.append(f"Spectrum: {text.spectrum_line(position['spectrum'])}")
    if position["target"] is not None:
        lines.append(f"Target: {position['target']}")
    if position["clue"]:
        lines.append(f"Clue: {position['clue']}")
        for speaker, action, remark in talk:
            lines.append(f"player_{speaker} ({text.role(position, speaker)}): {action}{remark and ': '}{remark}")
        lines.append(f"The dial is at {position['dial']}.")
    return lines


def sides(position: Position) -> list[str]:
    listed = [f"side {side} = {text.spectrum_line(ends)}" for side, ends in enumerate(position["card"])]
    return ["Choose a side of the card. Reply 'side 0' or 'side 1'.", *listed]


def clues(hand: dict[str, str], may_type: bool) -> list[str]:
    own = "'say TEXT' for a clue of your own, with no numbers and no words of the card"
    ways = ", or ".join(["'clue K' for one of these"] * bool(hand) + [own] * may_type)
    listed = [f"{action} = {clue}" for action, clue in hand.items()]
    return [_CLUE_RULES, f"Give a clue that lies at the target. Reply {ways}.", *listed]


def guess(position: Position, may_remark: bool) -> list[str]:
    ask = _ASKS[position["stage"], text.role(position, position["to_move"])]
    return [ask + " You may add a public remark after a colon." * may_remark]
