"""The game's words and numbers. Targets, readings and spreads are in tenths of a dial unit."""

NONE = -1

MAX_SEATS = 12
MAX_HAND = 32
MAX_TALK_ROUNDS = 4
MAX_SPECTRA = 4096
MAX_CLUES = 250_000  # in the whole deck

STAGES = ("side", "clue", "talk", "final", "vote")
CHOOSING_SIDE, GIVING_CLUE, TALKING, SETTING_DIAL, VOTING = range(len(STAGES))

HECKLES = ("far left", "left", "stay", "right", "far right")
STAY = HECKLES.index("stay")
CALLS = ("left", "right")
LEFT, RIGHT = range(len(CALLS))

TENTHS = 10
DIAL_START, DIAL_END = 50, 100
RIGHT_END = DIAL_END * TENTHS
WEDGE = 50  # the width of each of the five
LOWEST_TARGET, HIGHEST_TARGET = WEDGE // 2, RIGHT_END - WEDGE // 2  # so that the centre wedge is wholly visible

CENTRE_POINTS = 4
POINTS_TO_WIN = 10
SECOND_TEAM_START = 1

COOP_CARDS = 7
COOP_CENTRE_POINTS = 3
COOP_POINTS_TO_WIN = 16
