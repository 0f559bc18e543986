"""The text environment of any game."""

import re

import pytest
from pettingzoo.test import api_test

import noria_env
import wavelength_env
from tabletop import InputError
from tabletop.kit import Constructors


def listed(prompt):
    return dict(line.partition(" = ")[::2] for line in prompt.partition("The legal moves:\n")[2].splitlines())


@pytest.mark.filterwarnings("ignore::UserWarning")  # that the spaces are not numeric
@pytest.mark.parametrize("package", [noria_env, wavelength_env])
def test_it_passes_pettingzoos_check(package):
    api_test(package.text_env(), num_cycles=25)


def test_noria_lists_each_legal_move_and_plays_the_formalities():
    env, paid = noria_env.text_env(num_players=2, players={1: "heuristic"}), 0
    env.reset(seed=0)
    for step, _ in enumerate(env.agent_iter()):
        prompt, reward, is_over, _, _ = env.last()
        paid += reward
        moves = listed(prompt)
        assert {env.game.action_id(name) for name in moves} == set(env.game_state.legal_actions())
        assert is_over or (len(moves) > 1 and all(moves.values()) and env.game_state.describe(0) in prompt)
        env.step(None if is_over else f"Let me see.\n**{list(moves)[step * 5 % len(moves)]}**")
    assert "Winner: Seat 1" in prompt and paid == -1


def test_norias_prompt_has_the_rules_and_the_costs_and_not_the_stack():
    env = noria_env.text_env(num_players=2)
    env.reset(seed=0)
    for move in ("start obsidian", "start research", "start energy", "start settlement"):
        env.step(move)
    prompt, state = env.observe("player_0"), env.game_state
    assert "after 16 rounds" in prompt and "research [0, 4, 8, 12, 16]" in prompt and "refinement 1 obsidian" in prompt
    assert re.search(r"costs 1 knowledge.*from 0 to 4", listed(prompt)["seat research"])
    assert state.view(0).prompt(0) == state.resample(0, 1).view(1).prompt(0)
    assert "semicolons" in prompt and "semicolons" not in state.view(0).prompt(0)
    assert "Waiting for seat 0" in env.observe("player_1") and not listed(env.observe("player_1"))
    with pytest.raises(InputError, match="'explore' is illegal now; legal: 'rotate middle'"):
        env.step("explore")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_users_game_gets_a_prompt_from_its_text_and_its_actions(pig):
    env = Constructors(type(pig.game())).text_env(num_players=2)
    api_test(env, num_cycles=25)
    env.reset(seed=0)
    env.step("Roll!")
    prompt = env.last()[0]
    assert env.game_state.describe(env.game_state.to_move) in prompt and tuple(listed(prompt)) == env.game.action_names
