"""The soak, `python -m tests.soak`: long random play under bounds checks, with every state inspected.

Each game has a module with its `tables` of options and its `invariants`, which restate the rules in NumPy.
"""

__all__: list[str] = []
