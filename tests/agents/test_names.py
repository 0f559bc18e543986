import pytest

import agents
import noria_env
import wavelength_env
from tabletop import InputError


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
    with pytest.raises(InputError, match=r"no champion wavelength-12.*wavelength-4"):
        agents.load("champion", wavelength_env.game(num_players=12))
