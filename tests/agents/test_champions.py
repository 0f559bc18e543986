"""Fixed seeds, on which no champion was trained or picked.

Each threshold is the published figure, less about two standard errors of a sample of this size.
"""

import hashlib
import shutil
from pathlib import Path

import pytest

import agents
import noria_env
import wavelength_env
from agents.players import shipped
from agents.players.shipped import CHAMPIONS
from experiments.training.algorithms import CONFIGS
from tabletop import InputError
from tabletop.core.matches import one_against_many
from tabletop.errors import InputWarning
from tests.agents import partners

SEED = 20_261_225


def wins(game, player, rival, games):
    return one_against_many(game, agents.load(player, game), agents.load(rival, game), games, SEED).win_shares.mean()


@pytest.mark.parametrize(("players", "least"), [(2, 0.96), (3, 0.89), (4, 0.79)])
def test_norias_champion_beats_the_first(players, least):
    assert wins(noria_env.game(num_players=players), "champion", "champion:1", 204) >= least


@pytest.mark.parametrize(("players", "least"), [(2, 0.83), (3, 0.56), (4, 0.44)])
def test_norias_champion_beats_the_edition_before(players, least):
    assert wins(noria_env.game(num_players=players), "champion", "champion:2", 204) >= least


@pytest.mark.parametrize(("players", "least"), [(2, 0.98), (3, 0.98), (4, 0.92)])
def test_norias_champion_beats_the_heuristic(players, least):
    assert wins(noria_env.game(num_players=players), "champion", "heuristic", 96) >= least


@pytest.mark.parametrize("style", ["refinement", "settlement", "exploration", "research", "balanced"])
def test_norias_champion_beats_every_other_style(style):
    assert wins(noria_env.game(), "champion", f"heuristic:{style}", 60) >= 0.88


def test_wavelengths_champion_beats_the_heuristic_team():
    assert wins(wavelength_env.game(), "champion", "heuristic", 4000) >= 0.66


@pytest.mark.parametrize(("mode", "size"), [("teams", 4), ("teams", 9), ("coop", 2), ("coop", 5)])
def test_wavelengths_champion_has_no_code_and_partners_the_script_as_well_as_a_script(mode, size):
    game = wavelength_env.game(mode=mode, num_players=size)
    parts = "none", "psychic", "guessers", "all"
    (script, _), (psychic, _), (guessers, _), (alone, wild) = (
        partners.play(game, "champion", part, 1000, SEED) for part in parts
    )
    assert min(psychic, guessers) >= script - 0.01
    assert alone > script + 0.12
    assert wild < 0.002


def test_the_coop_champion_wins_more_often_than_the_heuristic():
    game = wavelength_env.game(mode="coop")
    assert wins(game, "champion", "random", 4000) > wins(game, "heuristic", "random", 4000) + 0.03


def test_the_first_champions_code_shows_as_wild_dials():
    assert partners.play(wavelength_env.game(mode="coop"), "champion:1", "all", 100, SEED)[1] > 0.05


def test_the_shipped_weights_are_small_and_each_champion_has_its_config():
    assert sum(path.stat().st_size for path in CHAMPIONS.parent.rglob("*.safetensors")) <= 20e6
    for game in (noria_env.game(), wavelength_env.game()):
        edition = str(shipped.newest_edition(game))
        made = {path.stem for path in (CONFIGS / "champions" / edition).glob("*.toml")}
        assert {path.stem for path in (CHAMPIONS / edition).glob(f"{game.name}*")} <= made


@pytest.mark.parametrize("name", ["champion", "master"])
@pytest.mark.filterwarnings("error::tabletop.errors.InputWarning")
def test_a_shipped_player_sits_at_every_size_with_no_warning(name):
    for players in (2, 3, 4):
        assert agents.load(name, noria_env.game(num_players=players)).network.tensors


@pytest.mark.parametrize(
    ("edition", "digest"), [("1", "d3ec6223cee47e96"), ("2", "511ea71a65bc4a51"), ("3", "623dcaa97717add9")]
)
def test_an_edition_never_changes(edition, digest):
    paths = sorted((CHAMPIONS / edition).iterdir())
    assert hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16] == digest


def test_a_champion_sits_at_other_components_with_one_warning(tmp_path):
    text = (Path(noria_env.__file__).parent / "components.toml").read_text()
    (tmp_path / "own.toml").write_text(text.replace("replace_discs = false", "replace_discs = true"))
    with pytest.warns(InputWarning, match="trained on other components") as warned:
        assert wins(noria_env.game(components=tmp_path / "own.toml"), "champion", "random", 4) == 1
    assert [one.category for one in warned].count(InputWarning) == 1


def test_champion_means_each_games_own_newest_edition_and_no_edition_stands_in_for_another(tmp_path, monkeypatch):
    folder = shutil.copytree(CHAMPIONS / "2", tmp_path / "2").parent
    (folder / "7").mkdir()
    shutil.copy(folder / "2" / "noria.safetensors", folder / "7" / "noria-4.safetensors")
    monkeypatch.setattr(shipped, "CHAMPIONS", folder)
    assert shipped.find_champion(noria_env.game()) == folder / "7" / "noria-4.safetensors"
    assert shipped.find_champion(wavelength_env.game()) == folder / "2" / "wavelength-4.safetensors"
    with pytest.raises(InputError, match="no champion:7 for wavelength: its newest edition is champion:2"):
        agents.load("champion:7", wavelength_env.game())
    with pytest.raises(InputError, match="no champion:7 for noria-3"):
        agents.load("champion", noria_env.game(num_players=3))
