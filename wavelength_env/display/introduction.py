"""What the browser tells a newcomer."""

from tabletop.kit import Mode
from tabletop.kit import drawing as svg
from wavelength_env.clues.typed import OTHER_LANGUAGE
from wavelength_env.display.pictures.dial import dial

_TEAMS, _COOP = (svg.at(0, 22, dial(target, 40, 0, small=True), scale=0.16) for target in (66, None))
MODES = (
    Mode("wavelength", "Wavelength", "Two teams read their psychic's mind from one clue.", {"mode": "teams"}, _TEAMS),
    Mode("coop", "Wavelength co-op", "One team, seven cards, 16 points to reach.", {"mode": "coop"}, _COOP),
)
LANGUAGES = {"en": "English", "it": "Italian", OTHER_LANGUAGE: "another language"}
HELP = {
    "The psychic": "picks a spectrum, sees where a hidden target lies on it, and gives one clue that belongs there.",
    "The team": "drags the dial to where it thinks the clue lies. Everyone has a say, and the first teammate sets it "
    "for good. The wedges score 2, 3 and 4.",
    "The rivals": "then vote left or right of the dial, for 1 point unless the team hit the centre. The last vote "
    "breaks a tie. A team that hits the centre and is still behind plays again. The first team to 10 wins.",
    "A tie-break": "follows if the teams are level at 10 or more. Each plays one more turn, until one is ahead.",
    "In co-op": "there are seven cards and no rivals. The centre scores 3 and earns a bonus card, and 16 points win.",
    "Your own clue.": "The psychic may type any clue that has no bare number and no word of the card, if people or "
    "language models fill every seat, or the server was started with a reader. The check goes by spelling, so you "
    "may overrule a refusal.",
}
