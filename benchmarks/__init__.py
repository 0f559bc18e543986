"""Throughput, beside the peers. `tabletop bench` and `experiments.bench` run it."""

__all__: list[str] = []
