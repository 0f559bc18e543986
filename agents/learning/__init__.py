"""The learning algorithms. `contract` says what a run asks of one, and `ppo` and `td` each have a folder."""
