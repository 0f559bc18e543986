"""Fixed seeds, on which no champion was trained or picked."""

import hashlib
import shutil
from pathlib import Path

import pytest

import agents
import noria_env
import wavelength_env
from agents import shipped
from agents.checkpoints import save_checkpoint
from agents.names import earlier_names, pinned, weights_hash
from agents.shipped import CHAMPIONS
from experiments.training.config import CONFIGS, make_config, read_settings
from tabletop.core.matches import one_against_many
from tabletop.errors import InputWarning
from tests.agents.networks import untrained

SEED = 20_261_225


def wins(game, player, rival, games):
    return one_against_many(game, agents.load(player, game), agents.load(rival, game), games, SEED).win_shares.mean()


@pytest.mark.parametrize(("players", "least"), [(2, 0.75), (3, 0.6), (4, 0.5)])
def test_norias_champions_beat_the_heuristic(players, least):
    assert wins(noria_env.game(num_players=players), "champion", "heuristic", 240) >= least


@pytest.mark.parametrize("style", ["refinement", "settlement", "exploration", "research", "balanced"])
def test_norias_champion_beats_every_other_style(style):
    assert wins(noria_env.game(), "champion", f"heuristic:{style}", 80) >= 0.35


def test_wavelengths_champion_beats_the_heuristic_team():
    assert wins(wavelength_env.game(), "champion", "heuristic", 4000) >= 0.6


def test_the_coop_champion_wins_more_often_than_the_heuristic():
    game = wavelength_env.game(mode="coop")
    assert wins(game, "champion", "random", 4000) > wins(game, "heuristic", "random", 4000) + 0.03


def test_the_champions_are_small_and_each_has_its_config():
    paths = list(CHAMPIONS.rglob("*.safetensors"))
    assert len(paths) == 5
    assert sum(path.stat().st_size for path in paths) <= 20e6
    for path in paths:
        assert "tabletop train" in (CONFIGS / "champions" / f"{path.stem}.toml").read_text()


def test_the_first_edition_never_changes():
    paths = sorted((CHAMPIONS / "1").iterdir())
    assert hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16] == "d3ec6223cee47e96"


def test_a_champion_sits_at_other_components_with_one_warning(tmp_path):
    text = (Path(noria_env.__file__).parent / "components.toml").read_text()
    (tmp_path / "own.toml").write_text(text.replace("replace_discs = false", "replace_discs = true"))
    with pytest.warns(InputWarning, match="trained on other components") as warned:
        assert wins(noria_env.game(components=tmp_path / "own.toml"), "champion", "random", 4) == 1
    assert [one.category for one in warned].count(InputWarning) == 1


def test_a_stored_run_keeps_the_champion_that_it_began_with(tmp_path, monkeypatch):
    game, shelf = wavelength_env.game(), tmp_path / "champions"
    first = agents.load("champion", game)
    shutil.copytree(CHAMPIONS, shelf)
    (shelf / "2").mkdir()
    save_checkpoint(shelf / "2" / "wavelength-4.safetensors", untrained(game), game, 0)
    monkeypatch.setattr(shipped, "CHAMPIONS", shelf)
    monkeypatch.setattr(shipped, "NEWEST_EDITION", 2)
    assert agents.load("champion", game).network.sizes[1] == 4
    assert agents.load("champion", noria_env.game())  # from the first edition, since the second has none
    (tmp_path / "config.toml").write_text("format_version = 1\nagainst = 'sample:champion'")
    config = make_config(read_settings(tmp_path / "config.toml"), "test")
    assert weights_hash(agents.load(pinned(config.against, config.champion), game)) == weights_hash(first)
    assert earlier_names("mcts:9:champion") == ["mcts:9:champion:2", "mcts:9:champion:1"]
