"""Setting up positions of Noria."""

import functools
import tempfile
from pathlib import Path

import tomli_w

import noria_env
from noria_env.rules import words
from noria_env.storage.components import SHIPPED_COMPONENTS
from tabletop.storage.files import read_toml
from tests.playing import merged

_STANDARD = functools.cache(lambda num_players: noria_env.game(num_players=num_players))


def game_with(num_players=4, **sections):
    """A game whose components differ from the shipped ones."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mine.toml"
        path.write_text(tomli_w.dumps(merged(read_toml(SHIPPED_COMPONENTS), sections)), encoding="utf-8")
        return noria_env.game(num_players=num_players, components=path)


def position(wheel="", *, game=None, num_players=4, rivals=(), table=None, **own):
    """Seat 0 at the start of its first turn, with the discs of `wheel`, such as "s0=city m0=tool+", and nothing else.

    `own` changes its entry in the state, `rivals` those of the seats after it, and `table` the rest.
    """
    game = game or _STANDARD(num_players)
    discs = dict.fromkeys(words.SLOTS) | dict(entry.split("=") for entry in wheel.split())
    players = dict(enumerate([{"knowledge": 0, "wheel": discs} | own, *rivals]))
    start = {"stage": "influence", "players": players, "island_stack": list(range(game.board.islands_in_play))}
    return game.from_dict(merged(merged(game.new(0).to_dict(), start), table or {}))


def islands(*factories, ships=1):
    """Tiles 0, 1, ... revealed, each with these builders in its spaces, and an empty stack."""
    revealed = [
        {"id": tile, "ships": dict.fromkeys(words.RESOURCES, ships), "factories": builders}
        for tile, builders in enumerate(factories)
    ]
    return {"islands": revealed, "island_stack": []}


def own(state, key, seat=0):
    """One thing of a player's, without its zeros and empty slots."""
    value = state.to_dict()["players"][seat][key]
    return {name: held for name, held in value.items() if held} if isinstance(value, dict) else value


def knowledge(state):
    return own(state, "knowledge")
