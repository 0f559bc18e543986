from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from experiments.tournaments.plan import Entry, Plan
from experiments.tournaments.schedule import balanced_tables, chunks


def schedule(field, teams, games, seed=0):
    players = tuple(Entry(str(number), str(number)) for number in range(field))
    table = {"num_players": teams, "num_teams": teams}
    return chunks(Plan(env_id="", options={}, fingerprint="", players=players, seed=seed, games=games, **table))


@pytest.mark.parametrize(("field", "teams"), [(2, 2), (2, 3), (2, 4), (3, 4), (4, 4), (5, 4), (7, 2), (50, 4), (3, 1)])
def test_every_player_has_every_seat_equally_often(field, teams):
    line_ups = np.concatenate([chunk.line_ups for chunk in schedule(field, teams, 1212)])
    by_seat = np.array([np.bincount(seat, minlength=field) for seat in line_ups.T])
    assert len(line_ups) == 1212 and (by_seat == by_seat[0]).all() and np.ptp(by_seat) <= 1
    assert {len(set(table)) for table in line_ups.tolist()} == {min(field, teams)}


def test_each_deal_is_played_in_every_rotation_within_one_chunk():
    for chunk in schedule(6, 4, 400):
        for seed in np.unique(chunk.seeds):
            games = chunk.line_ups[chunk.seeds == seed]
            assert games.tolist() == [np.roll(games[0], turn).tolist() for turn in range(4)]


@pytest.mark.parametrize(("field", "teams", "deals"), [(6, 2, 150), (9, 4, 180), (50, 4, 2500)])
def test_every_pair_meets_about_equally_often(field, teams, deals):
    tables = balanced_tables(field, teams, deals, np.random.default_rng(0))
    meetings = Counter(pair for table in tables.tolist() for pair in combinations(sorted(table), 2))
    fair = deals * teams * (teams - 1) / field / (field - 1)
    assert len(meetings) == field * (field - 1) / 2 and all(abs(count - fair) <= 3 for count in meetings.values())


def test_neighbouring_seeds_share_no_deal():
    one, other = ({int(seed) for chunk in schedule(2, 2, 1000, seed) for seed in chunk.seeds} for seed in (0, 1))
    assert len(one) == len(other) == 500 and not one & other


def test_the_id_that_players_see_does_not_give_away_the_deal():
    assert all(abs(chunk.first_id - chunk.seeds).min() > 10**9 for chunk in schedule(2, 2, 1000))
