"""Networks: the built-in one, users' torch modules, and the checkpoints that hold their weights."""
