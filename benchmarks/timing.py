"""Timing cases in turn, round after round, so that a drift in the machine's speed falls on all of them alike."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

Work = Callable[[], int]  # plays a little, and returns how many steps that was


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Callable[[], Work]
    beside: tuple[str, ...] = ()  # the cases that its speed is divided by
    cores: int = 1


def measure(cases: Sequence[Case], rounds: int, seconds: float) -> dict[str, list[float]]:
    """Each case's steps per second in each round. Set-up and the first call, which compiles, are not timed."""
    works = []
    for case in cases:
        with _on_cores(case.cores):
            works.append(case.prepare())
            _time(works[-1], 0)
            _time(works[-1], seconds / 2)  # so that games are no longer all at their start
    speeds: dict[str, list[float]] = {case.name: [] for case in cases}
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}", file=sys.stderr)
        with threadpool_limits(1):
            for case, work in zip(cases, works, strict=True):
                with _on_cores(case.cores):
                    speeds[case.name].append(_time(work, seconds))
    return speeds


def _time(work: Work, seconds: float) -> float:
    start, steps = time.perf_counter(), work()
    while time.perf_counter() - start < seconds:
        steps += work()
    return steps / (time.perf_counter() - start)


def can_pin() -> bool:
    return hasattr(os, "sched_setaffinity") and Path("/proc/self/task").exists()


@contextlib.contextmanager
def _on_cores(count: int) -> Iterator[None]:
    """Hold every thread of the process to `count` cores, where the system allows it. JAX has no setting for that."""
    if not can_pin():
        yield
        return
    allowed = sorted(os.sched_getaffinity(0))
    _pin(allowed[-count:])
    try:
        yield
    finally:
        _pin(allowed)


def _pin(cores: list[int]) -> None:
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(ProcessLookupError):  # it has just ended
            os.sched_setaffinity(int(thread.name), cores)
