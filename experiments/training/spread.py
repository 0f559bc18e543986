"""Training many runs: in turn, in processes on this machine, or on a Ray cluster. It loads no torch of itself."""

import contextlib
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from agents.learning.replicas import Replicas
from experiments.training import run_folder
from experiments.training.job import Job
from experiments.training.saves import read_save
from experiments.workers.pool import modules_behind, open_pool
from tabletop.errors import InputError, require
from tabletop.storage import folders
from tabletop.storage.files import write_atomically

LEG_SECONDS = 15.0
Files = dict[str, bytes]  # by path within a run folder


def spread(jobs: dict[Path, Job], held: Path, *, workers: int, ray: str | None, group: Replicas | None) -> None:
    """Run each job into its folder, which is `held` or lies in it. In a sweep, one failure stops no other run."""
    failures: list[str] = []
    try:
        with _ending_like_an_interrupt():
            if ray:
                failures += _on_cluster(jobs, held, ray)
            else:
                failures += _on_this_machine(jobs, held, min(workers, len(jobs)), group)
    except KeyboardInterrupt as error:
        raise KeyboardInterrupt(str(error) or "interrupted and saved: --resume carries on") from None
    if failures:
        raise InputError(f"{len(failures)} of {len(jobs)} runs failed, and the rest are finished. {min(failures)}")


def _holding(place: Path, held: Path) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if place == held else folders.held(place)


def _on_this_machine(jobs: dict[Path, Job], held: Path, workers: int, group: Replicas | None) -> list[str]:
    """Closing the pool signals each run, which saves. A run whose worker dies is taken up from its last save."""

    def train(index: int) -> str:
        (place, job), replicas = list(jobs.items())[index], require("experiments.training.replicas", "train")
        try:
            with _holding(place, held):
                if job.config.replicas > 1:
                    replicas.lead(job, place, group)
                else:
                    job = replicas.on_own_gpu(job, index) if workers > 1 else job
                    require("experiments.training.run", "train").Run(job, place, read_save(place, job)).carry_on()
        except InputError as error:
            if group or not job.combination:
                raise
            return f"{place}: {error}"
        return ""

    with open_pool(train, workers=workers, ray=None) as pool:
        for index in range(len(jobs)):
            pool.submit(index)
        return [failure for failure in pool.results() if failure]


class _Leg(NamedTuple):
    """A run's files, on their way to a worker or back."""

    job: int
    files: Files
    is_finished: bool = False
    failure: str = ""


@dataclass(frozen=True)
class _Runner:
    """Trains one leg in a temporary folder, so that a lost worker costs no more than that leg."""

    jobs: list[Job]
    places: list[str]
    seconds: float

    def __call__(self, leg: _Leg) -> _Leg:
        run, job = require("experiments.training.run", "train"), self.jobs[leg.job]
        job = replace(job, device="cuda") if job.device.startswith("cuda") else job  # Ray shows a task only its own
        run.check(job)
        with tempfile.TemporaryDirectory(prefix="tabletop-") as name:
            folder = Path(name)
            _write(folder, leg.files)
            try:  # the first leg only sets the run up, so that no checkpoint reaches a folder before a way to resume
                save = read_save(folder, job)
                is_finished = run.Run(job, folder, save).carry_on(self.seconds if save else 0)
            except InputError as error:
                message = str(error).replace(name, self.places[leg.job])
                if not job.combination:
                    raise InputError(message) from None
                return _Leg(leg.job, {}, failure=f"{self.places[leg.job]}: {message}")
            paths = (path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        return _Leg(leg.job, files, is_finished)


def _on_cluster(by_place: dict[Path, Job], held: Path, address: str) -> list[str]:
    places, jobs, failures = list(by_place), list(by_place.values()), []
    runner = _Runner(jobs, [str(place) for place in places], LEG_SECONDS)
    players = (player or name for job in jobs for name, player in job.players.items())
    modules = [*modules_behind(jobs[0].game, players), *(module for job in jobs for module in job.modules)]
    threads, device = max(job.config.threads for job in jobs), min((job.device for job in jobs), key="cpu".__eq__)

    def receive(leg: _Leg) -> None:
        if leg.failure:
            failures.append(leg.failure)
        else:
            _bring_home(places[leg.job], leg.files)

    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(
            open_pool(runner, workers=1, ray=address, modules=modules, threads=threads, device=device)
        )
        for index, place in enumerate(places):
            stack.enter_context(_holding(place, held))
            pool.submit(_Leg(index, _outgoing(place)))
        try:
            for leg in pool.results():
                receive(leg)
                if not (leg.is_finished or leg.failure):
                    pool.submit(_Leg(leg.job, _outgoing(places[leg.job])))
        except KeyboardInterrupt:
            print("Waiting for the workers to save. Ctrl-C again stops at their last save.", file=sys.stderr)
            for leg in pool.results(within=2 * runner.seconds + 10):
                receive(leg)
            raise
    return failures


def _outgoing(place: Path) -> Files:
    """A run needs only the names of its checkpoints, so these travel empty."""
    files = {path.relative_to(place).as_posix(): b"" for path in (place / run_folder.CHECKPOINTS).glob("[!.]*")}
    resume = place / run_folder.RESUME
    return files | ({resume.name: resume.read_bytes()} if resume.exists() else {})


def _bring_home(place: Path, files: Files) -> None:
    """In the order in which a run writes: snapshots, what it resumes from, and then what follows from that."""
    for path in run_folder.snapshots(place).values():
        if path.relative_to(place).as_posix() not in files:
            path.unlink()
    names = sorted(files, key=lambda name: (not Path(name).match("step-*"), name != run_folder.RESUME))
    _write(place, {name: files[name] for name in names if files[name]})


def _write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        is_view = name != run_folder.RESUME and not Path(name).match("step-*")
        with run_folder.only_a_view(folder / name) if is_view else contextlib.nullcontext():
            write_atomically(folder / name, content)


@contextlib.contextmanager
def _ending_like_an_interrupt() -> Iterator[None]:
    """A scheduler's SIGTERM saves too."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
