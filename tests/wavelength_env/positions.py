"""Setting up positions of Wavelength."""

import wavelength_env
from tests.playing import edited, legal, play


def after_clue(**options):
    return play(wavelength_env.game(**options).new(0), "side 0", "clue 0")


def field(state, key):
    return state.to_dict()[key]


def talk(state):
    """Plays the talk, and returns who spoke and with which verb."""
    said = []
    while field(state, "stage") == "talk":
        move = "dial 50" if "dial 50" in legal(state) else "heckle stay"
        said.append((state.to_move, move.split()[0]))
        play(state, move)
    return said


def turn(state, target, dial=50, votes=None):
    """The state after a whole turn with this target. The rivals vote as listed, or else all for the wrong side."""
    state = edited(play(state.clone(), "side 0", "clue 0"), target=target)
    talk(state)
    play(state, f"dial {dial}", *votes or ())
    while legal(state) == {"left", "right"}:
        play(state, "right" if target < dial else "left")
    return state


def scoring(state, points, rival_point=False):
    """The state after a turn whose dial is in the wedge of these points."""
    rivals = (state.game.num_players + field(state, "psychic") % 2) // 2
    return turn(state, {4: 50, 3: 55, 2: 60, 0: 90}[points], votes=["right"] * rivals if rival_point else None)


def at_scores(*scores, **options):
    """Team 0 to play."""
    return edited(wavelength_env.game(**options).new(0), scores=list(scores))
