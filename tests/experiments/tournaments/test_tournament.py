import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import noria_env
import wavelength_env
from agents import load
from experiments import cli, report, tournament
from experiments.games import built_in_game
from tabletop.core.players import HeuristicPlayer, Player
from tabletop.display.replays import read_record
from tests.experiments.entrants import Hooked, untrained_checkpoint

_FIGURES = ("player", "score", "win_share")


def test_json_has_a_row_for_each_argument_and_nothing_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    field = ["random", "heuristic", "random", "random"]
    assert cli.main(["tournament", "noria", *field, "--games", "13", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["players"]
    assert [row["name"] for row in rows] == field and [row["games"] for row in rows] == [16] * 4
    assert [row["label"] for row in rows] == ["random", "heuristic", "random #2", "random #3"]
    assert [row["win_rate"] for row in rows] == [0, 1, 0, 0]
    assert rows[1]["head_to_head"] == [1, None, 1, 1] and rows[1]["win_rate_by_seat"] == [1] * 4
    assert all(row["win_rate_low"] < row["win_rate_high"] and row["rating"] <= rows[1]["rating"] for row in rows)
    assert not list(tmp_path.iterdir())


def test_the_standings_follow_from_the_file_of_games(tmp_path):
    result = tournament("noria", ["random", Hooked()], options={"num_players": 3}, games=90, out=tmp_path)
    games = pd.read_csv(tmp_path / "games.csv")
    players, scores, shares = (games[[f"{name}_{seat}" for seat in range(3)]].to_numpy() for name in _FIGURES)
    best = scores == scores.max(axis=1, keepdims=True)
    assert games.game.tolist() == list(range(90)) and games.seed.nunique() == 30
    assert (best.sum(axis=1) > 1).any() and shares == pytest.approx(best / best.sum(axis=1, keepdims=True))
    for row in result.players:
        own = players == row["label"]
        assert (row["games"], row["win_rate"]) == (90, pytest.approx(shares[own].sum() / 90))
        assert row["mean_score"] == pytest.approx(scores[own].mean())
    seats = pd.read_csv(tmp_path / "seats.csv")
    assert seats[seats.player == "(all players)"].win_rate.tolist() == pytest.approx(shares.mean(axis=0))
    assert f"{result.players[0]['win_rate']:.1%}" in str(result)


def test_a_truncated_game_is_a_draw_whatever_the_score():
    first, second = tournament("wavelength", ["heuristic", "random"], options={"max_turns": 2}, games=40).players
    assert first["mean_score"] > second["mean_score"]
    assert (first["win_rate"], first["head_to_head"][1], first["rating"], second["rating"]) == (0.5, 0.5, 1000, 1000)


def test_coop_gives_scores_and_wins_on_the_same_deals_and_no_ratings(tmp_path):
    result = tournament("wavelength", ["heuristic", "random"], options={"mode": "coop"}, games=59, out=tmp_path)
    games = pd.read_csv(tmp_path / "games.csv").pivot(index="seed", columns="player_0", values="score_0")
    assert games.shape == (30, 2) and "no ratings" in str(result)
    for row in result.players:
        own = games[row["name"]]
        assert (row["mean_score"], row["win_rate"]) == pytest.approx((own.mean(), (own >= 16).mean()))
        assert row["rating"] is None


def test_one_player_may_play_coop_alone():
    assert tournament("wavelength", ["random"], options={"mode": "coop"}, games=1).players[0]["games"] == 1


class Coded(Player):
    """Plays one kind of move well, and the rest badly."""

    def __init__(self, verb):
        self.heuristic, self.verb = HeuristicPlayer(wavelength_env.game()), verb

    def act(self, view):
        good, last = self.heuristic.act(view), view.game.num_actions - 1 - view.action_mask[:, ::-1].argmax(axis=1)
        return np.where([view.game.action_names[action].startswith(self.verb) for action in good], good, last)


def test_cross_play_has_the_psychic_in_its_rows():
    result = tournament("wavelength", {"psychic": Coded("clue"), "guesser": Coded("dial")}, games=2, cross_play=30)
    (alone, together), swapped = (row["cross_play"] for row in result.players)
    assert together > 1.3 and max(alone, *swapped) < 0.9


def test_a_player_with_memory_sees_all_its_decisions_under_one_id_for_each_game(tmp_path):
    seen = Counter()
    watcher = Hooked(lambda view: seen.update(view.game_id.tolist()))
    tournament("wavelength", [watcher, watcher], games=70, cross_play=0, out=tmp_path, records=True)
    lengths = [len(json.loads((tmp_path / f"records/game-{game}.json").read_text())["actions"]) for game in range(70)]
    assert [seen[game] for game in sorted(seen)] == lengths


def replayed(folder):
    for game in pd.read_csv(folder / "games.csv").to_dict("records"):
        yield game, read_record(folder / f"records/game-{game['game']}.json", built_in_game)


def test_norias_habits_are_those_of_the_recorded_games(tmp_path):
    tournament("noria", ["heuristic", "random"], options={"num_players": 2}, games=4, out=tmp_path, records=True)
    for game, record in replayed(tmp_path):
        state, moves = record.game.new(game["seed"]), Counter()
        for action in record.actions:
            moves[action, state.to_move] += 1
            state.apply(action)
        assert record.players == [game["player_0"], game["player_1"]]
        for seat, player in enumerate(state.to_dict()["players"]):
            discs = [disc for disc in player["wheel"].values() if disc]
            expected = {f"level_{path}": level for path, level in player["levels"].items()}
            expected |= {f"discs_{kind}": count for kind, count in Counter(d.rstrip("+") for d in discs).items()}
            expected |= {"discs_upgraded": sum("+" in disc for disc in discs), "score": player["score"]}
            for chamber in state.to_dict()["chambers"]:
                expected[f"seated_{chamber}"] = moves[f"seat {chamber}", seat]
                expected[f"dismissed_{chamber}"] = moves[f"dismiss {chamber}", seat]
            assert {name: game[f"{name}_{seat}"] for name in expected} == expected


def test_wavelengths_habits_are_those_of_the_recorded_games(tmp_path):
    options = {"num_players": 5}
    tournament("wavelength", ["heuristic", "random"], options=options, games=4, out=tmp_path, records=True)
    for game, record in replayed(tmp_path):
        state, turns = record.game.new(game["seed"]), {}
        for action in record.actions:
            now = state.to_dict()  # the last move of a turn is a vote, so the dial is final by then
            turns[now["turn"]] = now["psychic"] % 2, round(10 * abs(now["dial"] - (now["target"] or 0)))
            state.apply(action)
        for team in (0, 1):
            misses = [miss for whose, miss in turns.values() if whose == team]
            points = sum(4 if miss <= 25 else 3 if miss <= 75 else 2 if miss <= 125 else 0 for miss in misses)
            found = [game[f"{name}_{team}"] for name in ("turns", "distance_tenths", "wedge_points")]
            assert found == [len(misses), sum(misses), points]


def test_a_run_enters_all_its_snapshots_oldest_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = wavelength_env.game()
    for name in ("seed-0/checkpoints/step-900", "seed-0/checkpoints/step-1000", "seed-1/checkpoints/step-7"):
        untrained_checkpoint(tmp_path / "run" / f"{name}.safetensors", game)
    names = [row["name"] for row in tournament(game, ["run/", "random"], snapshots=True, games=4).players]
    assert names == ["run/seed-0@900", "run/seed-0@1000", "run/seed-1@7", "random"]


def test_a_field_of_fifty_all_play():
    rows = tournament(noria_env.game(num_players=2), ["random"] * 50, games=50).players
    assert [row["games"] for row in rows] == [2] * 50 and np.isfinite([row["rating"] for row in rows]).all()


def test_names_stay_text_in_the_terminal_and_in_sheets(tmp_path):
    result = tournament("wavelength", {"=1+1": "random", "[red]\x1b[2J,\n": "random"}, games=2, out=tmp_path)
    assert "[red]\\x1b[2J,\\n" in str(result) and "\x1b" not in str(result)
    for path in tmp_path.glob("*.csv"):
        assert "'=1+1" in path.read_text() and "=1+1" not in path.read_text().replace("'=1+1", "")


def test_one_deal_gives_figures_and_no_interval():
    for row in tournament("wavelength", ["heuristic", "random"], games=2, alone=True).players:
        bounds = [value for name, value in row.items() if name.endswith(("_low", "_high"))]
        assert row["rating"] and all(value in (None, [None, None]) for value in bounds)


def test_copies_of_a_deterministic_player_play_distinct_games(tmp_path):
    field = ["champion", "champion:2"]  # the same weights under two names
    result = tournament("noria", field, options={"num_players": 3}, games=15, out=tmp_path, records=True)
    games = {tuple(json.loads(path.read_text())["actions"]) for path in (tmp_path / "records").iterdir()}
    assert len(games) == result.distinct_games == 15


def test_repeats_between_players_that_are_copies_in_disguise_are_counted():
    class Disguised:
        def act(self, view):
            return load("champion", view.game).act(view)

    result = tournament("wavelength", ["champion", Disguised()], games=4, cross_play=0)
    assert result.distinct_games == 2 and "2 of them distinct" in str(result)


def test_an_anchor_shifts_every_rating_and_the_report_keeps_it(tmp_path, quick):
    field = {"script": "heuristic", "lr=1": "random"}
    free = tournament("wavelength", field, games=20, cross_play=0, out=tmp_path).players
    script, anchor = tournament("wavelength", field, games=20, cross_play=0, out=tmp_path, anchor="lr=1=-50").players
    assert anchor["rating_low"] == anchor["rating"] == anchor["rating_high"] == -50
    assert script["rating"] + 50 == pytest.approx(free[0]["rating"] - free[1]["rating"], abs=0.02)
    assert script["rating_high"] - script["rating_low"] > 1.9 * (free[0]["rating_high"] - free[0]["rating_low"])
    assert pd.read_csv(report(tmp_path).with_name("1-ratings.csv")).rating[1] == -50


def test_the_standings_are_a_data_frame_and_a_table_in_a_notebook():
    result = tournament("wavelength", {"<b>": "random", "script": "heuristic"}, games=8)
    frame = result.to_pandas()
    assert frame.label.tolist() == ["<b>", "script"]
    assert frame.rating.tolist() == [row["rating"] for row in result.players]
    assert "<td>&lt;b&gt;</td>" in result._repr_html_() and "<b>" not in result._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("noria random", "needs 2 to 100 players, not 1"),
        ("noria random heuristc", "did you mean 'heuristic'"),
        ("noria random random --games 0", "games must be a whole number"),
        ("noria random random random random random --games 4", "5 players need at least 8 games"),
        ("noria random random --seed -1", "seed must be"),
        ("noria random random --workers 0", "workers must be"),
        ("noria random random --cross-play 5", "noria has no cross-play"),
        ("noria random random --snapshots", "needs a run folder"),
        ("noria random random random --until-decided", "of two players, not 3"),
        ("noria random random --anchor random", "as in heuristic=1000"),
        ("noria random random --anchor random=nan", "as in heuristic=1000"),
        ("noria random random --anchor randon=0", "did you mean 'random'"),
        ("wavelength random --set mode=coop --anchor random=0", "co-op has none"),
        ("noria random random --retire random", "needs --out, with a stored tournament"),
        ("noria random no_such_module:make", "could not be imported"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(arguments, cause, tmp_path, capsys):
    assert cli.main(["tournament", *arguments.split(), "--out", str(tmp_path / "out")]) == 2
    out, err = capsys.readouterr()
    assert cause in err and err.count("\n") == 1 and not out and not (tmp_path / "out").exists()
