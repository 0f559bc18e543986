"""Judging a network against a fixed field, to pick a run's best checkpoint."""

import numpy as np

from agents.network import Network, NeuralPlayer
from experiments.training.run_folder import Row
from tabletop.core.game import Game
from tabletop.core.matches import one_against_many
from tabletop.core.players import Player

_POINT = 1e-4  # the merit of a point of score, which decides between networks that never win


def evaluate(game: Game, network: Network, field: dict[str, Player], games: int, seed: int) -> Row:
    """One team against a table of each opponent, on the same deals every time.

    `merit` is halfway between the mean and the worst of the win rates, so that no match-up can be given up.
    """
    player = NeuralPlayer(network)
    field = {"co-op": player} if game.num_teams == 1 else field
    outcomes = {name: one_against_many(game, player, rival, games, seed) for name, rival in field.items()}
    wins = {f"win_rate/{name}": float(outcome.win_shares.mean()) for name, outcome in outcomes.items()}
    scores = {f"score/{name}": float(outcome.scores.mean()) for name, outcome in outcomes.items()}
    merit = (np.mean([*wins.values()]) + min(wins.values())) / 2 + _POINT * np.mean([*scores.values()])
    return {"merit": float(merit), **wins, **scores}
