"""Choosing tables so that all players play equally often, and meet equally often."""

import numpy as np

_PERIOD = 5000  # deals, after which the choice of who meets whom repeats


def balanced_tables(
    field: int, teams: int, deals: int, rng: np.random.Generator, earlier: np.ndarray | None = None
) -> np.ndarray:
    """By deal and place, a player. `earlier` says how many seats each player had at each earlier table.

    While some players are behind, one of them heads each table, and is joined by the one whom it has met least.
    So newcomers come first, and do not play only each other.
    """
    played = np.zeros(field)
    met = np.zeros((field, field))
    if earlier is not None and field > teams:  # in a smaller field, everyone is at every table
        played += earlier.sum(axis=0)
        met += earlier.T @ earlier
    first: list[np.ndarray] = []
    while len(first) < deals and np.ptp(played) > 1:
        first.append(_table(teams, played, met, rng, is_catching_up=True))
    left = deals - len(first)
    period = min(left, _PERIOD // field * field)
    rest = [_table(teams, played, met, rng, is_catching_up=False) for _ in range(period)]
    tables = np.concatenate([np.reshape(first, (-1, teams)), np.resize(rest, (left, teams))])
    return rng.permuted(tables.astype(np.int64), axis=1)  # nobody always sits after the same rival


def rotations(tables: np.ndarray) -> np.ndarray:
    """By table, rotation and place. Whoever was first has place K in rotation K."""
    return np.stack([np.roll(tables, turn, axis=1) for turn in range(tables.shape[1])], axis=1)


def _table(
    teams: int, played: np.ndarray, met: np.ndarray, rng: np.random.Generator, *, is_catching_up: bool
) -> np.ndarray:
    """Each place goes to a player who has had fewest, and of those to one who has met this table least."""
    table = np.empty(teams, np.int64)
    here = np.zeros(len(played))
    luck = rng.random(len(played))
    for place in range(teams):
        meetings = met @ here
        keys = (played, meetings) if is_catching_up and place == 1 else (meetings, played)  # the last counts most
        chosen = np.lexsort((luck, *keys, here))[0]
        table[place] = chosen
        here[chosen] += 1
        played[chosen] += 1
    met += np.outer(here, here)
    return table
