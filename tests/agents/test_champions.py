"""Fixed seeds, on which no champion was trained or picked.

Each threshold is the published figure, less about two standard errors of a sample of this size.
"""

import hashlib
from pathlib import Path

import pytest

import agents
import noria_env
import wavelength_env
from agents.players import shipped
from agents.players.build import earlier_names, pinned, weights_hash
from agents.players.shipped import CHAMPIONS
from experiments.training.config import CONFIGS, make_config, read_settings
from tabletop.core.matches import one_against_many
from tabletop.errors import InputWarning
from tests.agents import partners

SEED = 20_261_225


def wins(game, player, rival, games):
    return one_against_many(game, agents.load(player, game), agents.load(rival, game), games, SEED).win_shares.mean()


@pytest.mark.parametrize(("players", "least"), [(2, 0.82), (3, 0.63), (4, 0.59)])
def test_norias_champion_beats_the_first(players, least):
    assert wins(noria_env.game(num_players=players), "champion", "champion:1", 204) >= least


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
    for edition, folder in (("1", "champions"), ("2", "champions/2")):
        made = {path.stem for path in (CONFIGS / folder).glob("*.toml")}
        assert {path.stem for path in (CHAMPIONS / edition).iterdir()} <= made


def test_each_first_champions_config_has_its_command():
    for path in (CHAMPIONS / "1").iterdir():
        assert "tabletop train" in (CONFIGS / "champions" / f"{path.stem}.toml").read_text()


def test_every_stage_of_the_shipped_players_is_a_valid_config():
    for path in [*CONFIGS.glob("masters/*.toml"), *CONFIGS.glob("champions/2/*.toml")]:
        assert make_config(read_settings(path), path.name).steps


@pytest.mark.parametrize("name", ["champion", "master"])
@pytest.mark.filterwarnings("error::tabletop.errors.InputWarning")
def test_a_shipped_player_sits_at_every_size_with_no_warning(name):
    for players in (2, 3, 4):
        assert agents.load(name, noria_env.game(num_players=players)).network.tensors


@pytest.mark.parametrize(("edition", "digest"), [("1", "d3ec6223cee47e96"), ("2", "511ea71a65bc4a51")])
def test_an_edition_never_changes(edition, digest):
    paths = sorted((CHAMPIONS / edition).iterdir())
    assert hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16] == digest


def test_a_champion_sits_at_other_components_with_one_warning(tmp_path):
    text = (Path(noria_env.__file__).parent / "components.toml").read_text()
    (tmp_path / "own.toml").write_text(text.replace("replace_discs = false", "replace_discs = true"))
    with pytest.warns(InputWarning, match="trained on other components") as warned:
        assert wins(noria_env.game(components=tmp_path / "own.toml"), "champion", "random", 4) == 1
    assert [one.category for one in warned].count(InputWarning) == 1


def test_a_stored_run_keeps_the_champion_that_it_began_with(tmp_path):
    game = wavelength_env.game()
    (tmp_path / "config.toml").write_text("format_version = 1\nagainst = 'sample:champion'")
    config = make_config(read_settings(tmp_path / "config.toml"), "test")
    names = pinned(config.against, config.champion), "champion:1", "champion"
    stored, first, newest = (weights_hash(agents.load(name, game)) for name in names)
    assert stored == first != newest
    assert earlier_names("mcts:9:champion") == ["mcts:9:champion:2", "mcts:9:champion:1"]


def test_an_edition_that_lacks_a_table_leaves_it_to_the_one_before(monkeypatch):
    monkeypatch.setattr(shipped, "NEWEST_EDITION", 3)
    for players, name in ((4, "wavelength-4"), (5, "wavelength")):
        found = shipped.find_champion("champion", wavelength_env.game(num_players=players))
        assert found == CHAMPIONS / "2" / f"{name}.safetensors"
