"""The learning algorithms. `contract` says what a run asks of one, and `ppo` is the place to start reading."""
