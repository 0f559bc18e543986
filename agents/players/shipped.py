"""The weights that come with the project. Each edition of the champions is a folder that never changes."""

from pathlib import Path

from agents.networks.tensors import SUFFIX
from tabletop.core.game import Game
from tabletop.errors import InputError

CHAMPIONS = Path(__file__).parent.with_name("champions")
MASTERS = Path(__file__).parent.with_name("masters")


def editions(game: Game) -> list[int]:
    """Those that have champions of this game, newest first."""
    numbers = sorted((int(folder.name) for folder in CHAMPIONS.glob("[0-9]*")), reverse=True)
    return [number for number in numbers if _champions(game, number)]


def newest_edition(game: Game) -> int | None:
    """What a bare `champion` means in this game, if it has any."""
    return next(iter(editions(game)), None)


def find_champion(game: Game, edition: int | None = None) -> Path:
    """The file of an edition's champion for this mode and number of players."""
    newest = newest_edition(game)
    if newest is None:
        raise InputError(f"no champion is shipped for {game.name}: train a player, and name its folder")
    edition = edition or newest
    paths = _champions(game, edition)
    if not paths:
        raise InputError(f"there is no champion:{edition} for {game.name}: its newest edition is champion:{newest}")
    mode = f"{game.name}-coop" if game.num_teams == 1 else game.name
    table = f"{mode}-{game.num_players}"
    for name in (table, mode):  # one with no number is for every size
        if name in paths:
            return paths[name]
    raise InputError(f"there is no champion:{edition} for {table}: by number of players, there are {', '.join(paths)}")


def find_master(game: Game) -> Path:
    """The file of the value that `master` searches with."""
    path = MASTERS / f"{game.name}{SUFFIX}"
    if not path.exists():
        raise InputError(f"no master is shipped for {game.name}: train one with --algorithm td, and name its folder")
    return path


def _champions(game: Game, edition: int) -> dict[str, Path]:
    """A file is named GAME[-coop][-PLAYERS]."""
    paths = sorted((CHAMPIONS / str(edition)).glob(f"*{SUFFIX}"))
    return {path.stem: path for path in paths if path.stem.partition("-")[0] == game.name}
