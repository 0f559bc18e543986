"""The champions. Each edition is a folder that never changes, and holds only the tables that it improves."""

import re
from pathlib import Path

from agents.networks.checkpoints import SUFFIX
from tabletop.core.game import Game
from tabletop.errors import InputError, brief

CHAMPIONS = Path(__file__).parent.with_name("champions")
NEWEST_EDITION = 2
CHAMPION = re.compile(r"champion(?::([0-9]{1,9}))?")


def find_champion(name: str, game: Game) -> Path:
    """The file of `champion` or `champion:EDITION` for this table."""
    edition = int(name.partition(":")[2] or NEWEST_EDITION)
    if not 1 <= edition <= NEWEST_EDITION:
        raise InputError(f"there is no {brief(name)}: the newest edition is champion:{NEWEST_EDITION}")
    folders = [CHAMPIONS / str(number) for number in range(edition, 0, -1)]
    paths = [path for folder in folders for path in sorted(folder.glob(f"*{SUFFIX}"))]
    mode = f"{game.name}{'-coop' if game.num_teams == 1 else ''}"
    table = f"{mode}-{game.num_players}"
    for path in paths:
        if path.stem in (table, mode):  # one with no number is for every size
            return path
    shipped = ", ".join(sorted({path.stem for path in paths}))
    raise InputError(f"there is no {name} for {table}: by game and number of players, there are {shipped}")
