"""Fixed seeds, on which no champion was trained or picked."""

import pytest

import agents
import noria_env
import wavelength_env
from agents.shipped import CHAMPIONS
from experiments.training.config import CONFIGS
from tabletop.core.matches import one_against_many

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
