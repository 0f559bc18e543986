"""Playing a list of games to their ends, in one batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tabletop.batch import Batch
from tabletop.game import Game
from tabletop.players import Player


class Outcomes(NamedTuple):
    """By game and seat."""

    scores: np.ndarray
    win_shares: np.ndarray


def play_games(
    game: Game, players: Sequence[Player], seating: np.ndarray, deals: np.ndarray, rng: np.random.Generator
) -> Outcomes:
    """Game i is `game.new(deals[i])`, and `seating[i, seat]` is the index of the player in that seat."""
    batch = Batch(game, len(deals), seed=0)
    step = batch.reset(seeds=deals)
    outcomes = Outcomes(np.zeros(seating.shape), np.zeros(seating.shape))
    running = np.arange(len(deals))
    while len(running):
        movers = seating[running, step.to_move[running]]
        actions = np.empty(len(running), np.int64)
        for player in np.unique(movers):
            actions[movers == player] = players[player].act(batch.view(running[movers == player], rng))
        step = batch.step(actions, running)
        ended = step.terminated | step.truncated
        outcomes.scores[ended], outcomes.win_shares[ended] = step.final_scores[ended], step.win_shares[ended]
        running = running[~ended[running]]
    return outcomes


def one_against_many(game: Game, player: Player, rival: Player, games: int, seed: int) -> Outcomes:
    """`player` takes each team in turn on each deal, and `rival` the rest. The outcomes are `player`'s, by game."""
    rng, teams = np.random.default_rng(seed), game.num_teams
    deals = np.repeat(rng.integers(1 << 63, size=-(-games // teams)), teams)
    own = np.arange(len(deals)) % teams
    seating = (np.arange(game.num_players) % teams != own[:, None]).astype(np.int64)
    outcomes = play_games(game, (player, rival), seating, deals, rng)
    return Outcomes(*(values[np.arange(len(deals)), own] for values in outcomes))
