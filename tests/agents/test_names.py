import math
import sys

import pytest

import agents
import noria_env
import wavelength_env
from agents.networks.checkpoints import save_checkpoint
from agents.players import build as names
from tabletop import InputError
from tests.agents.networks import constant, untrained


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("heuristik", "did you mean 'heuristic'"),
        ("heuristic:reserch", "did you mean 'research'"),
        ("mcts:0", "from 1 to"),
        ("mcts:many", "from 1 to"),
        ("mcts:5:nowhere/run", "no run folder or checkpoint"),
        ("no_such_module:make", "ModuleNotFoundError"),
        ("builtins:repr", "must return a player"),
        ("sample:heuristic", "is not a network"),
        ("sample:", "is not a network"),
        ("champion:0", "newest edition"),
        ("no_such_module:make:runs/a", "ModuleNotFoundError"),
        ("", "no player"),
        ("a\0b", "no player"),
        (3, "text or a path"),
    ],
)
def test_a_bad_name_gets_its_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        agents.load(name, noria_env.game())


def test_a_factory_is_called_with_the_game():
    state = noria_env.game().new(0)
    player = agents.load("tabletop.core.players:HeuristicPlayer", state.game)
    assert player.act(state.view(0)) == agents.load("heuristic", state.game).act(state.view(0))


def test_a_table_with_no_champion_is_told_which_there_are():
    with pytest.raises(InputError, match=r"no champion:1 for wavelength-12.*wavelength-4"):
        agents.load("champion:1", wavelength_env.game(num_players=12))


def test_sample_draws_from_the_policy_where_the_bare_name_takes_the_likeliest(tmp_path):
    game, path = wavelength_env.game(), tmp_path / "a.safetensors"
    save_checkpoint(path, constant(game, {"side 1": math.log(3)}), game, 0)
    view = wavelength_env.batch(4000, seed=0).view(seed=0)
    assert agents.load(f"sample:{path}", game).act(view).mean() == pytest.approx(0.75, abs=0.03)
    assert agents.load(str(path), game).act(view).all()


@pytest.mark.parametrize("name", ["master", "master:3", "sample:x", "llm:model", "champion:1"])
def test_a_run_folder_keeps_a_name_that_later_became_ours(name, tmp_path, monkeypatch):
    game = wavelength_env.game()
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    save_checkpoint(tmp_path / name / "best.safetensors", untrained(game), game, 0)
    assert agents.load(name, game).network.sizes[1] == 4


@pytest.mark.parametrize("module", ["llm", "sample", "master"])
def test_a_factory_keeps_a_module_name_that_later_became_ours(module, tmp_path, monkeypatch):
    assert not names.names_code(f"{module}:make")
    (tmp_path / f"{module}.py").write_text("from tabletop.core.players import HeuristicPlayer as make")
    monkeypatch.syspath_prepend(tmp_path)
    assert names.names_code(f"{module}:make")
    assert module not in sys.modules
    try:
        assert agents.load("sample:champion", noria_env.game()).sample
        assert type(agents.load(f"{module}:make", noria_env.game())).__name__ == "HeuristicPlayer"
    finally:
        del sys.modules[module]


@pytest.mark.parametrize(
    ("name", "module", "weights"),
    [
        ("sample:champion:1", None, "champion:1"),
        ("mcts:9:runs/a", None, "runs/a"),
        ("master:3:runs/a", None, "runs/a"),
        ("nets:make:runs/a:b", "nets", "runs/a:b"),
        ("sample:nets.big:make:runs/a", "nets.big", "runs/a"),
        ("mcts:9:nets:make:runs/a", "nets", "runs/a"),
        ("llm:llama3:8b", None, "llm:llama3:8b"),
    ],
)
def test_the_code_and_the_weights_in_a_name_are_found_without_importing(name, module, weights):
    assert (names.module_of(name), names.split_name(name)[1]) == (module, weights)
