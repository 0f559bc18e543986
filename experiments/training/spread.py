"""Training several seeds side by side: in processes on this machine, or on a Ray cluster."""

import contextlib
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from experiments.training import run_folder
from experiments.training.job import Job
from experiments.workers.pool import modules_behind, open_pool
from tabletop.errors import InputError, require
from tabletop.storage import folders
from tabletop.storage.files import write_atomically

LEG_SECONDS = 15.0
Files = dict[str, bytes]  # by path within a run folder


def spread(jobs: list[Job], places: list[Path], *, workers: int, ray: str | None) -> None:
    """Run each job into its folder. The caller holds that of a lone job, and otherwise the one above them."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(_ending_like_an_interrupt())
        for place in places if len(jobs) > 1 else ():
            stack.enter_context(folders.held(place))
        try:
            if ray:
                _on_cluster(jobs, places, ray)
            else:
                _on_this_machine(jobs, places, workers)
        except KeyboardInterrupt:
            raise KeyboardInterrupt("interrupted and saved: --resume carries on") from None


def _on_this_machine(jobs: list[Job], places: list[Path], workers: int) -> None:
    """Closing the pool signals each run, which saves. A run whose worker dies is taken up from its last save."""

    def train(index: int) -> None:
        require("experiments.training.run", "train").Run(jobs[index], places[index]).carry_on()

    with open_pool(train, workers=workers, ray=None) as pool:
        for index in range(len(jobs)):
            pool.submit(index)
        for _ in pool.results():
            pass


class _Leg(NamedTuple):
    """A run's files, on their way to a worker or back."""

    job: int
    files: Files
    is_finished: bool = False


@dataclass(frozen=True)
class _Runner:
    """Trains one leg in a temporary folder, so that a lost worker costs no more than that leg."""

    jobs: list[Job]
    places: list[str]
    seconds: float

    def __call__(self, leg: _Leg) -> _Leg:
        run, job = require("experiments.training.run", "train"), self.jobs[leg.job]
        run.check(job)
        with tempfile.TemporaryDirectory(prefix="tabletop-") as name:
            folder = Path(name)
            _write(folder, leg.files)
            try:  # the first leg only sets the run up, so that no checkpoint reaches a folder before a way to resume
                is_finished = run.Run(job, folder).carry_on(self.seconds if run_folder.RESUME in leg.files else 0)
            except InputError as error:
                raise InputError(str(error).replace(name, self.places[leg.job])) from None
            paths = (path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        return _Leg(leg.job, files, is_finished)


def _on_cluster(jobs: list[Job], places: list[Path], address: str) -> None:
    config, runner = jobs[0].config, _Runner(jobs, [str(place) for place in places], LEG_SECONDS)
    modules = modules_behind(jobs[0].game, (player or name for name, player in jobs[0].players.items()))
    with open_pool(
        runner, workers=1, ray=address, modules=modules, threads=config.threads, device=config.device
    ) as pool:
        for index, place in enumerate(places):
            pool.submit(_Leg(index, _outgoing(place)))
        try:
            for leg in pool.results():
                _bring_home(places[leg.job], leg.files)
                if not leg.is_finished:
                    pool.submit(_Leg(leg.job, _outgoing(places[leg.job])))
        except KeyboardInterrupt:
            print("Waiting for the workers to save. Ctrl-C again stops at their last save.", file=sys.stderr)
            for leg in pool.results(within=2 * runner.seconds + 10):
                _bring_home(places[leg.job], leg.files)
            raise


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
