"""A stored tournament is known by its content."""

import json
import shutil
import time

import pytest

import wavelength_env
from agents.players import shipped
from experiments import report, tournament
from tabletop import InputError
from tabletop.core import watchdog
from tabletop.errors import InputWarning
from tests.experiments.entrants import Hooked, files_in, untrained_checkpoint
from tests.manual import ROOT

SAMPLES = ROOT / "tests/samples"


def without_last_games(folder):
    for path in folder.glob("*games.csv"):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))


def games_in(folder):
    return {name: content for name, content in files_in(folder).items() if name.endswith("games.csv")}


def test_a_folder_of_the_first_release_resumes_and_gains_the_new_figures(tmp_path):
    folder = shutil.copytree(SAMPLES / "tournament-v1", tmp_path / "old")
    without_last_games(folder)
    script, _ = tournament("wavelength", ["heuristic", "random"], games=8, out=folder).players
    assert script["equilibrium"] == 1 and script["head_to_head_low"][1] < script["head_to_head"][1]
    assert games_in(folder) == games_in(SAMPLES / "tournament-v1")
    assert json.loads((folder / "tournament.json").read_text())["format_version"] == 2


def test_a_folder_of_version_1_grows(tmp_path):
    folder = shutil.copytree(SAMPLES / "tournament-v1", tmp_path / "old")
    result = tournament("wavelength", ["mcts:2", "random", "heuristic"], games=16, out=folder)
    assert [row["games"] for row in result.players] == [8, 12, 12]
    for name, content in games_in(SAMPLES / "tournament-v1").items():
        assert (folder / name).read_bytes().startswith(content)


def test_a_folder_of_version_1_has_no_hash_of_a_source_and_gains_one(tmp_path):
    def play(player):
        return tournament("wavelength", {"heuristic": "heuristic", "random": player}, games=8, out=folder)

    folder = shutil.copytree(SAMPLES / "tournament-v1", tmp_path / "old")
    assert play(Hooked()).reused == 8
    with pytest.raises(InputError, match="'random' has changed its way of playing and source"):
        play("random")


def test_the_sample_of_version_2_carries_on_with_its_games_under_way(tmp_path):
    folder = shutil.copytree(SAMPLES / "tournament-v2", tmp_path / "old")
    result = tournament("wavelength", ["mcts:2", "heuristic"], games=12, cross_play=0, out=folder)
    assert [(row["label"], row["retired"]) for row in result.players][2] == ("random", True)
    assert (result.played, result.reused) == (4, 8)
    assert (folder / "games.csv").read_bytes().startswith((SAMPLES / "tournament-v2/games.csv").read_bytes())


@pytest.mark.filterwarnings("ignore::tabletop.errors.InputWarning")
@pytest.mark.parametrize("name", ["champion", "champion:1"])
def test_the_first_releases_champion_carries_on(name, tmp_path):
    folder = shutil.copytree(SAMPLES / "tournament-v1-champion", tmp_path / "old")
    without_last_games(folder)
    tournament("noria", [name, "heuristic"], options={"num_players": 2}, games=4, out=folder)
    assert games_in(folder) == games_in(SAMPLES / "tournament-v1-champion")


def test_games_of_the_earlier_master_are_reported_and_never_mixed_with_the_new_ones(tmp_path, quick):
    folder = shutil.copytree(SAMPLES / "tournament-v1-master", tmp_path / "old")
    before = files_in(folder)
    assert "master" in report(folder, out=tmp_path / "report").read_text()
    with pytest.raises(InputError, match=r"master.*weights"):
        tournament("noria", ["master", "heuristic"], options={"num_players": 2}, games=4, out=folder)
    assert files_in(folder) == before


def test_a_champion_that_is_replaced_carries_on_with_the_weights_that_it_began_with(tmp_path, monkeypatch):
    game = wavelength_env.game()
    field = ["mcts:2:champion", "champion"]
    with monkeypatch.context() as patch:
        patch.setattr(shipped, "editions", lambda game: [1])
        tournament(game, field, games=2, cross_play=0, out=tmp_path / "out")
    whole = files_in(tmp_path / "out")
    without_last_games(tmp_path / "out")
    with pytest.warns(InputWarning, match="now called (mcts:2:)?champion:1"):
        tournament(game, field, games=2, cross_play=0, out=tmp_path / "out")
    assert files_in(tmp_path / "out") == whole


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A stopped tournament, in a project that has since been moved."""
    untrained = tmp_path / "old/runs/mine/checkpoints/best.safetensors"
    untrained.parent.mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "old")
    shutil.copy(SAMPLES / "deck-v1.csv", "deck.csv")
    untrained_checkpoint(untrained, wavelength_env.game(deck="deck.csv"))
    tournament("wavelength", ["runs/mine", "random"], options={"deck": "deck.csv"}, games=4, out="out")
    monkeypatch.chdir(tmp_path)
    return (tmp_path / "old").rename(tmp_path / "new")


@pytest.mark.parametrize("name", ["new/runs/mine/", "./new/runs/mine/checkpoints/best.safetensors"])
def test_the_same_files_may_be_named_in_any_way(name, project):
    whole = games_in(project / "out")
    without_last_games(project / "out")
    result = tournament("wavelength", [name, "random"], options={"deck": project / "deck.csv"}, games=4, out="new/out")
    assert games_in(project / "out") == whole and result.players[0]["name"] == name


@pytest.mark.parametrize("name", ["sample:runs/mine", "mcts:2:runs/mine", "heuristic"])
def test_the_same_weights_played_another_way_are_another_player(name, project, monkeypatch):
    monkeypatch.chdir(project)
    with pytest.raises(InputError, match="games of 'runs/mine', which the command leaves out"):
        tournament("wavelength", [name, "random"], options={"deck": "deck.csv"}, games=4, out="out")


def test_the_same_weights_in_a_longer_search_are_another_player(tmp_path):
    def play(name):
        tournament("wavelength", {"search": name, "random": "random"}, games=2, cross_play=0, out=tmp_path)

    play("mcts:2:champion")
    with pytest.raises(InputError, match="'search' has changed its way of playing"):
        play("mcts:3:champion")


def test_another_deck_under_the_same_name_is_refused(tmp_path):
    deck = shutil.copy(SAMPLES / "deck-v1.csv", tmp_path / "deck.csv")
    tournament("wavelength", ["random"] * 2, options={"deck": deck}, games=2, out=tmp_path / "out")
    deck.write_text("left,right,clue,position\nDamp,Dry,Biscuit,90\n")
    with pytest.raises(InputError, match="whose fingerprint is"):
        tournament("wavelength", ["random"] * 2, options={"deck": deck}, games=2, out=tmp_path / "out")


def test_an_option_that_the_folder_does_not_know_counts_as_its_default(tmp_path):
    tournament("wavelength", ["random"] * 2, games=2, out=tmp_path)
    stored = json.loads((tmp_path / "tournament.json").read_text())
    del stored["options"]["hand_size"]
    (tmp_path / "tournament.json").write_text(json.dumps(stored))
    tournament("wavelength", ["random"] * 2, games=2, out=tmp_path)
    with pytest.raises(InputError, match="whose option hand_size is 16, not 3"):
        tournament("wavelength", ["random"] * 2, options={"hand_size": 3}, games=2, out=tmp_path)


def test_partial_records_are_cleared_and_lost_ones_are_made_again(tmp_path):
    def play():
        tournament("wavelength", ["random"] * 2, games=4, records=True, out=tmp_path)
        return {path.name: path.read_bytes() for path in (tmp_path / "records").iterdir()}

    whole = play()
    (tmp_path / "records/.game-3.json.0a1b2c3d.partial").write_text("{")
    (tmp_path / "records/game-1.json").write_text("")
    (tmp_path / "records/game-2.json").unlink()
    assert play() == whole and len(whole) == 4


@pytest.mark.parametrize("workers", [1, 2])
def test_a_player_that_hangs_is_named(workers, monkeypatch, capfd):
    waits = [1.2]
    slow = Hooked(lambda view: waits and time.sleep(waits.pop()))
    monkeypatch.setattr(watchdog, "PATIENCE", 0.5)
    tournament("wavelength", {"quick": "random", "slow": slow}, games=2, cross_play=0, workers=workers)
    assert "still waiting for the player 'slow'" in capfd.readouterr().err
