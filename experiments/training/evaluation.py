"""Judging a snapshot against a fixed field, for the log and to pick a run's best checkpoint."""

import numpy as np

from agents.learning.contract import Setup
from agents.networks.checkpoints import Snapshot
from experiments.training.run_folder import Row
from tabletop.core.matches import one_against_many

_POINT = 1e-4  # the merit of a point of score, which decides between networks that never win


def evaluate(setup: Setup, snapshot: Snapshot) -> Row:
    """One team against a table of each opponent, on the same deals every time. Replicas share out the opponents.

    `merit` is halfway between the mean and the worst of the win rates, so that no match-up can be given up. It leaves
    out those that are held out, unless there are no others.
    """
    game, settings = setup.game, setup.recipe.evaluation
    player = snapshot.player(sample=settings.sample)
    field = {name: setup.players[name] for name in (*settings.opponents, *settings.held_out)}
    field = {"co-op": player} if game.num_teams == 1 else field
    deals = int(np.random.SeedSequence(setup.seed, spawn_key=[1]).generate_state(1, np.uint64)[0])
    own = list(field)[setup.replicas.rank :: setup.replicas.size]
    played = {name: one_against_many(game, player, field[name], settings.games, deals) for name in own}
    played = {name: outcome for share in setup.replicas.gather(played) for name, outcome in share.items()}
    outcomes = {name: played[name] for name in field}
    wins = {name: float(outcome.win_shares.mean()) for name, outcome in outcomes.items()}
    scores = {name: float(outcome.scores.mean()) for name, outcome in outcomes.items()}
    judges = [name for name in field if name in settings.opponents] or list(field)
    rates = [wins[name] for name in judges]
    merit = (np.mean(rates) + min(rates)) / 2 + _POINT * np.mean([scores[name] for name in judges])
    row = {"merit": float(merit)} | {f"win_rate/{name}": rate for name, rate in wins.items()}
    return row | {f"score/{name}": score for name, score in scores.items()}
