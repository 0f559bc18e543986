"""One run on several processes. The first leads: it alone has the user's files, and sends each job on."""

import atexit
import contextlib
import functools
import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
from torch import distributed

from agents.learning.replicas import ReplicaLostError, Replicas
from experiments.training.job import Job
from experiments.training.run import Run
from experiments.training.saves import read_save
from experiments.workers.processes import Processes, environment
from experiments.workers.tasks import packed, unpacked
from tabletop.errors import InputError

_BACKEND = "gloo"  # which also takes a GPU's tensors, and notices at once when a peer dies
_LOOPBACK = {"linux": "lo", "darwin": "lo0"}


def join_torchrun() -> Replicas:
    """The group lasts as long as the process, since torchrun's cannot safely be joined twice."""
    if not distributed.is_initialized():
        try:
            distributed.init_process_group(_BACKEND)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"cannot join the other replicas: {str(error).splitlines()[0]}") from error
        atexit.register(distributed.destroy_process_group)
    return Replicas(distributed.get_rank(), distributed.get_world_size())


def lead(job: Job, folder: Path, group: Replicas | None) -> None:
    """Train a job with torchrun's `group`, or else with replicas that are started here."""
    save = read_save(folder, job)
    orders = packed((job, save))
    with contextlib.nullcontext(group) if group else _started_here(job.config.replicas) as replicas:
        replicas.broadcast(orders)
        Run(on_own_gpu(job, _place_on_this_machine(replicas)), folder, save, replicas).carry_on()


def follow(replicas: Replicas) -> Path:
    """Train each job that the leader sends. Its last word is the run folder."""
    while isinstance(orders := replicas.broadcast(None), bytes):
        job, save = unpacked(orders)
        Run(on_own_gpu(job, _place_on_this_machine(replicas)), None, save, replicas).carry_on()
    return Path(str(orders))


def on_own_gpu(job: Job, place: int) -> Job:
    """Processes on one machine take its GPUs in turn, unless the user has named one."""
    if job.device not in ("auto", "cuda") or torch.cuda.device_count() < 2:
        return job
    return replace(job, device=f"cuda:{place % torch.cuda.device_count()}")


def _place_on_this_machine(replicas: Replicas) -> int:
    return replicas.gather(socket.gethostname())[: replicas.rank].count(socket.gethostname())


@contextlib.contextmanager
def _started_here(size: int) -> Iterator[Replicas]:
    """They meet through a file and talk on loopback, so nothing listens to the network."""
    if distributed.is_initialized():
        raise InputError("this process is in a group of torch.distributed already, so it cannot start replicas")
    with tempfile.TemporaryDirectory(prefix="tabletop-") as name, contextlib.ExitStack() as stack:
        meeting = Path(name)
        stack.callback(lambda: distributed.is_initialized() and distributed.destroy_process_group())
        pool = Processes(packed(functools.partial(_follow_here, meeting, size)), size - 1, attempts=1)
        stack.callback(pool.kill)
        for rank in range(1, size):
            pool.submit(rank)
        try:
            while len(list(meeting.glob("ready-*"))) < size - 1:  # joining would wait long for one that has died
                list(pool.results(within=0.02))
        except InputError as error:
            raise InputError("a replica died as it started: it crashed, was killed or ran out of memory") from error
        try:
            yield _meet(meeting, 0, size)
        except ReplicaLostError as error:
            for note in meeting.glob("error-*"):
                raise ReplicaLostError(f"{error}. The cause: {note.read_text('utf-8')}") from error
            raise


def _follow_here(meeting: Path, size: int, rank: int) -> None:
    """One that fails ends its process, which is how the others learn of it."""
    try:
        (meeting / f"ready-{rank}").touch()
        follow(_meet(meeting, rank, size))
    except ReplicaLostError:
        os._exit(1)
    except (Exception, SystemExit) as error:
        (meeting / f"error-{rank}").write_text(f"replica {rank} raised {type(error).__name__}: {error}", "utf-8")
        os._exit(1)


def _meet(meeting: Path, rank: int, size: int) -> Replicas:
    store, hook = distributed.FileStore(str(meeting / "store"), size), sys.excepthook
    with environment({"GLOO_SOCKET_IFNAME": _LOOPBACK[sys.platform]} if sys.platform in _LOOPBACK else {}):
        distributed.init_process_group(_BACKEND, store=store, rank=rank, world_size=size)
    sys.excepthook = hook  # torch's would put a rank before every later traceback of the user's program
    return Replicas(rank, size)
