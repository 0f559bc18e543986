"""Each of Noria's shipped players alone among each other: python -m tests.agents.standings PLAYERS

For one figure, of any two players: python -m tests.agents.standings PLAYERS PLAYER RIVAL GAMES
"""

import sys

import agents
import noria_env
from tabletop.core.matches import one_against_many

NAMES = ("master", "champion", "champion:2", "master:1", "champion:1", "heuristic", "mcts", "random")
SEED = 777


def games_for(player, rival):
    """Fewer where a slow player has a result that is not in doubt."""
    is_headline = player == "master" and rival in ("champion", "champion:2", "master:1")
    return 600 if is_headline or not {player, rival} & {"master", "mcts"} else 60


def win_share(players, player, rival, games, seed):
    game = noria_env.game(num_players=players)
    return one_against_many(game, agents.load(player, game), agents.load(rival, game), games, seed).win_shares.mean()


def print_table(players):
    for player in NAMES:
        cells = [
            "" if rival == player else f"{win_share(players, player, rival, games_for(player, rival), SEED):.0%}"
            for rival in NAMES
        ]
        print(f"| `{player}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    players, *cell = sys.argv[1:]
    if cell:
        player, rival, games = cell
        print(f"{win_share(int(players), player, rival, int(games), SEED):.1%}")
    else:
        print_table(int(players))
