"""Noria for language models: whole turns in one reply, and what a prompt tells."""

import re

import pytest

import agents
import noria_env
from tabletop import InputError
from tests.language_models import Recorder
from tests.playing import play

SET_UP = ("start obsidian", "start research", "start energy", "start settlement")


def table(*replies):
    env = noria_env.text_env(num_players=2)
    env.reset(seed=0)
    for reply in ("start obsidian; start research", "start energy; start settlement", *replies):
        env.step(reply)
    return env


@pytest.mark.parametrize(
    ("reply", "moves"),
    [
        ("rotate large; inspect m0; end turn", ["rotate large", "inspect m0", "end turn"]),
        ("Perhaps use m0; use l2.\n**Rotate large**; `inspect m0`.</s>", ["rotate large", "inspect m0"]),
        ("<think>use m0; end turn</think>rotate large;\ninspect m0;", ["rotate large", "inspect m0"]),
        ("rotate large; explore; end turn", ["rotate large"]),
        ("rotate large; fly away; end turn", ["rotate large"]),
        ("end turn; end turn", ["end turn"]),  # the second would be another seat's
        ("Perhaps rotate large; seat research.\ninspect m0", ["inspect m0"]),
        ("It is early; I will wait.\nend turn", ["end turn"]),
    ],
)
def test_the_moves_of_a_reply_are_played_until_one_is_illegal(reply, moves):
    expected = play(noria_env.game(num_players=2).new(0), *SET_UP, *moves)
    assert table(reply).game_state.to_dict() == expected.to_dict()


@pytest.mark.parametrize(
    "reply",
    ["explore; end turn", "use m0; no wait, rotate large; end turn", "use m0; end turn\nActually, rotate large"],
)
def test_a_first_move_that_is_illegal_or_taken_back_refuses_the_reply(reply):
    with pytest.raises(InputError):
        table(reply)


def test_exploring_ends_a_replys_moves():
    env = table(*["end turn"] * 4)
    assert env.game_state.to_dict()["players"][0]["wheel"]["m0"] == "journey"
    env.step("use m0; explore; take obsidian; end turn")
    assert env.game_state.to_dict()["stage"] == "island"


def test_a_prompt_has_every_cost_the_income_and_the_rivals_last_turns_and_no_picture():
    env = table("end turn", "inspect m0; end turn")
    prompt = env.observe("player_0")
    for path in ("refinement", "settlement", "exploration", "research"):
        assert len(re.search(f"(?m)^- {path}: (.*)", prompt)[1].split("; ")) == 9
    assert f"factories built: {env.game.board.income[: env.game.board.factories + 1].tolist()}" in prompt
    assert re.search(r"Seat 1's last turn: inspect m0 \(\w+\), end turn\.", prompt)
    env.step("end turn")
    env.step("rotate large; end turn")
    assert "Seat 1's last turn: rotate large, end turn." in env.observe("player_0")
    assert "Seat 0's last turn" not in prompt and not re.search("bright|half|along a line", prompt)


def whole_turn(state):
    """What the heuristic would play, to the end of its turn."""
    ahead = state.clone()
    script = agents.load("heuristic", state.game)
    moves = []
    while ahead.to_move == state.to_move:
        moves.append(state.game.action_name(script.act(ahead.view(0))[0]))
        ahead.apply(moves[-1])
    return moves


@pytest.mark.parametrize("seats", [2, 4])
def test_a_model_that_gives_whole_turns_is_asked_under_50_times_and_plays_what_it_gave(seats):
    game = noria_env.game(num_players=seats)
    state = game.new(1)
    model = Recorder(lambda prompt: "; ".join(whole_turn(state)))
    player = agents.from_text(model, game, retries=0)
    while not state.is_over:
        meant = whole_turn(state)[0]
        if state.to_move == 0:
            assert game.action_name(player.act(state.view(0))[0]) == meant
        state.apply(meant)
    assert len(model.prompts) < 50


def test_a_plan_is_dropped_where_the_game_has_gone_another_way():
    game = noria_env.game(num_players=2)
    state = play(game.new(0), *SET_UP)
    model = Recorder(lambda prompt: "rotate large; inspect m0")
    player = agents.from_text(model, game)
    assert [game.action_name(player.act(state.view(0))[0]) for _ in range(2)] == ["rotate large"] * 2
    assert game.action_name(player.act(play(state, "rotate large").view(0))[0]) == "inspect m0"
    assert len(model.prompts) == 2
