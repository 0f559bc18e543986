"""Training runs. `resolve` turns what the user gave into a `RunSpec`, `launch` starts a `loop` for each seed."""
