"""Training many runs: in turn, in processes on this machine, or on a Ray cluster."""

import contextlib
import sys
import tempfile
from concurrent.futures import FIRST_COMPLETED, as_completed, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from agents.learning.replicas import Replicas
from experiments.training import replicas, run_folder
from experiments.training.following import Follower, OnMetrics
from experiments.training.job import Job
from experiments.training.loop import Run
from experiments.training.saves import read_save
from experiments.workers.executors import completed, modules_behind, open_executor
from experiments.workers.signals import sigterm_as_interrupt
from tabletop.errors import InputError
from tabletop.storage import folders
from tabletop.storage.files import write_atomically

LEG_SECONDS = 15.0
Files = dict[str, bytes]  # by path within a run folder


def launch(
    jobs: dict[Path, Job],
    held: Path,
    *,
    workers: int,
    ray: str | None,
    group: Replicas | None,
    on_metrics: OnMetrics | None,
) -> None:
    """Run each job into its folder, which is `held` or lies in it. In a sweep, one failure stops no other run."""
    failures: list[str] = []
    follower = Follower(jobs, on_metrics)
    try:
        with sigterm_as_interrupt():
            if ray:
                failures += _on_cluster(jobs, held, ray, follower)
            else:
                failures += _on_this_machine(jobs, held, min(workers, len(jobs)), group, follower)
    except KeyboardInterrupt as error:
        raise KeyboardInterrupt(str(error) or "interrupted and saved: --resume carries on") from None
    if failures:
        raise InputError(f"{len(failures)} of {len(jobs)} runs failed, and the rest are finished. {min(failures)}")


def _holding(place: Path, held: Path) -> contextlib.AbstractContextManager[None]:
    if place == held:
        return contextlib.nullcontext()
    return folders.held(place)


def _on_this_machine(
    jobs: dict[Path, Job], held: Path, workers: int, group: Replicas | None, follower: Follower
) -> list[str]:
    """Leaving the executor signals each run, which saves. A run whose worker dies goes on from its last save."""
    places = list(jobs)
    on_metrics = {place: follower.of(place) for place in places} if workers == 1 else {}

    def train(index: int) -> str:
        place = places[index]
        job = jobs[place]
        try:
            with _holding(place, held):
                if job.spec.replicas > 1:
                    replicas.lead(job, place, group, on_metrics.get(place))
                    return ""
                if workers > 1:
                    job = replicas.on_own_gpu(job, index)
                Run(job, place, read_save(place, job), on_metrics=on_metrics.get(place)).carry_on()
        except InputError as error:
            if group or not job.combination:
                raise
            return f"{place}: {error}"
        return ""

    with open_executor(workers=workers, tasks_save=True) as executor:
        outcomes = completed(
            executor, train, range(len(places)), at_once=workers, meanwhile=None if on_metrics else follower.look
        )
        return [failure for failure in outcomes if failure]


class _Leg(NamedTuple):
    """A run's files, on their way to a worker or back."""

    job: int
    files: Files
    is_finished: bool = False
    failure: str = ""


@dataclass(frozen=True, eq=False)
class _Runner:
    """Trains one leg in a temporary folder, so that a lost worker costs no more than that leg."""

    jobs: list[Job]
    places: list[str]
    seconds: float

    def __call__(self, leg: _Leg) -> _Leg:
        job = self.jobs[leg.job]
        if job.device.startswith("cuda"):  # Ray shows a task only its own GPU
            job = replace(job, device="cuda")
        with tempfile.TemporaryDirectory(prefix="tabletop-") as name:
            folder = Path(name)
            _write(folder, leg.files)
            try:
                save = read_save(folder, job)
                # The first leg only sets the run up, so that no checkpoint comes home before a way to resume.
                seconds = self.seconds if save else 0
                is_finished = Run(job, folder, save).carry_on(seconds)
            except InputError as error:
                message = str(error).replace(name, self.places[leg.job])
                if not job.combination:
                    raise InputError(message) from None
                return _Leg(leg.job, {}, failure=f"{self.places[leg.job]}: {message}")
            paths = (path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        return _Leg(leg.job, files, is_finished)


def _on_cluster(by_place: dict[Path, Job], held: Path, address: str, follower: Follower) -> list[str]:
    places = list(by_place)
    jobs = list(by_place.values())
    runner = _Runner(jobs, [str(place) for place in places], LEG_SECONDS)
    players = [player for job in jobs for player in job.players.values() if player]
    modules = modules_behind(jobs[0].game, players)
    modules += [module for job in jobs for module in job.modules]
    threads = max(job.spec.threads for job in jobs)
    device = next((job.device for job in jobs if job.device != "cpu"), "cpu")
    failures = []

    def receive(leg: _Leg) -> None:
        if leg.failure:
            failures.append(leg.failure)
        else:
            _bring_home(places[leg.job], leg.files)
            follower.look()

    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(open_executor(ray=address, modules=modules, threads=threads, device=device))
        running = set()
        for index, place in enumerate(places):
            stack.enter_context(_holding(place, held))
            running.add(cluster.submit(runner, _Leg(index, _outgoing(place))))
        try:
            while running:
                future = wait(running, return_when=FIRST_COMPLETED).done.pop()
                running.remove(future)
                leg = future.result()
                receive(leg)
                if not (leg.is_finished or leg.failure):
                    running.add(cluster.submit(runner, _Leg(leg.job, _outgoing(places[leg.job]))))
        except KeyboardInterrupt:
            print("Waiting for the workers to save. Ctrl-C again stops at their last save.", file=sys.stderr)
            with contextlib.suppress(TimeoutError):
                for future in as_completed(running, timeout=2 * runner.seconds + 10):
                    receive(future.result())
            raise
    return failures


def _outgoing(place: Path) -> Files:
    """A run needs only the names of its checkpoints, so these travel empty."""
    files = {path.relative_to(place).as_posix(): b"" for path in (place / run_folder.CHECKPOINTS).glob("[!.]*")}
    resume = place / run_folder.RESUME
    if resume.exists():
        files[resume.name] = resume.read_bytes()
    return files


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
        if name == run_folder.RESUME or Path(name).match("step-*"):
            write_atomically(folder / name, content)
        else:
            with run_folder.only_a_view(folder / name):
                write_atomically(folder / name, content)
