import io
import itertools
import json

import pytest

import experiments
import wavelength_env
from experiments.cli import main
from experiments.games import built_in_game
from tabletop.display.replays import read_record


@pytest.fixture
def typed(monkeypatch, capsys, tmp_path):
    """Runs `tabletop play` on some lines of input. Gives what it printed, and the record that it saved."""

    def run(lines, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["play", *arguments, "--seed", "3", "--save", str(tmp_path / "game.json")]) == 0
        return capsys.readouterr().out, read_record(tmp_path / "game.json", built_in_game)

    return run


@pytest.mark.parametrize("arguments", [("noria", "--players", "2"), ("wavelength", "random", "heuristic")])
def test_a_whole_game_ends_in_the_breakdown_and_a_record(typed, arguments):
    printed, record = typed(itertools.repeat("1", 2000), *arguments)
    total = next(line for line in printed.splitlines() if line.startswith("Total"))
    assert [int(score) for score in total.split()[1:]] == record.final_scores()[:2]


def test_moves_are_listed_in_plain_words_with_their_costs(typed):
    printed, _ = typed(["start energy", "START  Research"], "noria")
    assert "Turn the large ring one step, for 1 knowledge" in printed and "Islands in the stack: 7\n" in printed


def test_undo_goes_back_past_the_agents_to_the_last_own_move(typed):
    printed, record = typed(["undo", "1", "start research", "undo", "quit"], "noria")
    assert "no move of yours to undo" in printed and record.actions == ["start obsidian"]


def test_mistakes_are_explained_and_lose_nothing(typed):
    printed, record = typed(["", "99", "0", "9" * 5000, "end turn", "\x1b[2J", "save no/such/folder", "3"], "noria")
    assert "from 1 to 3" in printed and "is illegal now" in printed and "\x1b" not in printed
    assert record.actions == ["start energy"]


def test_a_saved_game_is_never_overwritten_but_can_be_resumed(typed, tmp_path, capsys):
    typed(["1"], "noria")
    assert main(["play", "noria", "--save", str(tmp_path / "game.json")]) == 2
    assert "exists already" in capsys.readouterr().err
    assert typed(["2"], "noria", "--resume")[1].actions[:2] == ["start obsidian", "start settlement"]


def test_people_at_one_terminal_pass_it_to_the_psychic_and_may_type_clues(typed):
    lines = ["", "1", "say Teapot", "60: a hunch", "61"]
    printed, record = typed(lines, "wavelength", "human", "human", "--set", "mode=coop")
    before, _, after = printed.partition("Pass the screen to seat 0")
    assert wavelength_env.game(mode="coop", num_players=2).new(3).to_dict()["card"][0][0] not in before
    assert "Target:" in after.partition("Teapot")[0] and "Target:" not in after.partition("Teapot")[2]
    assert (record.actions[2:], record.words) == (["dial 60", "dial 61"], {2: "Teapot", 3: "a hunch"})


@pytest.mark.parametrize(
    ("arguments", "players"),
    [
        (["random", "--seat", "2"], ["random", "random", "human", "random"]),
        (["random", "heuristic"], ["human", "random", "heuristic", "random"]),
        (["random", "human"], ["random", "human"]),
        (["human", "random", "--players", "3"], ["human", "random", "random"]),
    ],
)
def test_seating(typed, arguments, players):
    assert typed([], "noria", *arguments)[1].players == players


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["heurstic"], "did you mean 'heuristic'"),
        (["--seat", "4"], "seat must be"),
        (["random", "random", "--players", "2"], "do not fit 2 seats"),
        (["--resume"], "needs --save"),
        (["--save", "no/such/folder.json"], "No such file"),
    ],
)
def test_a_bad_argument_gets_one_line(arguments, cause, capsys):
    assert main(["play", "noria", *arguments]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and printed.err.count("\n") == 1 and not printed.out


def test_a_player_that_fails_is_named_and_the_game_is_kept(monkeypatch, tmp_path):
    class Broken:
        def act(self, view):
            raise KeyError("oops")

    monkeypatch.setattr("sys.stdin", io.StringIO("1\n1\n"))
    with pytest.raises(ValueError, match="at move 3, the player 'Broken' raised KeyError"):
        experiments.play("noria", [Broken()], save=tmp_path / "game.json")
    assert len(json.loads((tmp_path / "game.json").read_text())["actions"]) == 2
