"""How master's chances of winning bear out in its own games: python -m tests.agents.calibration"""

import numpy as np

import agents
import noria_env
from tabletop import Batch


def forecasts(players, games, seed):
    """What `analyse` said at every 25th move, and the share of the win that the seat then took."""
    game = noria_env.game(num_players=players)
    batch, player = Batch(game, games, seed=seed, restart=False, observations=False), agents.load("master:1", game)
    asked, moves, shares = [], 0, np.zeros((games, players))
    while len(rows := np.flatnonzero(batch.records["to_move"] >= 0)):
        view, moves = batch.view(rows, 0), moves + 1
        if moves % 25 == 0:
            asked.append((rows, view.seat, player.analyse(view)[1]))
        shares += batch.step(player.act(view), rows).win_shares
    rows, seats, chances = map(np.concatenate, zip(*asked, strict=True))
    return chances, shares[rows, seats]


if __name__ == "__main__":
    for players in (2, 3, 4):
        chances, shares = forecasts(players, games=600, seed=780)
        fifths = [np.minimum(chances // 0.2, 4) == fifth for fifth in range(5)]
        print(f"{players} players:", *(f"{chances[one].mean():.0%} won {shares[one].mean():.0%};" for one in fifths))
