from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from experiments.tournaments.plan import Kind
from experiments.tournaments.schedule import chunks
from experiments.tournaments.seating import balanced_tables
from tests.experiments.tournaments.plans import planned


def schedule(field, teams, games, seed=0):
    return chunks(planned(map(str, range(field)), teams, games, seed), Kind.RATED)


def joined(plan, name):
    return np.concatenate([getattr(chunk, name) for chunk in chunks(plan, Kind.RATED)])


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
    assert all(abs(chunk.ids - chunk.seeds).min() > 10**9 for chunk in schedule(2, 2, 1000))


def test_a_large_field_has_many_chunks():
    assert max(len(chunk.numbers) for chunk in schedule(20, 4, 1000)) == 120


@pytest.mark.parametrize(("names", "teams"), [("aaa", 3), ("aa", 4), ("ab", 4), ("aabb", 4), ("aaab", 2), ("aab", 1)])
def test_no_deal_is_played_twice_by_the_same_players_in_the_same_seats(names, teams):
    plan = planned(names, teams, 120)
    seated = np.array(list(names))[joined(plan, "line_ups")]
    assert len({(seed, *players) for seed, players in zip(joined(plan, "seeds"), seated, strict=True)}) == 120


def test_one_player_among_copies_of_another_still_plays_each_deal_from_every_seat():
    assert len(set(joined(planned("abbb", 4, 120), "seeds"))) == 30


@pytest.mark.parametrize(("teams", "old", "new"), [(2, 3, 1), (2, 3, 2), (4, 6, 1), (4, 5, 4)])
def test_newcomers_come_first_and_meet_the_old_players_until_all_are_level(teams, old, new):
    before = planned(map(str, range(old)), teams, 240)
    after = planned(map(str, range(old + new)), teams, 1200, stored=before)
    line_ups = joined(after, "line_ups")
    assert (line_ups[:240] == joined(before, "line_ups")).all()
    assert len(set(joined(after, "seeds"))) == 1200 / teams
    first = line_ups[240:320]
    assert (first >= old).any(axis=1).all()
    assert set(range(old)) <= set(first.ravel())
    assert np.ptp(np.bincount(line_ups.ravel())) <= teams
