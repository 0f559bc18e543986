"""The manual's third game gets all that the project's own games have."""

import ast
import json
import sys
import types

import pytest
from pettingzoo.test import api_test

import experiments
from experiments import cli
from tabletop import InputError, kit
from tests.tabletop.tug import Tug


def test_the_game_imports_only_public_names(pig_source):
    (imported,) = [node for node in ast.walk(ast.parse(pig_source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imported.module == "tabletop.kit"
    assert {alias.name for alias in imported.names} <= set(kit.__all__)


@pytest.mark.filterwarnings("error")
def test_it_passes_pettingzoos_check(pig):
    api_test(pig.env(num_players=3), num_cycles=300)


def test_it_trains_and_plays_a_tournament(pig, tmp_path, capsys):
    run = experiments.train("pig:game", options={"num_players": 2}, steps=500_000, out=tmp_path / "run", device="cpu")
    capsys.readouterr()
    for player in (str(run), "mcts:100", "heuristic"):
        assert cli.main(["tournament", "pig:game", player, "random", "--players", "2", "--games", "400", "--json"]) == 0
        entrant, _ = json.loads(capsys.readouterr().out)["players"]
        assert entrant["win_rate_low"] > 0.5, player


def test_it_has_a_picture(pig):
    env = pig.env(render_mode="rgb_array")
    env.reset(seed=0)
    assert min(env.render().shape[:2]) >= 400
    assert "stake:" in env.game_state.to_svg()


def test_its_text_shows_all_or_what_a_seat_observes(pig):
    state = pig.game(num_players=2).from_dict({"to_move": 1, "banked": [10, 31, 0, 0], "stake": 8})
    assert str(state) == "pig: seat 1 to move\nbanked: [10, 31, 0, 0]\nstake: 8"
    assert state.describe(1).splitlines()[1:] == ["to_move: 1", "stake: 8", "banked: [31, 10, 0, 0]"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"stake": 50}, "stake must be a whole number from 0 to 49, not 50"),
        ({"banked": [0, -1, 0, 0]}, r"banked\[1\] must be a whole number from 0 to 50"),
        ({"banked": [0, 0]}, "banked must be a list of 4 items"),
        ({"steak": 1}, "unknown key 'steak': did you mean 'stake'"),
    ],
)
def test_a_stored_state_is_held_to_the_limits(pig, edit, cause):
    with pytest.raises(InputError, match=cause):
        pig.game().from_dict(pig.game().new(0).to_dict() | edit)


def test_its_options_are_checked(pig):
    assert pig.game().num_players == 4
    with pytest.raises(InputError, match="num_players must be a whole number from 2 to 4, not 5"):
        pig.game(num_players=5)
    with pytest.raises(InputError, match="pig has no option 'goal'"):
        pig.env(goal=100)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def resample", "def redraw", "do not define resample"),
        ("player_counts =", "players =", "Pig must set player_counts"),
        (', "stake": (0, GOAL - 1)', "", "exactly these fields: banked, stake"),
        ("stake=INT", "stake=float", "the field stake must be INT"),
        ("GOAL, MAX_SEATS =", "del __file__\nGOAL, MAX_SEATS =", "must be in a file"),
    ],
)
def test_a_slip_in_a_new_game_is_named(pig_source, monkeypatch, old, new, cause):
    module = types.ModuleType("slip")
    module.__file__ = "slip.py"
    monkeypatch.setitem(sys.modules, "slip", module)
    with pytest.raises(InputError, match=cause):
        exec(pig_source.replace(old, new), vars(module))


def _tugged(moves, **options):
    state = Tug.from_options(**options).new(0)
    for move in moves:
        state.apply(move)
    return state


def test_a_game_may_have_teams_options_and_pictures():
    state = _tugged(["pull", "rest", "pull"], goal=2)
    assert (state.game.options["goal"], state.scores(), state.win_shares()) == (2, [2, 0, 2, 0], [1, 0, 1, 0])
    assert state.observe(1).tolist() == [-2 / (2 + 2), 3 / 12]
    assert "3 moves" in state.to_svg()
    with pytest.raises(InputError, match="tug has no option 'gaol': did you mean 'goal'"):
        Tug.from_options(gaol=2)


def test_a_truncated_game_has_no_winner_in_its_scene():
    state = _tugged(["pull"] + ["rest"] * 11)
    assert state.is_truncated
    assert state.game.scene(state).result() == "The game is over, with no winner."


def test_a_games_habits_reach_the_report(tmp_path):
    experiments.tournament(Tug(), ["heuristic", "random"], games=8, out=tmp_path)
    assert "Rests" in experiments.report(tmp_path).read_text(encoding="utf-8")
