"""Plans for tests that play no game."""

import numpy as np

from experiments.tournaments.growth import Pace, grown
from experiments.tournaments.plan import Entry, Kind, Plan


def planned(names, teams, games, seed=0, stored=None):
    """Players of one name are copies. All the games of `stored` count as played."""
    players = tuple(Entry(name, name, number, {"name": name}) for number, name in enumerate(names))
    table = {"num_players": teams, "num_teams": teams}
    plan = Plan(env_id="", options={}, fingerprint="", players=players, seed=seed, games=games, **table)
    begun = {kind: np.arange(0) for kind in Kind} | {Kind.RATED: np.arange(stored.games if stored else 0)}
    return grown(plan, stored, begun, Pace.STEADY)
