"""Throughput, beside the peers. `tabletop bench` and `experiments.bench` run it; `benchmarks.soak` is a command too."""

__all__: list[str] = []
