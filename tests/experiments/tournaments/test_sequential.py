import json

import numpy as np
import pytest

from benchmarks.poker.kuhn import KuhnPoker
from experiments import cli, tournament
from experiments.tournaments import sequential
from tests.experiments.entrants import AtGame, Hooked, files_in
from tests.experiments.tournaments.test_measures import Bettor

SHORT = {"games": 400, "until_decided": True}


def duel(chance, deals, rng, luck=0.0):
    """The leads in deals of two games. With chance `luck`, the second game goes as the first did."""
    draws = rng.random((deals, 2))
    draws = np.where(rng.random((deals, 1)) < luck, draws[:, :1], draws)
    return 2 * (draws < chance).mean(axis=1) - 1


@pytest.mark.parametrize("luck", [0, 1])
def test_equal_players_get_a_winner_at_most_5_percent_of_the_time_in_1000_looks(luck):
    rng = np.random.default_rng(luck)
    assert 0.01 < np.mean([sequential.decide(duel(0.5, 1000, rng, luck)) is not None for _ in range(1500)]) <= 0.05


def test_rare_large_losses_that_cancel_many_small_gains_make_no_winner():
    rng = np.random.default_rng(0)
    margins = np.where(rng.random((500, 500)) < 0.1, -9, 1)
    assert np.mean([sequential.decide(sequential._scaled(row)) is not None for row in margins]) <= 0.05


@pytest.mark.parametrize(("chance", "winner"), [(0.9, 0), (0.1, 1)])
def test_a_90_percent_favourite_is_found_within_100_games(chance, winner):
    rng = np.random.default_rng(0)
    assert {sequential.decide(duel(chance, 50, rng)).winner for _ in range(200)} == {winner}


def test_it_stops_early_and_the_same_command_then_plays_nothing(tmp_path, capsys):
    def play(*flags):
        assert cli.main(["tournament", "wavelength", *flags, "--json", "--out", str(tmp_path)]) == 0
        return json.loads(capsys.readouterr().out)

    first = play("random", "heuristic", "--until-decided")
    assert first["winner"] == "heuristic" and first["played"] <= 64
    again = play("heuristic", "random", "--until-decided")
    assert (again["winner"], again["played"], again["reused"]) == ("heuristic", 0, first["played"])
    longer = play("random", "heuristic", "--games", "100")
    assert "winner" not in longer and longer["played"] == 100 - first["played"]


def test_the_limit_ends_it_with_no_winner():
    result = tournament("wavelength", ["random", "random"], games=20, until_decided=True)
    assert (json.loads(result.to_json())["winner"], result.played) == (None, 20)
    assert "Not decided" in str(result)


def test_it_ends_on_the_same_games_after_a_stop_and_with_two_workers(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    def play(folder, games=np.inf, **settings):
        field = {"mine": Hooked(AtGame(games, interrupt)), "script": "heuristic"}
        field["mine"].identity = {"source": "the same"}
        return tournament("wavelength", field, out=tmp_path / folder, **SHORT, **settings)

    assert play("whole").winner == "script"
    with pytest.raises(KeyboardInterrupt):
        play("cut", 6)
    assert play("cut", workers=2).winner == "script"
    assert files_in(tmp_path / "cut") == files_in(tmp_path / "whole")


def test_poker_is_decided_by_chips_and_coop_by_score():
    assert tournament(KuhnPoker(), [Bettor(), "heuristic"], games=4000, until_decided=True).winner == "heuristic"
    assert tournament("wavelength", ["random", "heuristic"], options={"mode": "coop"}, **SHORT).winner == "heuristic"
