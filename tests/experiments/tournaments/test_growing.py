"""A folder gains games and players, and never passes off one player's games as another's."""

import importlib
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

import wavelength_env
from experiments import report, tournament
from tabletop import InputError, InputWarning
from tests.experiments.entrants import AtGame, Hooked, any_source, untrained_checkpoint

BOTS = """
import pathlib
import numpy
import bot_helper

class First:
    def act(self, view):
        if pathlib.Path("broken").exists() and len(pathlib.Path("out/games.csv").read_text().splitlines()) > 24:
            raise KeyError("oops")
        return bot_helper.choose(view.action_mask)

class Last:
    def act(self, view):
        return view.action_mask.cumsum(axis=1).argmax(axis=1)

def first(game):
    return First()

def last(game):
    return Last()

def learnt(game):
    player = Last()
    player.table = numpy.load("table.npy")
    return player
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "bots.py").write_text(BOTS)
    (tmp_path / "bot_helper.py").write_text("def choose(masks):\n    return masks.argmax(axis=1)\n")
    yield
    forget_modules()


def forget_modules():
    for name in ("bots", "bot_helper"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    forget_modules()


def play(field, games, **settings):
    settings = {"cross_play": 0, "options": {"max_turns": 4}} | settings
    return tournament("wavelength", field, games=games, out="out", **settings)


def stored(name="games"):
    return pd.read_csv(f"out/{name}.csv")


def seated(games, label):
    return (games.filter(like="player_") == label).any(axis=1)


def test_more_games_are_added_on_new_deals():
    play(["heuristic", "random"], 10)
    before = stored()
    result = play(["heuristic", "random"], 30)
    assert (result.played, result.reused, stored().seed.nunique()) == (20, 10, 15)
    assert stored()[:10].equals(before)
    with pytest.warns(InputWarning, match="more than 20 already"):
        assert play(["heuristic", "random"], 20).reused == 30


def test_a_newcomer_gets_the_new_games_and_the_result_follows_the_order_given(quick):
    play(["heuristic", "random"], 20)
    with pytest.raises(InputError, match="leave none for 'bots:last': --games 40 lets it catch up"):
        play(["random", "bots:last", "heuristic"], 20)
    result = play(["random", "bots:last", "heuristic"], 32)
    assert seated(stored(), "bots:last").tolist() == [False] * 20 + [True] * 12
    assert [(row["name"], row["games"]) for row in result.players] == [
        ("random", 26),
        ("bots:last", 12),
        ("heuristic", 26),
    ]
    reordered = play(["heuristic", "random", "bots:last"], 32)
    assert reordered.played == 0 and reordered.players[0]["head_to_head"][1] == result.players[2]["head_to_head"][0]
    assert "not all met the same rivals" in report("out").read_text()


def test_a_newcomer_comes_before_what_a_stopped_tournament_had_left(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    any_source(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        play({"mine": Hooked(AtGame(10, interrupt)), "random": "random"}, 30)
    play({"mine": Hooked(), "random": "random", "new": "heuristic"}, 30)
    assert seated(stored(), "new")[:24].tolist() == [False] * 10 + [True] * 14


def test_a_newcomer_catches_up_in_cross_play_and_alone():
    play(["heuristic", "random"], 8, cross_play=3, alone=True)
    result = play(["bots:last", "heuristic", "random"], 24, cross_play=3, alone=True)
    deals = stored("cross_play_games").groupby(["psychic", "guessers"]).deal.apply(list)
    assert deals.tolist() == [[0, 1, 2]] * 9
    assert len(stored("alone_games")) == 24 and "(4 games a pair" in str(result)


def test_a_newcomer_in_coop_plays_the_deals_that_the_others_did():
    play(["heuristic", "random"], 8, options={"mode": "coop"})
    assert play(["bots:last", "heuristic", "random"], 12, options={"mode": "coop"}).played == 4
    assert stored().groupby("seed").player_0.nunique().tolist() == [3] * 4


@pytest.mark.parametrize(("file", "old"), [("bots.py", "view.action_mask)"), ("bot_helper.py", "axis=1)")])
def test_an_edited_bot_is_refused_and_the_advice_enters_it_beside_the_old_one(file, old, tmp_path):
    field = ["bots:first", "random"]
    play(field, 8)
    edit(tmp_path / file, old, f"{old} + 0")
    with pytest.raises(InputError, match=r"'bots:first' has changed its source .* add --retire bots:first:"):
        play(field, 16)
    for retire in (["bots:first"], ["bots:first"], []):
        rows = play(field, 16, retire=retire).players
        assert [(row["label"], row["games"], row["retired"]) for row in rows] == [
            ("bots:first #2", 8, False),
            ("random", 16, False),
            ("bots:first", 8, True),
        ]


def test_a_bot_is_the_same_after_a_change_to_another_in_its_file_or_to_its_line_ends(tmp_path):
    play(["bots:last", "random"], 4)
    edit(tmp_path / "bots.py", "oops", "no")
    (tmp_path / "bots.py").write_bytes((tmp_path / "bots.py").read_bytes().replace(b"\n", b"\r\n"))
    assert play(["bots:last", "random"], 4).reused == 4


def test_mending_a_bot_that_failed_costs_only_its_own_games(tmp_path):
    field = ["bots:first", "bots:last", "random"]
    play(field, 6, records=True)
    (tmp_path / "broken").touch()
    with pytest.raises(InputError, match="'bots:first' raised KeyError"):
        play(field, 60, records=True)
    others = stored()[~seated(stored(), "bots:first")]
    edit(tmp_path / "bots.py", 'raise KeyError("oops")', "pass")
    with pytest.warns(InputWarning, match="changed its source since it failed"):
        result = play(field, 60, records=True)
    assert result.reused == len(others) > 0 and result.played == 60 - len(others)
    assert stored().iloc[others.game].reset_index(drop=True).equals(others.reset_index(drop=True))
    edit(tmp_path / "bots.py", "pass", "print()")
    with pytest.raises(InputError, match="is another player"):
        play(field, 60, records=True)


def test_a_checkpoint_that_has_changed_is_another_player(tmp_path):
    path = untrained_checkpoint(tmp_path / "net.safetensors", wavelength_env.game())
    play({"mine": path, "random": "random"}, 2)
    untrained_checkpoint(path, wavelength_env.game(), seed=1)
    with pytest.raises(InputError, match="'mine' has changed its weights"):
        play({"mine": path, "random": "random"}, 2)


def test_a_bot_whose_factory_loads_other_arrays_is_another_player():
    np.save("table.npy", np.zeros(3))
    play(["bots:learnt", "random"], 2)
    np.save("table.npy", np.ones(3))
    with pytest.raises(InputError, match="changed its parameters"):
        play(["bots:learnt", "random"], 2)


class Tuned(Hooked):
    def __init__(self, greed):
        super().__init__()
        self.greed = greed
        self.calls = 0

    def act(self, view):
        self.calls += 1
        return super().act(view)


def test_an_object_is_known_by_its_arguments_and_its_own_parts_and_not_by_its_memory():
    player = Tuned(np.ones(2))
    play([player, "random"], 2)
    assert play([player, "random"], 2).reused == 2
    with pytest.raises(InputError, match="changed its arguments"):
        play([Tuned(np.zeros(2)), "random"], 2)
    player.identity = {"opening book": "2"}
    with pytest.raises(InputError, match="opening book"):
        play([player, "random"], 2)


def test_a_player_in_a_script_is_known_by_its_own_code_and_not_by_the_rest_of_the_script(tmp_path):
    def run():
        return runpy.run_path(str(script), run_name="__main__")["result"]

    script = tmp_path / "script.py"
    script.write_text(
        "from experiments import tournament\n"
        "AXIS = 1\n"
        "def choose(view): return view.action_mask.argmax(axis=AXIS)\n"
        "class Mine:\n"
        "    def act(self, view): return choose(view)\n"
        "result = tournament('wavelength', [Mine(), 'random'], games=2, cross_play=0, out='out')\n"
    )
    run()
    edit(script, "games=2", "games=4")
    assert run().reused == 2
    edit(script, "AXIS = 1", "AXIS = -1")
    with pytest.raises(InputError, match="changed its source"):
        run()


def test_a_player_that_is_left_out_must_be_retired_and_may_come_back():
    play(["heuristic", "random", "bots:last"], 12)
    with pytest.raises(InputError, match=r"leaves out: name it too, or add --retire bots:last"):
        play(["heuristic", "random"], 20)
    play(["heuristic", "random"], 20, retire="bots:last")
    play(["heuristic", "random", "bots:last"], 24)
    assert seated(stored(), "bots:last")[12:].tolist() == [False] * 8 + [True] * 4
    with pytest.raises(InputError, match="no stored player would be left"):
        play(["mcts:2", "bots:first"], 40, retire=["heuristic", "random", "bots:last"])
