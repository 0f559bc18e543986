"""Lone seats, returns and pooled seeds."""

import json

import numpy as np
import pandas as pd
import pytest

import noria_env
import wavelength_env
from benchmarks.poker.kuhn import KuhnPoker
from experiments import cli, tournament
from tabletop.core.players import RandomPlayer
from tests.experiments.entrants import Hooked, files_in, untrained_checkpoint


def test_alone_is_one_seat_in_every_rotation_among_copies_of_each_other(tmp_path, capsys):
    field = ["heuristic", "heuristic:research", "random"]
    flags = f"--players 3 --games 72 --alone --json --out {tmp_path}"
    assert cli.main(["tournament", "noria", *field, *flags.split()]) == 0
    rows, games = json.loads(capsys.readouterr().out)["players"], pd.read_csv(tmp_path / "alone_games.csv")
    players, shares = (games.filter(regex=f"^{name}_").to_numpy() for name in ("player", "win_share"))
    for row in rows:
        for other, value, low, high in zip(field, row["alone"], row["alone_low"], row["alone_high"], strict=True):
            own = (players == row["name"]) & ((players == other).sum(axis=1, keepdims=True) == 2)
            if other == row["name"]:
                assert value is None
            else:
                assert own.sum(axis=0).tolist() == [4, 4, 4] and low <= value == pytest.approx(shares[own].mean())
                assert high > low
        assert row["alone"][field.index(row["worst_table"])] == min(set(row["alone"]) - {None})
    assert rows[0]["alone"][2] == 1 and rows[2]["alone"][0] == 0


def test_alone_can_be_added_later_and_changes_no_other_figure(tmp_path):
    def play(folder, **settings):
        return tournament("wavelength", ["heuristic", "random"], games=8, out=tmp_path / folder, **settings)

    before, after = play("later"), play("later", alone=True)
    assert all(old.items() <= new.items() for old, new in zip(before.players, after.players, strict=True))
    assert "The worst table of random is heuristic" in str(after)
    play("at once", alone=True)
    assert files_in(tmp_path / "later") == files_in(tmp_path / "at once")


def test_alone_in_coop_is_one_seat_of_the_team_and_gives_its_score(tmp_path):
    game = wavelength_env.game(mode="coop", num_players=3)
    lone, _ = tournament(game, {"lone": "random", "rest": "heuristic"}, games=2, alone=True, out=tmp_path).players
    games = pd.read_csv(tmp_path / "alone_games.csv")
    own = games[(games.filter(like="player_") == "lone").sum(axis=1) == 1]
    assert len(own) == 6 and lone["alone"] == [None, pytest.approx(own.score_0.mean())] and lone["equilibrium"] is None


class Bettor(RandomPlayer):
    def act(self, view):
        return np.full(len(view), view.game.action_id("bet"))


def test_poker_is_ranked_by_mean_return_which_is_that_of_the_environment(tmp_path):
    """Always betting wins half of the pots from the script, and loses a third of a chip a hand."""
    game, field = KuhnPoker(), {"bettor": Bettor(), "script": "heuristic"}
    result = tournament(game, field, games=400, out=tmp_path, records=True)
    (bettor, script), returns = result.players, []
    for path in (tmp_path / "records").iterdir():
        record = json.loads(path.read_text())
        state = game.new(record["seed"])
        for action in record["actions"]:
            state.apply(action)
        returns.append(state.returns()[record["players"].index("script")])
    assert script["mean_return"] == pytest.approx(np.mean(returns)) == -bettor["mean_return"]
    assert 0 < script["mean_return_low"] < 1 / 3 < script["mean_return_high"] and script["win_rate"] == 0.5
    assert str(result).index("script") < str(result).index("bettor")
    by_rating = str(tournament(game, field, games=400, out=tmp_path, records=True, rank_by="rating"))
    assert by_rating.index("bettor") < by_rating.index("script")


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for config in ("lr=1", "lr=2"):
        for seed in range(3):
            path = tmp_path / f"sweep/{config}/seed-{seed}/checkpoints/best.safetensors"
            untrained_checkpoint(path, wavelength_env.game(), seed)
    (tmp_path / "sweep/config.toml").touch()


def test_a_sweep_enters_each_config_as_one_player(sweep):
    result = tournament("wavelength", ["sweep/", "random"], games=36, cross_play=0)
    assert [row["name"] for row in result.players] == ["sweep/lr=1", "sweep/lr=2", "random"]
    assert "sweep/lr=2 pools 3 seeds" in str(result) and result.players[2]["over_seeds"] is None


def test_the_seeds_of_a_pooled_player_take_equal_turns_by_deal(sweep):
    def play(player, folder):
        field = {"mine": player, "rival": "champion"}  # networks draw no random numbers
        row = tournament("wavelength", field, games=24, cross_play=0, out=folder).players[0]
        return row, pd.read_csv(f"{folder}/games.csv").drop(columns="game")

    row, pooled = play("sweep/lr=1", "pooled")
    apart = [play(f"sweep/lr=1/seed-{seed}", f"seed-{seed}")[1] for seed in range(3)]
    whose = np.array([(games == pooled).all(axis=1).groupby(pooled.deal).all() for games in apart])
    assert whose.sum(axis=0).tolist() == [1] * 12 and whose.sum(axis=1).tolist() == [4] * 3
    wins = pooled.win_share_0.where(pooled.player_0 == "mine", pooled.win_share_1).groupby(pooled.deal).mean()
    assert row["by_seed"] == pytest.approx([wins[own].mean() for own in whose])
    assert row["over_seeds_low"] <= row["over_seeds"] == pytest.approx(row["win_rate"])


def test_only_a_player_who_reads_observations_pays_for_them(monkeypatch):
    game, made, seen = noria_env.game(num_players=2), [], []
    observe, step = game.engine.observe, game.engine.kernels.step
    monkeypatch.setattr(game.engine, "observe", lambda *given: made.append(len(given[1])) or observe(*given))
    monkeypatch.setattr(game.engine.kernels, "step", lambda *given: made.append(given[9].size) or step(*given))
    tournament(game, ["random", "heuristic", "mcts:2"], games=4)
    assert made and not any(made)
    tournament(game, [Hooked(lambda view: seen.append(len(view.observation))), "heuristic"], games=2)
    assert sum(made) == sum(seen) > 0
