import contextlib
import sys
from pathlib import Path

import pytest

import agents
import noria_env
import wavelength_env
from agents.networks.checkpoints import save_checkpoint
from agents.players.build import weights_hash
from agents.players.spec import Champion, Checkpoint, Factory, Llm, Master, Mcts, OwnNetwork, Policy, Script, parse
from tabletop import InputError
from tests.agents.networks import untrained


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
        ("champion:0", "from 1 to"),
        ("champion:9", "newest edition is champion:"),
        ("greedy", r"needs a network.*\./greedy"),
        ("random:3", "takes nothing"),
        ("sample:sample:champion", "is not a network"),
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


OUR_WORDS = ["master", "master:1", "champion", "champion:1", "mcts", "random", "heuristic"]


@pytest.mark.parametrize("name", OUR_WORDS)
def test_our_word_wins_over_a_folder_and_a_path_names_the_folder(name, tmp_path, monkeypatch):
    game = noria_env.game()
    ours = agents.load(name, game)
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    save_checkpoint(tmp_path / name / "best.safetensors", untrained(game), game, 0)
    assert (type(agents.load(name, game)), weights_hash(agents.load(name, game))) == (type(ours), weights_hash(ours))
    for path in (f"./{name}", Path(name), f"sample:./{name}", str(parse(Path(name)))):
        assert agents.load(path, game).network.sizes[1] == 4


@pytest.mark.parametrize("module", ["llm", "sample", "greedy", "master", "mcts", "champion", "random"])
def test_our_word_is_never_looked_up_as_a_module(module, tmp_path, monkeypatch):
    (tmp_path / f"{module}.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.delitem(sys.modules, module, raising=False)
    for name in (f"{module}:champion", f"{module}:make:champion", f"sample:{module}:make:runs"):
        with contextlib.suppress(InputError):
            assert parse(name).factory is None
            agents.load(name, noria_env.game())
    assert not (tmp_path / "ran").exists()


NETS = Factory("nets.big", "make")
TREES = {
    "heuristic:research": Script("heuristic:research"),
    "champion": Champion(),
    "sample:champion:1": Policy(True, network=Champion(1)),
    "greedy:runs/a": Policy(False, network=Checkpoint("runs/a")),
    "mcts:9:runs/a": Mcts(9, network=Checkpoint("runs/a")),
    "master:3": Master(3),
    "master:3:./master": Master(3, network=Checkpoint("./master")),
    "nets.big:make": NETS,
    "nets.big:make:runs/a:b": OwnNetwork(NETS, Checkpoint("runs/a:b")),
    "mcts:9:nets.big:make:runs/a": Mcts(9, network=OwnNetwork(NETS, Checkpoint("runs/a"))),
    "llm:llama3:8b": Llm("llama3:8b"),
    "C:\\runs\\a": Checkpoint("C:\\runs\\a"),
}


@pytest.mark.parametrize(("name", "tree"), TREES.items(), ids=TREES)
def test_a_name_and_its_tree_give_each_other(name, tree):
    assert (parse(name), str(tree)) == (tree, name)


def test_a_tree_tells_what_it_reads_runs_and_calls():
    tree = parse("mcts:9:nets.big:make:runs/a")
    assert (tree.path, tree.factory, tree.calls_server) == ("runs/a", NETS, False)
    assert str(tree.with_path("b")) == "mcts:9:nets.big:make:b"
    assert tree.manner == tree.with_path("b").manner != parse("mcts:8:nets.big:make:runs/a").manner
    assert parse("llm:m").calls_server
    assert str(parse("sample:champion").pinned(1)) == "sample:champion:1"
    assert str(parse("champion:2").pinned(1)) == "champion:2"
