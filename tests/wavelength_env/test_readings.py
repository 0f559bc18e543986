"""Chance: the target, the hand and the readings, and the heuristic that goes by them."""

import numpy as np
import pytest
from scipy import stats

import wavelength_env
from tabletop.core.players import HeuristicPlayer
from tests.playing import edited, play
from tests.wavelength_env.positions import after_clue, field


def records_after_clue(count, **options):
    """The records of many games, in tenths, once the nearest clue is given. Each has eleven guessers."""
    batch = wavelength_env.batch(count, seed=0, mode="coop", num_players=12, **options)
    for move in ("side 0", "clue 0"):
        batch.step(np.full(count, batch.game.action_id(move)))
    return batch, batch.states.view(batch.game.rules.STATE)[:, 0]


@pytest.fixture(scope="module")
def deals():
    return records_after_clue(20_000)


def test_the_target_is_uniform_in_tenths_wherever_the_centre_wedge_is_visible(deals):
    targets = deals[1]["target"]
    assert np.array_equal(np.unique(targets), np.arange(25, 976))
    assert stats.chisquare(np.bincount(targets - 25)).pvalue > 0.001


def test_every_clue_of_a_spectrum_is_as_likely_to_be_in_hand(deals):
    batch, records = deals
    places = records["hand"]["clue"][:, :16] - batch.game.board.spectra["first_clue"][records["spectrum"], None]
    assert np.bincount(places.ravel()) / len(places) == pytest.approx([16 / 24] * 24, abs=0.015)


@pytest.mark.parametrize(("seats", "noise"), [(slice(1, 12), 1), (slice(0, 1), 0.5)], ids=["guessers", "psychic"])
def test_a_reading_is_the_position_plus_the_spread_times_students_t_clipped_to_the_dial(tmp_path, seats, noise):
    (tmp_path / "one.csv").write_text("left,right,clue,position,spread\nUp,Down,Kite,30,20\n")
    readings = records_after_clue(10_000, deck=tmp_path / "one.csv")[1]["seats"]["reading"][:, seats] / 10
    assert (readings.min(), readings.max()) == (0, 100)
    for place in (0, 10, 20, 27, 30, 35, 50, 70, 99.9):
        expected = stats.t.cdf((place + 0.05 - 30) / (20 * noise) * 3**0.5, 3)
        assert (readings <= place).mean() == pytest.approx(expected, abs=4 * (0.25 / readings.size) ** 0.5)


@pytest.mark.parametrize(("people", "distance", "points"), [(1, 14.3, 1.72), (3, 10.3, 2.02), (40, 7.2, 2.47)])
def test_readings_are_as_good_as_peoples(deals, people, distance, points):
    batch, records = deals
    game, states, readings = batch.game, batch.states.copy(), []
    for seeds in np.arange(4 * len(states), dtype=np.uint64).reshape(4, -1):
        game.engine.kernels.resample(
            states, game.engine.board_bytes, np.zeros(len(states), np.int64), seeds
        )  # new guessers
        readings.append(states.view(game.rules.STATE)[:, 0]["seats"]["reading"][:, 1:].copy())
    dials = np.round(np.hstack(readings)[:, :people].mean(axis=1) / 10)
    off = np.abs(10 * dials - records["target"]) / 10
    assert off.mean() == pytest.approx(distance, abs=0.7)
    assert np.select([off <= 2.5, off <= 7.5, off <= 12.5], [4, 3, 2]).mean() == pytest.approx(points, abs=0.15)


def points_a_turn(**options):
    """Games of one turn each: whole games would mix in the rivals' calls, and end sooner after good turns."""
    batch = wavelength_env.batch(12_000, seed=0, max_turns=1, heckling=False, **options)
    player, step, rng = HeuristicPlayer(batch.game), batch.reset(), np.random.default_rng(0)
    while not step.truncated.all():
        step = batch.step(player.act(batch.view(seed=rng)))
    return step.final_scores[:, 0].mean()


@pytest.mark.parametrize(("num_players", "points"), [(4, 1.67), (8, 2.07)])
def test_the_heuristics_points_a_turn(num_players, points, tmp_path):
    """The shipped spreads are widest in the middle of the dial, which costs a lone guesser about 0.07 points."""
    rng = np.random.default_rng(0)
    clues = enumerate(rng.uniform((0, 11), (100, 33), (200 * 24, 2)))
    rows = [
        f"Up,Down {number // 24},{chr(97 + number % 24)}ite,{place:.1f},{spread:.1f}"
        for number, (place, spread) in clues
    ]
    (tmp_path / "even.csv").write_text("\n".join(["left,right,clue,position,spread", *rows]))
    assert points_a_turn(num_players=num_players, deck=tmp_path / "even.csv") == pytest.approx(points, abs=0.05)
    assert points_a_turn(num_players=num_players) == pytest.approx(points, abs=0.12)


def heuristic_moves(state, count, style=""):
    player, moves = HeuristicPlayer(state.game, style), []
    for seed in range(count):
        moves.append(state.game.action_name(player.act(state.view(seed))[0]))
        play(state, moves[-1])
    return moves


def test_the_heuristic_gives_the_nearest_clue():
    state = wavelength_env.game().new(0)
    assert heuristic_moves(state, 2)[1] == "clue 0"


def test_the_heuristic_dials_the_running_mean_heckles_stay_and_votes_by_its_own_reading():
    state = edited(after_clue(num_players=8), readings=[0, 49.9, 20, 50.1, 40, 0, 90, 100])
    stay = "heckle stay"
    assert heuristic_moves(state, 7) == [stay, "dial 20", stay, "dial 30", stay, "dial 50", stay]
    assert heuristic_moves(state, 5) == ["dial 50", "left", "right", "left", "right"]
    assert field(state, "turn") == 2


def test_the_heuristic_adds_its_reading_only_once():
    state = edited(after_clue(mode="coop", num_players=3, talk_rounds=2), readings=[0, 20, 60])
    assert heuristic_moves(state, 5) == ["dial 20", *["dial 40"] * 4]


@pytest.mark.parametrize(
    ("style", "readings", "dials"),
    [
        ("stubborn", [20, 60, 100], [20, 50, 80, 80]),  # (20 + 3 x 60) / 4, and (2 x 50 + 3 x 100) / 5
        ("meek", [0, 6, 2], [0, 2, 2, 13]),  # (0 + 6 / 2) / 1.5, and then its margin
        ("careful", [10, 30, 50], [10, 20, 30, 30]),  # a reading 30 away has the usual weight
        ("careful", [0, 20, 100], [0, 10, 19, 19]),  # one 90 away has 1.7 / 7.3
    ],
)
def test_a_style_weighs_its_own_reading_in_its_own_way(style, readings, dials):
    state = edited(after_clue(mode="coop"), readings=[0, *readings])
    assert heuristic_moves(state, 4, style) == [f"dial {dial}" for dial in dials]


def test_a_sloppy_dial_is_off_by_up_to_six():
    state = edited(after_clue(mode="coop"), readings=[0, 40, 0, 0])
    player = HeuristicPlayer(state.game, "sloppy")
    dials = {state.game.action_name(player.act(state.view(seed))[0]) for seed in range(150)}
    assert dials == {f"dial {dial}" for dial in range(34, 47)}


def test_a_careful_psychic_trades_nearness_against_spread():
    game, chosen = wavelength_env.game(), set()
    for seed in range(20):
        state = play(game.new(seed), "side 0")
        record = game.engine.records(state.data[None])[0]
        hand = record["hand"][: record["hand_count"]]
        errors = (hand["reading"] - record["target"]) ** 2 + 0.15 * game.board.clues["spread"][hand["clue"]] ** 2
        assert heuristic_moves(state, 1, "careful") == [f"clue {errors.argmin()}"]
        chosen.add(errors.argmin())
    assert len(chosen) > 1


def test_with_no_talk_the_heuristic_dials_its_own_reading():
    assert heuristic_moves(edited(after_clue(talk_rounds=0), readings=[0, 0, 71.6, 0]), 1) == ["dial 72"]
