"""Every action's name and number. A constant is the number of the first action of its kind."""

from wavelength_env.rules import words

ACTION_NAMES = (
    "side 0",
    "side 1",
    *(f"clue {index}" for index in range(words.MAX_HAND)),
    *(f"dial {position}" for position in range(words.DIAL_END + 1)),
    *(f"heckle {heckle}" for heckle in words.HECKLES),
    *words.CALLS,
)
NUM_ACTIONS = len(ACTION_NAMES)
SIDE, CLUE, DIAL, HECKLE, VOTE = map(ACTION_NAMES.index, ("side 0", "clue 0", "dial 0", "heckle far left", "left"))
