import numpy as np
import pytest

import agents
import experiments
import noria_env
from agents.learning.contract import Setup
from agents.learning.ppo.learner import Learner
from agents.learning.recipe import Ppo, Recipe, Reward
from agents.search.master import WIN_POINTS
from agents.search.value import Planner
from tabletop import InputError

GAME = noria_env.game(num_players=2)


def judged(planner, states, seat):
    return planner.judge(GAME, np.stack(states), planner.aims(np.full(len(states), seat), 0, WIN_POINTS))


def test_a_finished_game_is_worth_its_lead_and_its_win():
    state, player = GAME.new(seed=0), agents.load("heuristic", GAME)
    while not state.is_over:
        state.apply(player.act(state.view(0))[0])
    planner = Planner(GAME, agents.load("master", GAME).network.tensors)
    first, second = (player["score"] for player in state.to_dict()["players"])
    assert first != second
    assert judged(planner, [state.data], 0) == pytest.approx([first - second + 100 * (first > second)])


def test_a_decisions_return_is_what_the_rest_of_its_turn_adds_to_the_critics_value():
    master = agents.load("master", GAME)
    recipe = Recipe(ppo=Ppo(hidden=(2,), games=1, rollout_steps=400, gae_lambda=1), reward=Reward(0.1, critic="master"))
    rollout = Learner(Setup(GAME, recipe, {"master": master}))._rollout
    batch, play, planner = rollout.games.batch, rollout.games.play, Planner(GAME, master.network.tensors)
    decisions, expected, ends = [], [], []

    def watched_play(actions):
        seat = batch.records["to_move"][0]
        if rollout.games.step.action_mask.sum() > 1:
            decisions.append(batch.states[0].copy())
        ends.extend(over := play(actions))
        if len(over) or batch.records["to_move"][0] != seat:
            *before, after = judged(planner, [*decisions, (batch.final_states if len(over) else batch.states)[0]], seat)
            expected.extend(0.1 * (after - np.array(before)))
            decisions.clear()
        return over

    rollout.games.play = watched_play
    rollout.collect(0.0)
    assert ends
    assert (rollout._values + rollout._advantages)[: len(expected)] == pytest.approx(expected, abs=1e-4)


def test_a_critic_must_be_a_master():
    with pytest.raises(InputError, match=r"reward\.critic must be master or a run of --algorithm td, not 'heuristic'"):
        experiments.train("noria", config={"reward.critic": "heuristic"}, steps=1)
