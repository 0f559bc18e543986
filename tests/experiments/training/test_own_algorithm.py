import signal
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
import torch

import agents
import experiments
import wavelength_env
from experiments import cli
from experiments.training import run_folder
from experiments.training.config import read_config
from experiments.training.states import packed, unpacked
from tabletop import InputError
from tests.agents import own
from tests.experiments.training.own_algorithms import Drift, Still
from tests.experiments.training.runs import assert_same_run, weights

NAME = "tests.experiments.training.own_algorithms:Drift"


def train(out, algorithm=Drift, **given):
    settings = {"config": {"evaluation.games": 2}, "steps": 50} | given
    return experiments.train("wavelength", algorithm=algorithm, out=out, **settings)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("drift"), tune={"drift.rate": 0.5})


def test_it_gets_a_run_folder_with_its_own_settings_and_figures(run):
    stored = read_config(run / "config.toml").settings
    assert (stored["algorithm"], stored["drift.rate"], stored["drift.widths"]) == (NAME, 0.5, [3])
    assert not [key for key in stored if key.startswith(("ppo.", "reward."))]
    last = run_folder.read_metrics(run)[-1]
    assert (last["steps"], last["algorithm/steps"]) == (50, 1) and last["loss"] > 0 and "win_rate/heuristic" in last


def test_stopped_after_every_update_it_ends_on_the_same_weights(run, tmp_path):
    def interrupt(row):
        if row["steps"]:
            signal.raise_signal(signal.SIGINT)

    for _ in range(5):
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, NAME, tune={"drift.rate": 0.5}, resume=True, on_metrics=interrupt)
    assert_same_run(tmp_path, run)


def test_its_player_needs_none_of_its_code_and_no_torch(run):
    program = (
        f"import agents, sys, wavelength_env as w; agents.load({str(run)!r}, w.game()); print('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"


def test_it_is_swept_in_workers_and_reported(run, tmp_path, quick):
    tunes = ["--tune=sweep.drift.rate=[0.5, 0.1]", "--tune=evaluation.games=2"]
    assert (
        cli.main(["train", "wavelength", "--algorithm", NAME, "--steps=50", f"--out={tmp_path}", "--workers=2", *tunes])
        == 0
    )
    np.testing.assert_equal(weights(tmp_path / "drift.rate=0.5/seed-0"), weights(run))
    assert "drift.rate" in experiments.report(tmp_path).read_text()


def test_it_trains_on_from_a_start(run, tmp_path):
    again = train(tmp_path, init=run, tune={"drift.rate": 0})
    np.testing.assert_equal(weights(again), weights(run, "best"))


def test_a_module_is_a_snapshot_where_network_names_its_factory(tmp_path):
    run = train(tmp_path, Still, network=own.plain, tune={"still.stride": 25})
    train(tmp_path, Still, network=own.plain, steps=100, resume=True)
    assert [row["steps"] for row in run_folder.read_metrics(run)] == [0, 25, 50, 75, 100]
    state = wavelength_env.game().new(0)
    assert agents.load(f"tests.agents.own:plain:{run}", state.game).act(state.view(0))[0] in state.legal_actions()


def test_no_file_brings_the_class_along(run, tmp_path):
    with pytest.raises(InputError, match="with --algorithm"):
        experiments.train("wavelength", out=run, resume=True)
    with pytest.raises(InputError, match="with --algorithm"):
        experiments.train("wavelength", config=run / "config.toml", out=tmp_path / "run")
    with pytest.raises(InputError, match="this run has algorithm"):
        train(run, "ppo", resume=True)
    (tmp_path / "code.toml").write_text("drift.teacher = 'this:s'")
    with pytest.raises(InputError, match="cannot name code"):
        train(tmp_path / "run", config=tmp_path / "code.toml")


def changed(**members):
    return type("Drift", (Drift,), members)


@dataclass
class Unwritable:
    rate: float = 0.1
    teacher: agents.PlayerName = "random"
    activation: object = torch.relu


@pytest.mark.parametrize(
    ("algorithm", "given", "cause"),
    [
        (type("Bare", (), {"iterate": print}), {}, r"__init__\(self, setup\), snapshot, state_dict, load_state_dict"),
        (changed(load_state_dict=None), {}, "has no method load_state_dict$"),
        (changed(__init__=lambda self, setup: None), {}, "no whole number `steps`"),
        (changed(__init__=lambda self: None), {}, "failed in __init__: TypeError"),
        (changed(snapshot=lambda self: 3), {}, "snapshot: expected an agents.Network, not 3"),
        (changed(snapshot=lambda self: self.layer), {}, "name its factory with --network"),
        (changed(state_dict=lambda self: {"rng": self.rng}), {}, "but rng is Generator"),
        (changed(state_dict=lambda self: {}), {}, "failed in load_state_dict: KeyError"),
        (changed(Settings=dict), {}, "Settings must be a dataclass or a msgspec Struct"),
        (changed(Settings=Unwritable), {}, "cannot hold the settings"),
        (print, {}, "must be ppo, td or a class"),
        ("dqn", {}, "algorithm cannot be 'dqn'"),
        (Drift, {"tune": {"drift.rat": 1}}, "did you mean 'drift.rate'"),
        (Drift, {"tune": {"drift.rate": "fast"}}, "drift.rate cannot be 'fast'"),
        (Drift, {"tune": {"ppo.clip": 1}}, "the algorithm drift does not read"),
        (Drift, {"replicas": 2}, "replicas would have no effect"),
        (Drift, {"loss": own.kl_penalty}, "loss would have no effect"),
        (Drift, {"network": own.plain}, "not the module of --network"),
    ],
)
def test_a_broken_class_is_refused_before_any_folder_is_made(tmp_path, algorithm, given, cause):
    with pytest.raises(InputError, match=cause):
        train(tmp_path / "run", algorithm, **given)
    assert not (tmp_path / "run").exists()


def test_a_state_comes_back_as_it_was():
    state = {
        "a/b": torch.ones(2, dtype=torch.bfloat16),
        "a": {"b": np.arange(3, dtype=np.int8), 7: (np.float32(0.1), None, [True, "x", 1 << 100])},
    }
    back = unpacked(*packed(state))
    assert torch.equal(back["a/b"], state["a/b"]) and back["a/b"].dtype == torch.bfloat16
    assert repr(back["a"]) == repr(state["a"])
