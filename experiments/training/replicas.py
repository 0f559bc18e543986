"""One run on several processes. The first leads: it alone has the user's files, and sends each job on."""

import atexit
import contextlib
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path

import torch
from torch import distributed

from agents.learning.replicas import ReplicaLostError, Replicas
from experiments.training.job import Job
from experiments.training.loop import Run
from experiments.training.run_folder import Row
from experiments.training.saves import read_save
from experiments.workers.processes import Processes, environment
from experiments.workers.sending import packed, unpacked
from tabletop.errors import InputError

_BACKEND = "gloo"  # which also takes a GPU's tensors, and notices at once when a peer dies
_LOOPBACK = {"linux": {"GLOO_SOCKET_IFNAME": "lo"}, "darwin": {"GLOO_SOCKET_IFNAME": "lo0"}}


def join_torchrun() -> Replicas:
    """The group lasts as long as the process, since torchrun's cannot safely be joined twice."""
    if not distributed.is_initialized():
        try:
            distributed.init_process_group(_BACKEND)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"cannot join the other replicas: {str(error).splitlines()[0]}") from error
        atexit.register(distributed.destroy_process_group)
    return Replicas(distributed.get_rank(), distributed.get_world_size())


def lead(job: Job, folder: Path, group: Replicas | None, on_metrics: Callable[[Row], object] | None) -> None:
    """Train a job with torchrun's `group`, or else with replicas that are started here."""
    save = read_save(folder, job)
    orders = packed((job, save))
    with contextlib.ExitStack() as stack:
        replicas = group or stack.enter_context(_started_here(job.spec.replicas))
        replicas.broadcast(orders)
        Run(on_own_gpu(job, _place_on_this_machine(replicas)), folder, save, replicas, on_metrics).carry_on()


def follow(replicas: Replicas) -> Path:
    """Train each job that the leader sends. Its last word is the run folder."""
    while True:
        orders = replicas.broadcast(None)
        if not isinstance(orders, bytes):
            return Path(str(orders))
        job, save = unpacked(orders)
        Run(on_own_gpu(job, _place_on_this_machine(replicas)), None, save, replicas).carry_on()


def on_own_gpu(job: Job, place: int) -> Job:
    """Processes on one machine take its GPUs in turn, unless the user has named one."""
    if job.device not in ("auto", "cuda") or torch.cuda.device_count() < 2:
        return job
    return replace(job, device=f"cuda:{place % torch.cuda.device_count()}")


def _place_on_this_machine(replicas: Replicas) -> int:
    machine = socket.gethostname()
    return replicas.gather(machine)[: replicas.rank].count(machine)


@contextlib.contextmanager
def _started_here(size: int) -> Iterator[Replicas]:
    """They meet through a file and talk on loopback, so nothing listens to the network."""
    if distributed.is_initialized():
        raise InputError("this process is in a group of torch.distributed already, so it cannot start replicas")
    with tempfile.TemporaryDirectory(prefix="tabletop-") as folder, contextlib.ExitStack() as stack:
        path = str(Path(folder, "store"))
        store = distributed.FileStore(path)
        stack.callback(_leave_group)
        executor = Processes(size - 1)
        stack.callback(executor.shutdown, wait=False)
        followers = [executor.submit(_follow_here, path, rank, size) for rank in range(1, size)]
        while store.add("ready", 0) < size - 1:  # joining would wait long for one that has died
            if wait(followers, timeout=0.02).done:
                raise InputError("a replica died as it started: it crashed, was killed or ran out of memory")
        try:
            yield _join(store, 0, size)
        except ReplicaLostError as error:
            if store.check(["error"]):
                raise ReplicaLostError(f"{error}. The cause: {store.get('error').decode()}") from error
            raise


def _follow_here(path: str, rank: int, size: int) -> None:
    """One that fails ends its process, which is how the others learn of it."""
    store = distributed.FileStore(path)
    try:
        store.add("ready", 1)
        follow(_join(store, rank, size))
    except ReplicaLostError:
        pass
    except (Exception, SystemExit) as error:
        store.set("error", f"replica {rank} raised {type(error).__name__}: {error}")
    finally:
        os._exit(1)


def _join(store: distributed.Store, rank: int, size: int) -> Replicas:
    hook = sys.excepthook
    with environment(_LOOPBACK.get(sys.platform, {})):
        distributed.init_process_group(_BACKEND, store=store, rank=rank, world_size=size)
    sys.excepthook = hook  # torch's would put a rank before every later traceback of the user's program
    return Replicas(rank, size)


def _leave_group() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()
