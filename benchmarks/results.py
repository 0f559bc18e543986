"""A benchmark's results: plain data for JSON, a comparison with older results, and a table."""

import contextlib
import os
import platform
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from benchmarks.timing import Case, can_pin
from tabletop.errors import printable
from tabletop.storage import schema
from tabletop.storage.files import PathLike, read_json

BENCH_FORMAT = 1
Results = dict[str, Any]
_NOISE = 0.1  # a fall smaller than this share is not called a regression


def hardware() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    return {"processor": processor, "cores": os.cpu_count(), "pinned": can_pin()}


def summarise(cases: Sequence[Case], speeds: dict[str, list[float]]) -> Results:
    """Medians and ranges over the rounds. A ratio is taken within each round."""
    results = [{"name": name, **_spread("steps_per_second", rounds)} for name, rounds in speeds.items()]
    ratios = [
        {"name": case.name, "beside": other}
        | _spread("ratio", [ours / theirs for ours, theirs in zip(speeds[case.name], speeds[other], strict=True)])
        for case in cases
        for other in case.beside
        if other in speeds
    ]
    return {"results": results, "ratios": ratios}


def _spread(name: str, values: list[float]) -> dict[str, Any]:
    return {name: statistics.median(values), "low": min(values), "high": max(values)}


class _Speed(Struct):
    name: str
    steps_per_second: Annotated[float, Meta(ge=1e-9, le=1e15)]
    low: Annotated[float, Meta(ge=0, le=1e15)]


class _Speeds(Struct):
    results: Annotated[list[_Speed], Meta(min_length=1, max_length=10_000)]


def read_speeds(path: PathLike) -> dict[str, tuple[float, float]]:
    """From stored results, each case's median and lowest speed."""
    stored = schema.load(read_json(path), _Speeds, path, BENCH_FORMAT)
    return {row.name: (row.steps_per_second, row.low) for row in stored.results}


def compare(results: Results, old: dict[str, tuple[float, float]]) -> list[dict[str, Any]]:
    """A regression is a fall of over a tenth, in which every new round was slower than every old one."""
    changes = []
    for row in results["results"]:
        if row["name"] in old:
            median, lowest = old[row["name"]]
            change = row["steps_per_second"] / median - 1
            changes.append(
                {"name": row["name"], "change": change, "regression": change < -_NOISE and row["high"] < lowest}
            )
    return changes


def to_text(results: Results) -> str:
    machine = results["hardware"]
    width = max(len(row["name"]) for row in results["results"])
    changes = {row["name"]: row for row in results.get("changes", ())}
    lines = [f"Steps per second on one core of: {machine['processor']} ({machine['cores']} cores)", ""]
    lines.append(f"{'':{width}} {'median':>11}   range of {results['rounds']} rounds")
    for row in results["results"]:
        line = f"{row['name']:{width}} {row['steps_per_second']:11,.0f}   {row['low']:,.0f} to {row['high']:,.0f}"
        if change := changes.get(row["name"]):
            line = f"{line:{width + 41}} {change['change']:+5.0%}" + "  REGRESSION" * change["regression"]
        lines.append(line)
    lines += [""] * bool(results["ratios"])
    for row in results["ratios"]:
        spread = f"({row['low']:.2f} to {row['high']:.2f})"
        lines.append(f"{row['name']:{width}} {row['ratio']:7.2f} x {row['beside']} {spread}")
    lines += [""] * bool(results["costs"]) + [f"{name}: {value:,.1f}" for name, value in results["costs"].items()]
    lines += [""] * bool(results["notes"]) + results["notes"]
    return "\n".join(map(printable, lines))
