"""Replicas that the command starts, and replicas on two nodes. All talk on loopback."""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys

import pytest
from torch import distributed

import agents
from agents.learning.ppo.learner import Ppo
from agents.networks.tensors import read_tensors, within
from experiments.training import loop as run_module
from experiments.training.run_folder import read_metrics, read_summary
from tabletop import InputError
from tests.experiments.training.runs import assert_same_run, tiny_config, train
from tests.manual import ROOT
from wavelength_env import game

FIELD = ["heuristic", "random"]  # one for each replica to evaluate


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(tmp_path_factory.mktemp("unbroken"), replicas=2, tune={"evaluation.opponents": FIELD})


def test_each_replica_plays_games_of_its_own(unbroken):
    tensors = read_tensors(unbroken / "resume.safetensors", 2)[0]
    own = (
        within("learner/tables", tensors),
        within("learner/replica-1/tables", tensors),
    )
    assert own[0].keys() == own[1].keys() and not set(own[0]["seeds"].tolist()) & set(own[1]["seeds"].tolist())
    assert {f"win_rate/{name}" for name in FIELD} <= read_metrics(unbroken)[-1].keys()
    assert not multiprocessing.active_children() and not distributed.is_initialized()


def test_a_dead_replica_stops_the_run_in_one_line_and_two_nodes_finish_it_exactly(unbroken, tmp_path, monkeypatch):
    def iterate_or_kill(learner, progress):
        for replica in multiprocessing.active_children() if progress > 0.4 else ():
            os.kill(replica.pid, signal.SIGKILL)
        return iterate(learner, progress)

    iterate = Ppo.iterate
    monkeypatch.setattr(Ppo, "iterate", iterate_or_kill)
    monkeypatch.setattr(run_module, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(run_module, "_WORK_BETWEEN_SAVES", 0)
    with pytest.raises(InputError, match="another replica has stopped") as caught:
        train(tmp_path, replicas=2, tune={"evaluation.opponents": FIELD})
    steps = read_summary(tmp_path / "run").steps
    assert str(caught.value).endswith(f"--resume carries on from step {steps:,}") and 1200 < steps < 3000
    assert agents.load(tmp_path / "run", game()) and not multiprocessing.active_children()

    (tmp_path / "far").mkdir()
    command = ["train", "wavelength", "--config", tiny_config(tmp_path).name, "--out", "run", "--resume"]
    assert on_two_nodes([*command, "--replicas", "2"], [tmp_path, tmp_path / "far"]) == ["run\n", "run\n"]
    assert_same_run(tmp_path / "run", unbroken)
    assert not list((tmp_path / "far").iterdir())


def on_two_nodes(arguments, folders):
    """As torchrun starts them. Its own store would listen on every interface, so the test is the host of one."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        store = distributed.TCPStore(
            "127.0.0.1", port, is_master=True, master_listen_fd=listener.detach(), use_libuv=False
        )
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(store.port), "WORLD_SIZE": "2", "LOCAL_RANK": "0"}
    shared |= {"TORCHELASTIC_USE_AGENT_STORE": "True", "TORCHELASTIC_RESTART_COUNT": "0", "PYTHONPATH": str(ROOT)}
    shared["GLOO_SOCKET_IFNAME"] = socket.if_indextoname(1)
    command, pipes = [sys.executable, "-m", "experiments", *arguments], {"stdout": subprocess.PIPE, "text": True}
    nodes = [
        subprocess.Popen(command, cwd=folder, env=os.environ | shared | {"RANK": str(rank)}, **pipes)
        for rank, folder in enumerate(folders)
    ]
    try:
        return [node.communicate(timeout=300)[0].splitlines(keepends=True)[-1] for node in nodes]
    finally:
        for node in nodes:
            node.kill()


def test_what_cannot_be_spread_is_refused(unbroken, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="replicas = 2, not 3"):
        train(unbroken.parent, replicas=3, resume=True)
    with pytest.raises(InputError, match="with torchrun"):
        train(tmp_path, replicas=2, ray="127.0.0.1:1")
    for name, value in {"RANK": "0", "WORLD_SIZE": "4", "MASTER_ADDR": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match="started 4 processes in all, so --replicas cannot be 2"):
        train(tmp_path, replicas=2)
    assert not (tmp_path / "run").exists()
