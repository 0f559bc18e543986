import choix
import numpy as np
import pytest

from experiments.tournaments import intervals, ratings
from experiments.tournaments.ratings import ELO, rate_players
from experiments.tournaments.seating import balanced_tables


def simulate(strengths, teams, deals, rng, luck=0.0):
    """Plackett-Luce games, in every rotation. With chance `luck`, each game of a deal repeats the deal's first."""
    tables = balanced_tables(len(strengths), teams, deals, rng)
    noise = rng.gumbel(size=(deals, teams, teams))
    noise = np.where(rng.random((deals, 1, 1)) < luck, noise[:, :1], noise)
    scores = strengths[tables][:, None] + noise
    line_ups, scores = (
        np.stack([np.roll(array[:, turn], turn, axis=1) for turn in range(teams)], axis=1).reshape(-1, teams)
        for array in (np.broadcast_to(tables[:, None], scores.shape), scores)
    )
    return line_ups, scores, np.repeat(np.arange(deals), teams)


def duel(wins, losses, draws=0):
    scores = np.repeat([[1, 0], [0, 1], [1, 1]], [wins, losses, draws], axis=0)
    return rate_players(2, np.tile([0, 1], (len(scores), 1)), scores, np.arange(len(scores)), resamples=200)


def test_odds_of_ten_to_one_are_400_points():
    assert duel(94, 9).value == pytest.approx(1000 + np.array([1, -1]) * 200 * np.log10(94.5 / 9.5))
    assert duel(104, 9, draws=1).value == pytest.approx(1000 + np.array([1, -1]) * 200 * np.log10(105 / 10))
    assert duel(99, 9, draws=1).value == pytest.approx([1200, 800])  # with the half win that each is given


def test_a_player_who_never_wins_has_a_finite_rating_and_a_real_interval():
    found = duel(1000, 0)
    assert found.value[0] - found.value[1] == pytest.approx(400 * np.log10(1000.5 / 0.5))
    assert np.isfinite(found[:3]).all() and (found.high - found.low > 100).all()


def test_a_player_who_never_wins_does_not_blur_the_others():
    games = simulate(np.array([0, 0, 0, -50.0]), 4, 200, np.random.default_rng(0))
    found = rate_players(4, *games, resamples=200)
    assert (found.high - found.low)[:3].max() < 50 < (found.high - found.low)[3]


def test_tied_winners_are_rated_alike_and_above_the_losers():
    value = rate_players(4, np.tile(np.arange(4), (9, 1)), np.tile([5, 9, 1, 9], (9, 1)), np.arange(9)).value
    assert value[1] == pytest.approx(value[3]) and value[1] > value[0] > value[2]


def test_a_tie_of_a_large_table_leaves_all_equal():
    assert rate_players(9, np.arange(9)[None], np.zeros((1, 9)), np.zeros(1), resamples=2).value == pytest.approx(1000)


def test_the_fit_agrees_with_choix(monkeypatch):
    monkeypatch.setattr(ratings, "PRIOR", 1e-9)
    line_ups, scores, deals = simulate(np.linspace(-1, 1, 7), 4, 60, np.random.default_rng(1))
    oracle = choix.ilsr_rankings(7, np.take_along_axis(line_ups, np.argsort(-scores), 1).tolist())
    found = rate_players(7, line_ups, scores, deals, resamples=2).value
    assert found - found.mean() == pytest.approx(ELO * (oracle - oracle.mean()), abs=0.01)


def test_neither_ratings_nor_intervals_depend_on_the_order_of_games():
    rng = np.random.default_rng(2)
    line_ups, scores, deals = simulate(np.linspace(-1, 1, 5), 3, 40, rng)
    games, order = (line_ups, scores.round(), deals), rng.permutation(len(deals))
    shuffled = rate_players(5, *(column[order] for column in games), resamples=50)
    assert np.array(shuffled) == pytest.approx(np.array(rate_players(5, *games, resamples=50)))


@pytest.mark.parametrize(("field", "teams"), [(2, 4), (3, 2), (12, 4)])
def test_known_strengths_are_recovered(field, teams):
    strengths = np.linspace(-300, 300, field)
    games = simulate(strengths / ELO, teams, 3000, np.random.default_rng(3))
    found = rate_players(field, *games, resamples=2).value
    assert found - found.mean() == pytest.approx(strengths, abs=20)


@pytest.mark.parametrize(("teams", "luck"), [(4, 0.0), (4, 0.8), (2, 0.5)])
def test_intervals_of_ratings_cover_about_95_percent(teams, luck):
    rng, strengths, covered = np.random.default_rng(4), np.linspace(-150, 150, 6), []
    for _ in range(60):
        found = rate_players(6, *simulate(strengths / ELO, teams, 320 // teams, rng, luck), resamples=200)
        truth = 1000 + strengths - found.weights @ strengths
        covered.append((found.low <= truth) & (truth <= found.high))
    assert 0.91 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(("chance", "luck"), [(0.25, 0.0), (0.25, 1.0), (0.9, 0.5)])
def test_intervals_of_rates_and_means_cover_about_95_percent(chance, luck):
    rng, deals, covered = np.random.default_rng(5), np.repeat(np.arange(100), 4), []
    for _ in range(600):
        draws = rng.random((100, 4))
        draws = np.where(rng.random((100, 1)) < luck, draws[:, :1], draws).ravel()
        rate, mean = intervals.rate(1.0 * (draws < chance), deals), intervals.mean(draws, deals)
        covered.append([rate.low <= chance <= rate.high, mean.low <= 0.5 <= mean.high])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize("wins", [[0, 0, 0, 0], [1, 1, 1, 1], [1, 0, 0, 0]])
def test_a_rate_that_never_varies_keeps_an_interval(wins):
    value, low, high = intervals.rate(np.tile(wins, 50).astype(float), np.repeat(np.arange(50), 4))
    assert 0 <= low <= value == np.mean(wins) <= high <= 1 and high - low > 0.015


def test_a_clean_sweep_is_as_certain_as_its_deals_and_not_as_its_games():
    """Wilson's lower end after n successes is n / (n + t^2), and Student's t for 50 deals is 2.0096."""
    assert intervals.rate(np.ones(800), np.repeat(np.arange(50), 16)).low == pytest.approx(50 / (50 + 2.0096**2), 1e-4)


@pytest.mark.parametrize("chance", [0.95, 0.97])
def test_intervals_near_100_percent_cover_though_the_games_of_a_deal_go_alike(chance):
    rng = np.random.default_rng(6)
    deals = np.repeat(np.arange(50), 4)
    estimates = [intervals.rate(1.0 * (rng.random(50) < chance)[deals], deals) for _ in range(600)]
    assert np.mean([low <= chance <= high for _, low, high in estimates]) > 0.92


def test_anchored_ratings_are_right_when_a_newcomer_has_met_only_the_strongest():
    rng = np.random.default_rng(7)
    strengths = np.array([0, 200, 400, 300])
    found = []
    for _ in range(40):
        old = simulate(strengths[:3] / ELO, 2, 150, rng)
        line_ups, scores, deals = simulate(strengths[2:] / ELO, 2, 30, rng)
        games = map(np.concatenate, zip(old, (line_ups + 2, scores, deals + 150), strict=True))
        found.append(rate_players(4, *games, anchor=(0, 0), resamples=100)[:3])
    value, low, high = np.transpose(found, (1, 0, 2))
    assert value.mean(axis=0) == pytest.approx(strengths, abs=25)
    assert ((low <= strengths) & (strengths <= high))[:, 1:].mean() > 0.88
