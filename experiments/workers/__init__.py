"""Doing many tasks at once: in processes on this machine, or on a Ray cluster."""
