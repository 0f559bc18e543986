import importlib

import pytest

import noria_env
import wavelength_env
from benchmarks.poker.kuhn import KuhnPoker
from experiments import cli
from tabletop import InputError, check_game
from tabletop.checking import checks, guarded
from tests.tabletop.hands import Hands


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("keeps_cards", "`resample` keeps a secret: .* `cards`"),
        ("shuffles_only_the_rivals", "`resample` keeps a secret: .* `cards`"),
        ("keeps_pick", "`resample` keeps a secret: seat 1 .* `picks`"),
        ("redraws_own", r"`resample` changes what the seat sees: `hand\.\d+`"),
        (
            "no_action",
            r"`legal_actions` gives seat 1 no legal action \(seen in game.new\(\d+\), after '(left|right)'\)",
        ),
        ("endless", "`apply` never ends the game"),
        ("large_observation", "`observe` goes out of bounds: `to_move` is 2"),
        ("past_the_end", r"`apply` raises IndexError at hands.py line \d+, in apply"),
        ("past_the_limits", "`to_dict` gives a state that `from_dict` cannot restore: .*picks"),
        ("bad_seat", "`apply` sets to_move to 2"),
        ("bad_script", "`heuristic` is at fault: 'right' .* is illegal"),
        ("stuck", "`apply` does not return: it was still at hands.py"),
    ],
)
def test_the_rule_at_fault_is_named(fault, message, monkeypatch):
    monkeypatch.setattr(checks, "LONGEST_GAME", 50)
    monkeypatch.setattr(guarded, "_MOST_LINES", 20_000)
    with pytest.raises(InputError, match=f"^hands: {message}"):
        check_game(Hands(fault=fault))


def test_a_shuffle_in_place_and_an_unused_number_are_no_secrets():
    assert check_game(Hands(), games=30) == ("hands", 30, 60, 30)


def test_our_games_pass(pig):
    assert check_game(KuhnPoker(), games=30).games == 30
    assert check_game(pig.game(num_players=3), games=2).moves > 0
    assert check_game(wavelength_env.game(max_turns=2), games=1).moves > 0
    assert check_game(noria_env.game(num_players=2), games=1).moves > 0


def test_a_rule_that_python_runs_and_numba_cannot_compile_is_named(pig_source, tmp_path, monkeypatch):
    source = pig_source.replace("    state.to_move = 0\n", "    state.to_move = len(open.__name__) * 0\n")
    (tmp_path / "uncompiled.py").write_text(source.replace("make.register(__name__)", ""))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"`start` does not compile, at uncompiled\.py line \d+"):
        check_game(importlib.import_module("uncompiled").game())


def test_the_command_gives_one_line(capsys):
    assert cli.main(["check", "tests.tabletop.hands:Hands", "--games", "3"]) == 0
    assert capsys.readouterr().out == "hands: no fault found in 3 random games, with 6 moves\n"
    assert cli.main(["check", "tests.tabletop.hands:Hands", "--set", "fault=keeps_cards"]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_a_game_with_no_text_of_its_own_has_a_line_for_each_part_of_its_observation():
    state = Hands().from_dict({"to_move": 0, "cards": [17, 4, *[0] * 28], "picks": [0, 0], "last_draw": 0})
    assert state.describe(0).splitlines()[1:] == [
        "to_move: 1",
        "hand: 4, 17",
        "pick: none",
        "spots:",
        "  17  0",
        "   0  4",
    ]
