import numpy as np
import pytest

import agents
import experiments
import noria_env
from agents.search.master import WIN_POINTS
from agents.search.value import Planner
from tabletop import InputError
from tests.agents.setups import ppo

GAME = noria_env.game(num_players=2)


def judged(planner, states, seat, win_points=WIN_POINTS):
    return planner.judge(GAME, np.stack(states), planner.aims(np.full(len(states), seat), 0, win_points))


def test_a_finished_game_is_worth_its_lead_and_its_win():
    state, player = GAME.new(seed=0), agents.load("heuristic", GAME)
    while not state.is_over:
        state.apply(player.act(state.view(0))[0])
    planner = Planner(GAME, agents.load("master", GAME).network.tensors)
    first, second = (player["score"] for player in state.to_dict()["players"])
    assert first != second
    assert judged(planner, [state.data], 0) == pytest.approx([first - second + 100 * (first > second)])


@pytest.mark.parametrize("extra", ["nothing", "win_bonus", "tastes", "shaping"])
def test_a_decisions_return_is_what_the_rest_of_its_turn_adds_to_the_critics_value(extra):
    master = agents.load("master:1", GAME)
    planner = Planner(GAME, master.network.tensors)
    reward = {"scale": 0.1, "critic": "master", "win_bonus": 3 * (extra == "win_bonus")}
    reward["shaping"] = [{"observation": "players.self.knowledge", "weight": 5}] * (extra == "shaping")
    sections = {"ppo": {"hidden": [2], "games": 1, "rollout_steps": 400, "gae_lambda": 1}, "reward": reward}
    if extra == "tastes":  # knowledge often changes with the last decision of a turn
        sections["tastes"] = {"terms": [{"observation": "players.self.knowledge", "noise": 2}], "share": 1, "common": 0}
    rollout = ppo(GAME, sections, players={"master": master})._rollout
    games = rollout.games
    batch, play = games.batch, games.play
    decisions, expected, ends = [], [], []

    def worth(states, seat):
        points = judged(planner, states, seat)
        chances = (points - judged(planner, states, seat, win_points=0)) / WIN_POINTS
        seen = GAME.engine.observe(np.stack(states), np.arange(len(states)), np.full(len(states), seat))
        knowledge = GAME.engine.records(np.stack(states))["players"]["knowledge"][:, seat]
        return (
            0.1 * points
            + {
                "nothing": 0,
                "win_bonus": 3 * (2 * chances - 1),
                "tastes": 2 * games.seat_tastes[0, seat].sum() * knowledge,
                "shaping": 5 * seen[:, GAME.observation_names.index("players.self.knowledge")],
            }[extra]
        )

    def watched_play(actions):
        seat = batch.records["to_move"][0]
        if games.step.action_mask.sum() > 1:
            decisions.append(batch.states[0].copy())
        ends.extend(over := play(actions))
        if len(over) or batch.records["to_move"][0] != seat:
            *before, after = worth([*decisions, (batch.final_states if len(over) else batch.states)[0]], seat)
            expected.extend(after - np.array(before))
            decisions.clear()
        return over

    games.play = watched_play
    rollout.collect(0.0)
    assert ends
    assert (rollout._values + rollout._advantages)[: len(expected)] == pytest.approx(expected, abs=2e-3)


def test_a_critic_must_be_a_master():
    with pytest.raises(InputError, match=r"reward\.critic must be master or a run of --algorithm td, not 'heuristic'"):
        experiments.train("noria", config={"reward.critic": "heuristic"}, steps=1)
