"""Doing many tasks at once, behind `concurrent.futures.Executor`: with loky on this machine, or with Ray."""
