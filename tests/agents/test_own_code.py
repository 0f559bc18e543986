import itertools
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import agents
import experiments
import wavelength_env
from agents.learning.ppo.learner import Ppo
from agents.networks.modules import get_tensors, set_tensors
from agents.networks.tensors import read_tensors
from experiments import cli
from experiments.training.run_folder import read_metrics
from tabletop import InputError
from tests.agents import own

SMALL = {
    "steps": 1000,
    "ppo": {"games": 16, "rollout_steps": 24, "minibatch": 128, "averaging": 0.5, "magnet": 0.1},
    "tastes": {"terms": [{"observation": "own_score", "noise": 0.1}]},
    "imitation": {"until": 0},
    "league": {"past_selves": 2, "snapshots": 3},
    "evaluation": {"games": 10, "sample": True},
}


def train(out, **given):
    config = SMALL | {"tastes": {}} if given.get("network", own.Net) not in (own.Net, "tests.agents.own:Net") else SMALL
    return experiments.train("wavelength", config=config, out=out, **given)


def stored(run):
    return read_tensors(run / "resume.safetensors", 99)[0]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("own") / "run", network=own.Net, loss=own.kl_penalty)


def test_a_module_stopped_after_every_update_ends_on_the_same_weights(run, tmp_path, monkeypatch):
    iterate, stream = Ppo.iterate, torch.get_rng_state()
    monkeypatch.setattr(Ppo, "iterate", lambda *given: signal.raise_signal(signal.SIGINT) or iterate(*given))
    for _ in read_metrics(run)[1:]:
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, network="tests.agents.own:Net", loss="tests.agents.own:kl_penalty", resume=True)
    np.testing.assert_equal(stored(tmp_path), stored(run))
    assert any(name.startswith("learner/league/") for name in stored(run))
    assert torch.equal(stream, torch.get_rng_state())


@pytest.mark.parametrize("prefix", ["", "sample:", "mcts:4:"])
def test_its_checkpoint_plays_by_name_and_after_pickling(run, prefix):
    state = wavelength_env.game().new(0)
    player = agents.load(f"{prefix}tests.agents.own:Net:{run}", state.game)
    assert pickle.loads(pickle.dumps(player)).act(state.view(0)) == player.act(state.view(0))


def test_it_plays_as_the_module_with_the_checkpoints_weights_and_no_taste(run):
    view = wavelength_env.game().new(0).view(0)
    module, tensors = own.Net(view.game, 1).eval(), read_tensors(run / "checkpoints/best.safetensors", 3)[0]
    module.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})
    value = module(torch.tensor(np.pad(view.observation, ((0, 0), (0, 1)))))[1].item()
    assert agents.load(f"tests.agents.own:Net:{run}", view.game).analyse(view)[1] == pytest.approx([value])


def test_a_factory_without_extra_inputs_trains_without_tastes_and_can_be_trained_on(tmp_path):
    first = train(tmp_path / "first", network=own.plain, steps=100)
    assert stored(first)["learner/policy/trunk.0.weight"].shape == (8, wavelength_env.game().observation_size)
    second = train(tmp_path / "second", network=own.plain, steps=100, init=first, tune={"ppo.learning_rate": 0})
    np.testing.assert_equal(stored(second)["learner/policy/value.weight"], stored(first)["learner/policy/value.weight"])


def test_a_module_that_had_tastes_trains_on_as_a_best_response(run, tmp_path):
    name = f"tests.agents.own:Net:{run}"
    with pytest.raises(InputError, match="--network too"):
        train(tmp_path, init=name)
    assert not stored(train(tmp_path, network=own.Net, init=name, against=name, steps=100))[
        "learner/tables/tastes"
    ].any()


def test_a_loss_from_the_command_line_is_what_is_learnt(tmp_path):
    tunes = ["ppo.games=16", "ppo.rollout_steps=24", "ppo.epochs=20", "imitation.until=0", "evaluation.games=2"]
    arguments = ["--loss", "tests.agents.own:second_side", "--steps", "300", *(f"--tune={one}" for one in tunes)]
    assert cli.main(["train", "wavelength", "--out", str(tmp_path), *arguments]) == 0
    view = wavelength_env.game().new(0).view(0)
    assert agents.load(tmp_path, view.game).analyse(view)[0][0, 1] > 0.95


def test_the_figures_of_a_loss_are_logged(run):
    assert read_metrics(run)[-1]["loss/kl"] > 0


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"network": own.no_values}, r"must return logits \[rows, \d+\] and values \[rows\]"),
        ({"network": lambda game: 3}, "must return a torch.nn.Module"),
        ({"network": torch.nn.Linear(1, 1)}, "must be a function"),
        ({"network": "tests.agents.own:absent"}, "has no attribute 'absent'"),
        ({"loss": lambda batch: batch.values}, "a tensor of one number"),
        ({"loss": lambda batch: batch.valeus}, "no attribute 'valeus'"),
        ({"tune": {"network": "tests.agents.own:Net"}}, "with --network"),
        ({"network": own.Net, "init": "champion"}, "holds the built-in policy network"),
    ],
)
def test_bad_code_gets_its_cause_and_makes_no_folder(tmp_path, given, cause):
    with pytest.raises(InputError, match=cause):
        train(tmp_path / "run", **given)
    assert not (tmp_path / "run").exists()


def test_no_file_brings_its_code_along(run):
    with pytest.raises(InputError, match="MODULE:FACTORY:"):
        agents.load(run, wavelength_env.game())
    with pytest.raises(InputError, match="with --network"):
        train(run, resume=True)
    with pytest.raises(InputError, match="with --loss"):
        train(run, resume=True, network=own.Net)
    with pytest.raises(InputError, match=r"has loss = '.*kl_penalty', not '.*second_side'"):
        train(run, resume=True, network=own.Net, loss=own.second_side)


def test_the_sample_of_version_2_plays():
    state, path = wavelength_env.game().new(0), Path(__file__).parents[1] / "samples/module-checkpoint-v2.safetensors"
    assert agents.load(f"tests.agents.own:Net:{path}", state.game).act(state.view(0))[0] in state.legal_actions()


def test_code_of_the_same_name_in_another_module_is_refused_on_resuming(run, tmp_path, monkeypatch):
    (tmp_path / "other_ideas.py").write_text("import agents\ndef kl_penalty(batch): return agents.ppo_loss(batch)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"loss = 'tests.agents.own:kl_penalty', not 'other_ideas:kl_penalty'"):
        train(run, resume=True, network=own.Net, loss="other_ideas:kl_penalty")


def test_code_has_one_name_whether_its_file_is_run_or_imported(tmp_path):
    (tmp_path / "ideas.py").write_text(
        "from tabletop.core.code import code_name\ndef loss(): ...\nprint(code_name(loss))"
    )
    for command in (["ideas.py"], ["-c", "import ideas"]):
        done = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout == "ideas:loss\n", done.stderr


def compiled(game, extra_inputs=0):
    return torch.compile(own.Net(game, extra_inputs), backend="eager")


def partly_compiled(game, extra_inputs=0):
    module = own.Net(game, extra_inputs)
    module.trunk = torch.compile(module.trunk, backend="eager")
    return module


@pytest.mark.parametrize(("saving", "loading"), list(itertools.permutations([own.Net, compiled, partly_compiled], 2)))
def test_a_compiled_network_and_its_plain_twin_take_each_others_weights(saving, loading):
    game = wavelength_env.game()
    saved, loaded = saving(game), loading(game)
    set_tensors(loaded, get_tensors(saved))
    assert get_tensors(saved).keys() == own.Net(game).state_dict().keys()
    assert all(map(torch.equal, saved.parameters(), loaded.parameters()))
    set_tensors(loaded, {name: tensor.numpy() for name, tensor in saved.state_dict().items()})  # as 0.1.0 stored them
