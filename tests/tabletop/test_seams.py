"""A batch that does less, and one way to name, ask and blame a player."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import noria_env
import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import both_games


def _to_the_end(batch):
    step = batch.reset()
    while len(rows := np.flatnonzero(step.to_move >= 0)):
        step = batch.step(batch.random_actions()[rows], rows)
    return step


@both_games
def test_a_batch_that_does_not_restart_keeps_each_game_as_it_ended(package):
    batch = package.batch(3, seed=0, restart=False, illegal="random")
    seeds, step = batch.seeds, _to_the_end(batch)
    assert not step.action_mask.any() and (batch.seeds == seeds).all()
    assert all(batch.state(row).is_over and str(batch.state(row)) == str(batch.final_state(row)) for row in range(3))
    with pytest.raises(InputError, match=r"game 0: .* the game is over"):
        batch.step([0, 0, 0])
    with pytest.raises(InputError, match="game 0 is over"):
        batch.view()
    other = package.batch(3, restart=False)
    assert (other.restore(json.loads(json.dumps(batch.to_dict()))).observation == step.observation).all()


@both_games
def test_a_batch_without_observations_plays_alike_and_its_views_still_have_them(package):
    full, lean = package.batch(5, seed=0), package.batch(5, seed=0, observations=False)
    for _ in range(80):
        seen, unseen = full.step(full.random_actions()), lean.step(lean.random_actions())
        assert (seen.action_mask == unseen.action_mask).all() and (seen.rewards == unseen.rewards).all()
        assert (lean.view([3, 1]).observation == seen.observation[[3, 1]]).all()
    assert unseen.observation.shape == (5, 0)


def test_constructors_take_any_name_with_no_import_of_agents():
    code = (
        "import sys, wavelength_env as w; assert 'agents' not in sys.modules; w.gym_env('champion').reset();"
        "w.text_env(players={1: 'champion'}).reset(); w.gym_vec_env(2, 'champion').reset();"
        "print('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"


def test_an_opponent_may_be_a_run_folder():
    run = Path(__file__).parents[1] / "samples" / "run-v1"
    options = json.loads((run / "run.json").read_text())
    package = noria_env if "noria" in options["env_id"] else wavelength_env
    assert package.gym_env(run).opponent.network.sizes == package.gym_env(str(run)).opponent.network.sizes
    with pytest.raises(InputError, match="'champoin': did you mean 'champion'"):
        package.gym_env("champoin")


class Answering:
    def __init__(self, answer):
        self.answer = answer

    def act(self, view):
        return self.answer(view)


@pytest.mark.parametrize("make", [noria_env.gym_env, lambda opponent: noria_env.gym_vec_env(8, opponent)])
@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        (lambda view: view.action_mask.argmin(axis=1), InputError, "the opponent played an illegal action: 'start ref"),
        (lambda view: np.full(len(view), 999), InputError, "the opponent played an illegal action: .* not 999"),
        (lambda view: np.zeros(len(view)), InputError, "the opponent must give one whole number for each"),
        (lambda view: {}["its own"], KeyError, "its own"),
    ],
)
def test_a_bad_opponent_is_blamed_alike_everywhere(make, answer, error, cause):
    env = make(Answering(answer))
    with pytest.raises(error, match=cause):
        for seed in range(5):
            env.reset(seed=seed)


def test_a_player_may_answer_in_names():
    named = Answering(lambda view: [view.game.action_name(mask.argmax()) for mask in view.action_mask])
    numbered = Answering(lambda view: view.action_mask.argmax(axis=1))
    first, second = (noria_env.gym_vec_env(4, one).reset(seed=0)[0] for one in (named, numbered))
    assert (first == second).all()
