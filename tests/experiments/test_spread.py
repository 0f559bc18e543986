"""Work spread over processes, and over a real Ray instance on loopback, ends as it does in one process."""

import json
import multiprocessing
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

import wavelength_env
from experiments import cli, tournament, train
from experiments.training import launch, run_folder
from experiments.workers import cluster as cluster_module
from experiments.workers.executors import open_executor
from tabletop import InputError
from tabletop.errors import InputWarning
from tests.experiments.entrants import files_in, untrained_checkpoint

_CONFIG = """
ppo = {hidden = [8], games = 8, rollout_steps = 16, minibatch = 64}
league = {snapshots = 3}
evaluation = {games = 4, opponents = ["random"]}
"""
_PLAYER = """
import os, pathlib, signal
from tabletop.core.players import RandomPlayer

class Player(RandomPlayer):
    calls = 0

    def act(self, view):
        Player.calls += 1
        marker = pathlib.Path({marker!r})
        if Player.calls > 100 and os.getpid() != {pid} and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act(view)

def make(game):
    return Player()
"""
_NETWORK = """
import torch

class Linear(torch.nn.Linear):
    def __init__(self, game):
        super().__init__(game.observation_size, game.num_actions + 1)

    def forward(self, observations):
        outputs = super().forward(observations)
        return outputs[:, :-1], outputs[:, -1]
"""
_HEAD = """
import sys, ray
quiet = {"include_dashboard": False, "logging_level": "ERROR", "log_to_driver": False}
size = {"num_cpus": 1, "num_gpus": 1, "object_store_memory": 100 << 20}  # Ray takes our word for the GPU
address = ray.init("local", _temp_dir=sys.argv[1], **size, **quiet)["gcs_address"]
print(address, flush=True)
sys.stdin.read()
ray.shutdown()
"""


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # which keeps Ray to loopback on any system
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)  # in case it was imported before
        # Without this file Ray asks the clouds' metadata services where it is, even with usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        settings = {"env": os.environ | {"HOME": home}, "cwd": home, "text": True}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", _HEAD, home], **settings, **pipes) as head:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address


@pytest.fixture
def mortal(tmp_path, monkeypatch):
    """A user's player that kills the first worker to use it much. No worker can import its module from here."""
    (tmp_path / "code").mkdir()
    (tmp_path / "code/mortal.py").write_text(_PLAYER.format(marker=str(tmp_path / "killed"), pid=os.getpid()))
    monkeypatch.syspath_prepend(tmp_path / "code")
    yield "mortal:make"
    del sys.modules["mortal"]
    assert (tmp_path / "killed").exists()


def run(folder, seeds=(0,), **settings):
    config = folder.with_suffix(".toml")
    text = _CONFIG.replace("hidden = [8], ", "") if "network" in settings else _CONFIG
    config.write_text(f"seeds = {list(seeds)}\n{text}")
    return train("wavelength", config=config, out=folder, **settings)


def checkpoints(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("checkpoints/*")}


def test_a_tournament_on_ray_equals_the_local_one_though_a_worker_is_killed(cluster, mortal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers are elsewhere, and would not find the checkpoint
    untrained_checkpoint(tmp_path / "net.safetensors", wavelength_env.game())
    field = [mortal, "net.safetensors", "heuristic"]
    there = tournament("wavelength", field, games=300, out="there", ray=cluster)
    assert there.to_json() == tournament("wavelength", field, games=300, out="here").to_json()
    assert files_in(tmp_path / "there") == files_in(tmp_path / "here")


def interrupting_once_a_seed_ends(bring_home):
    def wrapped(place, files):
        bring_home(place, files)
        if json.loads(files[run_folder.SUMMARY])["finished"]:
            raise KeyboardInterrupt

    return wrapped


def test_seeds_on_ray_end_on_the_local_weights_though_a_worker_is_killed(cluster, mortal, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "LEG_SECONDS", 0.02)
    monkeypatch.setattr(launch, "_bring_home", interrupting_once_a_seed_ends(launch._bring_home))
    with pytest.raises(KeyboardInterrupt, match="--resume carries on"):
        run(tmp_path / "there", (0, 1), steps=500, against=mortal, ray=cluster)
    there = run(tmp_path / "there", (0, 1), steps=500, against=mortal, resume=True)
    here = run(tmp_path / "here", (0, 1), steps=500, against=mortal)
    assert len(checkpoints(here)) == 2 * (3 + 2) and checkpoints(there) == checkpoints(here)
    assert len(run_folder.read_metrics(there / "seed-1")) == len(run_folder.read_metrics(here / "seed-1"))


def test_a_sweep_of_a_users_network_trains_on_ray_as_it_does_here(cluster, tmp_path, monkeypatch):
    (tmp_path / "own_network.py").write_text(_NETWORK)
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"steps": 100, "network": "own_network:Linear", "tune": {"sweep.ppo.gamma": [0.1, 0.9]}}
    there, here = run(tmp_path / "there", ray=cluster, **settings), run(tmp_path / "here", **settings)
    assert len(set(checkpoints(here).values())) >= 2 and checkpoints(there) == checkpoints(here)


def test_a_task_reserves_a_gpu_where_there_is_one_and_keeps_its_process(cluster):
    def where(_):
        return os.getpid(), len(sys.modules["ray"].get_gpu_ids())

    with open_executor(ray=cluster, device="auto") as executor:
        first, second = executor.map(where, range(2))
        with pytest.raises(ZeroDivisionError, match=r"^division by zero$"):
            executor.submit(lambda: 1 / 0).result()
    assert first == second and first[1] == 1


def test_a_cluster_without_a_gpu_is_used_as_it_is_unless_one_is_asked_for():
    nodes = [{"Alive": True, "Resources": {"CPU": 2}}, {"Alive": False, "Resources": {"CPU": 2, "GPU": 1}}]
    assert cluster_module._reservation(nodes, 2, "auto") == {"num_cpus": 2, "num_gpus": 0}
    with pytest.warns(InputWarning, match="no node .* and a GPU"):
        assert cluster_module._reservation(nodes, 1, "cuda")["num_gpus"] == 1


def test_a_machine_outside_the_cluster_is_told_the_way_in(cluster, monkeypatch):
    monkeypatch.setattr("psutil.process_iter", lambda _: [])
    with pytest.raises(InputError, match=r"not a node .* ray://HOST:10001"), open_executor(ray=cluster):
        pass
    monkeypatch.setitem(sys.modules, "grpc", None)
    with pytest.raises(InputError, match=r"grpc is not installed: .*\[ray\]"), open_executor(ray=f"ray://{cluster}"):
        pass


def test_ctrl_c_saves_every_seed_and_leaves_no_worker(tmp_path):
    workers = []
    runs, over = [tmp_path / "run" / f"seed-{seed}" for seed in (0, 1)], threading.Event()

    def press_once_both_train():
        while not over.is_set() and not all(map(run_folder.snapshots, runs)):
            time.sleep(0.05)
        if not over.is_set():
            workers.extend(multiprocessing.active_children())
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    config = _CONFIG.replace("snapshots = 3", "snapshots = 1000")
    (tmp_path / "run.toml").write_text(f"seeds = [0, 1]\n{config}")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits one that is ignored
    threading.Thread(target=press_once_both_train).start()
    try:
        with pytest.raises(KeyboardInterrupt, match="--resume carries on"):
            train("wavelength", config=tmp_path / "run.toml", out=tmp_path / "run", steps=10**6, workers=2)
    finally:
        over.set()
        signal.signal(signal.SIGINT, before)
    for folder in runs:
        saved = json.loads((folder / run_folder.SUMMARY).read_text())
        assert saved["steps"] >= max(run_folder.snapshots(folder)) and not saved["finished"]
    assert len(workers) == 2 and not any(worker.is_alive() for worker in workers)


def test_a_wrong_address_gets_one_line_and_makes_no_folder(tmp_path, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address, cause in ((f"127.0.0.1:{closed.getsockname()[1]}", "no Ray cluster at"), ("6379", "HOST:PORT")):
            arguments = ["wavelength", "random", "random", "--ray", address, "--out", str(tmp_path / "out")]
            assert cli.main(["tournament", *arguments]) == 2
            error = capsys.readouterr().err
            assert cause in error and error.count("\n") == 1 and not (tmp_path / "out").exists()


def test_another_service_is_not_taken_for_ray():
    def answer(server):
        with server.accept()[0] as line:
            line.recv(100)
            line.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(InputError, match="no Ray cluster at"):
        threading.Thread(target=answer, args=[server], daemon=True).start()
        tournament("wavelength", ["random", "random"], ray=f"127.0.0.1:{server.getsockname()[1]}")
